package dottok;

import org.jspecify.annotations.NullMarked;

/** What {@link Tokenizer#prepareChat} gives. */
@NullMarked
public final class PreparedChat {
    private final int[] ids;
    private final int reused;
    private final int dropped;

    PreparedChat(int[] ids, int reused, int dropped) {
        this.ids = ids;
        this.reused = reused;
        this.dropped = dropped;
    }

    /** The whole prompt. */
    public int[] getIds() {
        return ids;
    }

    /** How many of the cached ids the model may keep. At least one id is left to feed. */
    public int getReused() {
        return reused;
    }

    /** How many messages were left out to fit the budget. */
    public int getDropped() {
        return dropped;
    }
}
