package dottok;

import java.io.Closeable;
import org.jspecify.annotations.NullMarked;

/** Says which tokens may come next. */
@NullMarked
public final class Matcher implements Closeable {
    private final Core core;
    private final Memory memory;

    Matcher(Core core, Request making) {
        this.core = core;
        memory = core.object(making, this);
    }

    /** Makes the logit of each id that is not allowed minus infinity. There may be more logits than tokens. */
    public synchronized void maskLogits(float[] logits) {
        core.number(request(Abi.CALL_MATCHER_MASK_LOGITS).buffer(logits));
    }

    /** Sets bit {@code id % 32} of {@code words[id / 32]} for each allowed id, and clears the others. */
    public synchronized void fillMask(int[] words) {
        core.number(request(Abi.CALL_MATCHER_FILL_MASK).buffer(words));
    }

    /** Moves past a token, if the mask allows it. Otherwise nothing changes. */
    public synchronized boolean accept(int id) {
        return core.number(request(Abi.CALL_MATCHER_ACCEPT).ids(new int[] {id})) == 1;
    }

    /** Whether the output may end here. */
    public synchronized boolean isComplete() {
        Request request = request(Abi.CALL_MATCHER_ACCEPT);
        core.number(request);
        return request.words[0] != 0;
    }

    /** Takes back the last accepted id. */
    public void rollback() {
        rollback(1);
    }

    /** Takes back the last {@code count} accepted ids. */
    public synchronized void rollback(int count) {
        core.number(request(Abi.CALL_MATCHER_ROLLBACK).words(TokException.atLeast(0, count, "count")));
    }

    /** Ids that must come next, and so need no sampling. Pass each to {@link #accept}. */
    public synchronized int[] forcedIds() {
        return core.ints(request(Abi.CALL_MATCHER_FORCED_IDS));
    }

    /** Another matcher at the same place, which goes its own way. */
    public synchronized Matcher copy() {
        return new Matcher(core, request(Abi.CALL_MATCHER_COPY));
    }

    /** Frees the memory now, and not only when this is collected. */
    @Override
    public synchronized void close() {
        memory.close();
    }

    synchronized void follow(int[] ids) {
        core.number(request(Abi.CALL_MATCHER_FOLLOW).ids(ids));
    }

    private Request request(int call) {
        return new Request(call).handle(memory);
    }
}
