package dottok;

import java.util.Arrays;
import org.jspecify.annotations.NullMarked;

/** How to expand placeholders. Each method changes this object and returns it. */
@NullMarked
public final class MediaOptions {
    private int imageTokenId;
    private int videoTokenId;
    private boolean isStrict = true;

    /** The defaults. */
    public MediaOptions() {}

    /** An image's placeholder, in place of the file's. */
    public MediaOptions imageTokenId(int id) {
        imageTokenId = TokException.atLeast(0, id, "imageTokenId");
        return this;
    }

    /** A video's placeholder, in place of the file's. */
    public MediaOptions videoTokenId(int id) {
        videoTokenId = TokException.atLeast(0, id, "videoTokenId");
        return this;
    }

    /** Whether there must be as many counts as placeholders. The default is true. */
    public MediaOptions strict(boolean value) {
        isStrict = value;
        return this;
    }

    Request request(int[] counts) {
        int[] head = {imageTokenId, videoTokenId, 0, isStrict ? 1 : 0};
        int[] words = Arrays.copyOf(head, head.length + counts.length);
        for (int index = 0; index < counts.length; index++) {
            words[head.length + index] = TokException.atLeast(0, counts[index], "a count");
        }
        return new Request(Abi.CALL_EXPAND_MEDIA).words(words);
    }
}
