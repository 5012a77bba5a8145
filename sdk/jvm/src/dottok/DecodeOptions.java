package dottok;

import org.jspecify.annotations.NullMarked;

/** How to decode. Each method changes this object and returns it. */
@NullMarked
public final class DecodeOptions {
    private boolean skipsSpecialTokens;
    private boolean skipsUnknownIds;

    /** The defaults. */
    public DecodeOptions() {}

    /** Whether to leave out the special tokens. The default is false. */
    public DecodeOptions skipSpecialTokens(boolean value) {
        skipsSpecialTokens = value;
        return this;
    }

    /** Whether to leave out ids that are not in the vocabulary. By default they are an error. */
    public DecodeOptions skipUnknownIds(boolean value) {
        skipsUnknownIds = value;
        return this;
    }

    int flags() {
        return (skipsSpecialTokens ? Abi.SKIP_SPECIAL_TOKENS : 0) | (skipsUnknownIds ? Abi.SKIP_UNKNOWN_IDS : 0);
    }
}
