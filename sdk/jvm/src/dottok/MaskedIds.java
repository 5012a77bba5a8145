package dottok;

import org.jspecify.annotations.NullMarked;

/** What {@link Tokenizer#applyChatTemplateWithMask} gives. */
@NullMarked
public final class MaskedIds {
    private final int[] ids;
    private final int[] mask;

    MaskedIds(int[] ids, int[] mask) {
        this.ids = ids;
        this.mask = mask;
    }

    /** The ids. */
    public int[] getIds() {
        return ids;
    }

    /** For each id, 1 if the template marks it as the assistant's, and otherwise 0. */
    public int[] getMask() {
        return mask;
    }
}
