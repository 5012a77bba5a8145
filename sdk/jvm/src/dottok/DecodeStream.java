package dottok;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.NullMarked;

/** Turns ids into text as they come, in whole characters. It needs no closing. */
@NullMarked
public final class DecodeStream {
    private final Core core;
    private final int flags;
    private final List<String> stop;
    /** A dottok_stream, and then the stop ids. */
    private int[] words;

    DecodeStream(Core core, StreamOptions options) {
        this.core = core;
        flags = options.decoding.flags();
        stop = options.stop;
        Request prompt = new Request(Abi.CALL_DECODE_STREAM, flags).ids(options.promptIds);
        core.call(prompt);
        words = Arrays.copyOf(prompt.words, Abi.STREAM_WORDS + options.stopIds.length);
        System.arraycopy(options.stopIds, 0, words, Abi.STREAM_WORDS, options.stopIds.length);
    }

    /** Takes an id, and gives the text that later ids can't change, which may be empty. */
    public String step(int id) {
        return feed(new int[] {id}, 0);
    }

    /** Gives the text that was held back. Further ids start a new text. */
    public String flush() {
        return feed(new int[0], Abi.FLUSH);
    }

    /** Whether a stop string or a stop id has come. After that the stream gives no text. */
    public synchronized boolean isStopped() {
        return words[Abi.STREAM_STOPPED] != 0;
    }

    private synchronized String feed(int[] ids, int flush) {
        Request request = new Request(Abi.CALL_DECODE_UNTIL, flags | flush).texts(stop).ids(ids).words(words);
        String text = core.text(request);
        words = request.words;
        return text;
    }
}
