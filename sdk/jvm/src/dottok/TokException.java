package dottok;

import org.jetbrains.annotations.Nullable;
import org.jspecify.annotations.NullMarked;

/** Any failure of dottok's. The message names the cause and the cure. */
@NullMarked
public final class TokException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What went wrong, by what an app can do about it. */
    public enum Kind {
        /** An argument is out of range, or doesn't go with another. */
        INVALID_ARGUMENT,
        /** The file can't be read, is not a {@code .tok}, is damaged, or is too new. */
        BAD_FILE,
        /** The package was made without something that the file, the call or this system needs. */
        FEATURE_MISSING,
        /** An id is not in the vocabulary. */
        UNKNOWN_ID,
        /** The input or the result is past a limit. */
        LIMIT,
        /** The chat template is missing, or it refused the messages. */
        CHAT_TEMPLATE,
        /** The system gave no more memory. The tokenizer still works. */
        OUT_OF_MEMORY,
        /** The tokenizer has been closed. */
        CLOSED
    }

    /** What went wrong. */
    private final Kind kind;

    TokException(Kind kind, String message) {
        this(kind, message, null);
    }

    TokException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    /** What went wrong. */
    public Kind getKind() {
        return kind;
    }

    static TokException invalid(String message) {
        return new TokException(Kind.INVALID_ARGUMENT, message);
    }

    static int atLeast(int least, int value, String name) {
        if (value < least) throw invalid(name + " must be at least " + least + ", not " + value);
        return value;
    }
}
