package dottok;

import org.jspecify.annotations.NullMarked;

/** Turns ids into text as they come, in whole characters. It needs no closing. */
@NullMarked
public final class DecodeStream {
    private final Core core;
    private final int[] state;
    private boolean isStopped;

    DecodeStream(Core core, StreamOptions options) {
        this.core = core;
        Request request = new Request(Abi.CALL_START_STREAM, options.decoding.flags()).texts(options.stop);
        state = core.ints(request.ids(options.promptIds).words(options.stopIds));
    }

    /** Takes an id, and gives the text that later ids can't change, which may be empty. */
    public String step(int id) {
        return feed(new int[] {id}, 0);
    }

    /** {@link #step} for several ids. */
    public String extend(int[] ids) {
        return feed(ids, 0);
    }

    /** Gives the text that was held back. Further ids start a new text. */
    public String flush() {
        return feed(new int[0], Abi.FLUSH);
    }

    /** Whether a stop string or a stop id has come. After that the stream gives no text. */
    public synchronized boolean isStopped() {
        return isStopped;
    }

    private synchronized String feed(int[] ids, int flags) {
        Request request = new Request(Abi.CALL_DECODE_STREAM, flags).ids(ids).buffer(state);
        String text = core.text(request);
        isStopped = request.words[0] != 0;
        return text;
    }
}
