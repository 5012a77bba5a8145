package dottok;

/** How far {@link Tokenizer#modelInputs} pads each row. */
public enum Padding {
    /** Not at all, so the rows must be equally long. */
    NONE(Abi.PAD_OFF),
    /** To the longest row. */
    LONGEST(Abi.PAD_LONGEST),
    /** To the maximum length. */
    MAX_LENGTH(Abi.PAD_MAX_LENGTH);

    final int code;

    Padding(int code) {
        this.code = code;
    }
}
