package dottok;

import java.util.Objects;
import org.jetbrains.annotations.Nullable;
import org.jspecify.annotations.NullMarked;

/** A value in a chat that is already JSON, such as a tool's schema. Its keys keep their order. */
@NullMarked
public final class Json {
    private final String text;

    /** Wraps the text. */
    public Json(String text) {
        this.text = Objects.requireNonNull(text, "text");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Json && ((Json) other).text.equals(text);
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
