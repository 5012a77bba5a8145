package dottok;

/** Which text {@link Tokenizer#modelInputs} cuts when a row is over the maximum length. */
public enum Truncation {
    /** Neither. */
    NONE,
    /** As the source file said, or else the longer. */
    STORED,
    /** The longer of a pair. */
    LONGEST_FIRST,
    /** The first of a pair. */
    ONLY_FIRST,
    /** The second of a pair. */
    ONLY_SECOND
}
