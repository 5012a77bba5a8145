package dottok;

import java.util.List;
import org.jspecify.annotations.NullMarked;

/** What {@link Tokenizer#encodeWithOffsets} gives. */
@NullMarked
public final class Encoding {
    private final int[] ids;
    private final List<Span> offsets;

    Encoding(int[] tokens) {
        ids = new int[tokens.length / Abi.TOKEN_WORDS];
        for (int index = 0; index < ids.length; index++) ids[index] = tokens[Abi.TOKEN_WORDS * index];
        offsets = Span.listOf(tokens, Abi.TOKEN_START_WORD, Abi.TOKEN_WORDS);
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
