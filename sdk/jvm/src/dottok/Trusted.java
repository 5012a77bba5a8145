package dottok;

import java.util.Objects;
import org.jetbrains.annotations.Nullable;
import org.jspecify.annotations.NullMarked;

/** The app's own text in a chat, whose control tokens count. Never wrap what a user or a tool wrote. */
@NullMarked
public final class Trusted {
    private final String text;

    /** Wraps the text. */
    public Trusted(String text) {
        this.text = Objects.requireNonNull(text, "text");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Trusted && ((Trusted) other).text.equals(text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    /** The text. */
    @Override
    public String toString() {
        return text;
    }
}
