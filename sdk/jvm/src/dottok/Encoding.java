package dottok;

import java.util.List;
import org.jspecify.annotations.NullMarked;

/** What {@link Tokenizer#encodeWithOffsets} gives. */
@NullMarked
public final class Encoding {
    /** The numbers in a dottok_token: the id, the start and the end. */
    private static final int TOKEN_WORDS = 3;

    private final int[] ids;
    private final List<Span> offsets;

    Encoding(int[] tokens) {
        ids = new int[tokens.length / TOKEN_WORDS];
        for (int index = 0; index < ids.length; index++) ids[index] = tokens[TOKEN_WORDS * index];
        offsets = Span.listOf(tokens, 1, TOKEN_WORDS);
    }

    /** The ids. */
    public int[] getIds() {
        return ids;
    }

    /** Each id's place in its text. A special token that was added has 0 and 0. */
    public List<Span> getOffsets() {
        return offsets;
    }
}
