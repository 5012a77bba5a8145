package dottok;

import java.io.Closeable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.Nullable;
import org.jspecify.annotations.NullMarked;

/** Turns a model's ids into events and a message, and masks its logits. */
@NullMarked
public final class ReplyStream implements Closeable {
    private static final ReplyEvent.Type[] TYPES = ReplyEvent.Type.values();

    private final Core core;
    private final Memory memory;
    private final ReplyListener listener;
    /** Sent only for the first mask, so that a stream that never masks pays nothing. */
    private final Request makingMatcher;
    private Matcher matcher;
    private int[] ids = {};
    private int idCount;
    private int followedCount;
    private FinishReason finishReason;

    ReplyStream(Core core, int[] promptIds, ReplyOptions options) {
        this.core = core;
        listener = options.listener;
        Request request = new Request(Abi.CALL_REPLY_NEW).ids(promptIds).value(options.fields);
        makingMatcher = new Request(Abi.CALL_REPLY_MATCHER_NEW).ids(promptIds.clone());
        makingMatcher.value = request.value;
        memory = core.object(request, this);
    }

    /** The events that this id completes. */
    public List<ReplyEvent> step(int id) {
        return extend(new int[] {id});
    }

    /** {@link #step} for several ids. */
    public List<ReplyEvent> extend(int[] ids) {
        return told(feed(ids, 0));
    }

    /** Says that no more ids come, and gives the last events. */
    public List<ReplyEvent> finish() {
        return told(feed(new int[0], Abi.FLUSH));
    }

    /** All the events of a model's ids. It takes each only when it must, none past the end, and then finishes. */
    public Iterator<ReplyEvent> events(final Iterator<Integer> ids) {
        return new Iterator<ReplyEvent>() {
            private Iterator<ReplyEvent> waiting = Collections.emptyIterator();
            private boolean hasEnded;

            @Override
            public boolean hasNext() {
                while (!waiting.hasNext() && !hasEnded) {
                    hasEnded = isFinished() || !ids.hasNext();
                    waiting = (hasEnded ? finish() : step(ids.next())).iterator();
                }
                return waiting.hasNext();
            }

            @Override
            public ReplyEvent next() {
                hasNext();
                return waiting.next();
            }
        };
    }

    /** As {@link Matcher#maskLogits}, for the id after the last {@link #step}. */
    public synchronized void maskLogits(float[] logits) {
        followingMatcher().maskLogits(logits);
    }

    /** As {@link Matcher#fillMask}, for the id after the last {@link #step}. */
    public synchronized void fillMask(int[] words) {
        followingMatcher().fillMask(words);
    }

    /** The ids that it was given, up to the one that ended it. */
    public synchronized int[] getIds() {
        return Arrays.copyOf(ids, idCount);
    }

    /** Whether the reply has ended. Later ids are ignored. */
    public boolean isFinished() {
        return getFinishReason() != null;
    }

    /** Why the reply has ended, if it has. */
    @Nullable
    public synchronized FinishReason getFinishReason() {
        return finishReason;
    }

    /** The assistant's message so far. */
    public Message getMessage() {
        return new Message(result().get("message"));
    }

    /** The raw text of each call that was cut or malformed. */
    public List<String> getBrokenCalls() {
        List<String> texts = new ArrayList<>();
        for (Object text : ChatObject.listOf(result().get("broken_calls"))) texts.add((String) text);
        return texts;
    }

    /** Frees the memory now, and not only when this is collected. */
    @Override
    public synchronized void close() {
        memory.close();
        if (matcher != null) matcher.close();
    }

    private synchronized Map<String, Object> result() {
        return ChatObject.mapOf(Values.parse(core.text(new Request(Abi.CALL_REPLY_MESSAGE).handle(memory))));
    }

    private Matcher followingMatcher() {
        memory.address(); // It fails once the stream is closed.
        if (matcher == null) matcher = new Matcher(core, makingMatcher);
        matcher.follow(Arrays.copyOfRange(ids, followedCount, idCount));
        followedCount = idCount;
        return matcher;
    }

    private synchronized List<ReplyEvent> feed(int[] given, int flags) {
        Request request = new Request(Abi.CALL_REPLY_STEP, flags).ids(given).handle(memory);
        byte[] texts = core.bytes(request);
        int[] words = request.words;
        if (words[0] != Abi.FINISH_NONE) finishReason = FinishReason.values()[words[0] - Abi.FINISH_STOP];
        int taken = words[1];
        if (idCount + taken > ids.length) ids = Arrays.copyOf(ids, 2 * (idCount + taken));
        System.arraycopy(given, 0, ids, idCount, taken);
        idCount += taken;

        List<ReplyEvent> events = new ArrayList<>();
        for (int at = 2, start = 0; at < words.length; start = words[at + 5], at += 6) {
            events.add(new ReplyEvent(TYPES[words[at]], words[at + 1], words[at + 2] != 0,
                    textOf(texts, start, words[at + 3]), textOf(texts, words[at + 3], words[at + 4]),
                    textOf(texts, words[at + 4], words[at + 5])));
        }
        return events;
    }

    /** Outside the lock, so that a listener may wait for a thread that reads the stream. */
    private List<ReplyEvent> told(List<ReplyEvent> events) {
        if (listener == null) return events;
        for (ReplyEvent event : events) listener.onEvent(event);
        return events;
    }

    private static String textOf(byte[] texts, int start, int end) {
        return start == end ? "" : new String(texts, start, end - start, StandardCharsets.UTF_8);
    }
}
