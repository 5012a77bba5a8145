package dottok;

import org.jspecify.annotations.NullMarked;

/** How to encode. Each method changes this object and returns it. */
@NullMarked
public final class EncodeOptions {
    private boolean addsSpecialTokens = true;
    private boolean splitsSpecialTokens;
    private boolean continues;
    private int maxLength;

    /** The defaults. */
    public EncodeOptions() {}

    /** Whether to add the tokens that the model expects around a text. The default is true. */
    public EncodeOptions addSpecialTokens(boolean value) {
        addsSpecialTokens = value;
        return this;
    }

    /** Whether special tokens that the text spells are plain text. The default is false. */
    public EncodeOptions splitSpecialTokens(boolean value) {
        splitsSpecialTokens = value;
        return this;
    }

    /** Whether the text follows earlier ids, and so gets no special tokens and no leading space. */
    public EncodeOptions continuation(boolean value) {
        continues = value;
        return this;
    }

    /** The most ids to give, special tokens included. Only {@code encode} and {@code encodeBatch} take it. */
    public EncodeOptions maxLength(int value) {
        maxLength = TokException.atLeast(1, value, "maxLength");
        return this;
    }

    /** A request for {@code call}, or for the one that truncates in its place. */
    Request request(int call, boolean hasPairs) {
        if (maxLength == 0) return new Request(call, flags());
        return new Request(Abi.CALL_ENCODE_TRUNCATED, flags() | (hasPairs ? Abi.PAIRS : 0)).words(maxLength);
    }

    Request uncut(int call, int moreFlags) {
        if (maxLength != 0) throw TokException.invalid("only encode and encodeBatch take maxLength: leave it out");
        return new Request(call, flags() | moreFlags);
    }

    private int flags() {
        return (addsSpecialTokens ? 0 : Abi.NO_SPECIAL_TOKENS) | (splitsSpecialTokens ? Abi.SPLIT_SPECIAL_TOKENS : 0)
                | (continues ? Abi.NO_SPECIAL_TOKENS | Abi.NO_PREFIX_SPACE : 0);
    }
}
