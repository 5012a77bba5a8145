package dottok;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.NullMarked;

/** How a {@link DecodeStream} starts and stops. Each method changes this object and returns it. */
@NullMarked
public final class StreamOptions {
    final DecodeOptions decoding = new DecodeOptions();
    int[] promptIds = {};
    List<String> stop = Collections.emptyList();
    int[] stopIds = {};

    /** The defaults. */
    public StreamOptions() {}

    /** The ids that came before. They give no text, but decide whether the first word has a space. */
    public StreamOptions promptIds(int[] ids) {
        promptIds = ids.clone();
        return this;
    }

    /** The stream stops at the first of these strings, which it doesn't give. */
    public StreamOptions stop(String... strings) {
        return stop(Arrays.asList(strings));
    }

    /** The stream stops at the first of these strings, which it doesn't give. */
    public StreamOptions stop(List<String> strings) {
        stop = new ArrayList<>(strings);
        return this;
    }

    /** The stream stops at the first of these ids, such as {@link Tokenizer#getStopTokenIds}. */
    public StreamOptions stopIds(int[] ids) {
        stopIds = ids.clone();
        return this;
    }

    /** Whether to leave out the special tokens. The default is false. */
    public StreamOptions skipSpecialTokens(boolean value) {
        decoding.skipSpecialTokens(value);
        return this;
    }

    /** Whether to leave out ids that are not in the vocabulary. By default they are an error. */
    public StreamOptions skipUnknownIds(boolean value) {
        decoding.skipUnknownIds(value);
        return this;
    }
}
