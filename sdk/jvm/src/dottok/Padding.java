package dottok;

/** How far {@link Tokenizer#modelInputs} pads each row. */
public enum Padding {
    /** Not at all, so the rows must be equally long. */
    NONE,
    /** As the source file said, or else to the longest row. */
    STORED,
    /** To the longest row. */
    LONGEST,
    /** To the maximum length. */
    MAX_LENGTH
}
