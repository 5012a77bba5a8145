package dottok;

/** The side of a text that is cut off, or padded. */
public enum Side {
    /** The end. */
    RIGHT,
    /** The start. */
    LEFT
}
