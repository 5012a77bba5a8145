package dottok;

/** Which text {@link Tokenizer#modelInputs} cuts when a row is over the maximum length. */
public enum Truncation {
    /** Neither. */
    NONE(Abi.TRUNCATE_OFF),
    /** The longer of a pair. */
    LONGEST_FIRST(Abi.TRUNCATE_LONGEST_FIRST),
    /** The first of a pair. */
    ONLY_FIRST(Abi.TRUNCATE_ONLY_FIRST),
    /** The second of a pair. */
    ONLY_SECOND(Abi.TRUNCATE_ONLY_SECOND);

    final int code;

    Truncation(int code) {
        this.code = code;
    }
}
