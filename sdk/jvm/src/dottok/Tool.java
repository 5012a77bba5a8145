package dottok;

import java.util.Map;
import org.jetbrains.annotations.Nullable;
import org.jspecify.annotations.NullMarked;

/** A function that the model may call. */
@NullMarked
public final class Tool extends ChatObject {
    /** {@code parameters} is the JSON schema of the arguments, as a {@link Json} or a Map. */
    public Tool(String name, @Nullable String description, Object parameters) {
        super(Values.fields("type", "function", "function",
                Values.fields("name", name, "description", description, "parameters", parameters)));
    }

    private Tool(Object value) {
        super(value);
    }

    /** Reads a JSON object. */
    public static Tool fromJson(String json) {
        return new Tool(new Json(json));
    }

    /** What the model calls it. */
    public String getName() {
        return textOf(ofFunction("name"), "");
    }

    /** What it does, for the model to read. */
    public String getDescription() {
        return textOf(ofFunction("description"), "");
    }

    /** The JSON schema of its arguments. */
    public Map<String, Object> getParameters() {
        return mapOf(ofFunction("parameters"));
    }
}
