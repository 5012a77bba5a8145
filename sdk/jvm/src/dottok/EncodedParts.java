package dottok;

import java.util.List;
import org.jspecify.annotations.NullMarked;

/** What {@link Tokenizer#encodeParts} gives. */
@NullMarked
public final class EncodedParts {
    private final int[] ids;
    private final List<Span> runSpans;

    EncodedParts(int[] ids, List<Span> runSpans) {
        this.ids = ids;
        this.runSpans = runSpans;
    }

    /** The ids. */
    public int[] getIds() {
        return ids;
    }

    /** Where each {@link Part#run} stands in the ids. */
    public List<Span> getRunSpans() {
        return runSpans;
    }
}
