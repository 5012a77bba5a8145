package dottok;

/** Why a reply has ended. */
public enum FinishReason {
    /** At a stop id or a stop string. */
    STOP,
    /** The same, and the message has calls. */
    TOOL_CALLS,
    /** The ids ended before the model did. */
    LENGTH,
    /** A call could not be read. */
    MALFORMED
}
