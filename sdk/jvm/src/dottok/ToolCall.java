package dottok;

import java.util.Map;
import org.jetbrains.annotations.Nullable;
import org.jspecify.annotations.NullMarked;

/** A call that the model asks for. */
@NullMarked
public final class ToolCall extends ChatObject {
    /** {@code arguments} is a {@link Json} or a Map. */
    public ToolCall(@Nullable String id, String name, Object arguments) {
        super(Values.fields(
                "id", id, "type", "function", "function", Values.fields("name", name, "arguments", arguments)));
    }

    ToolCall(Object value) {
        super(value);
    }

    /** Reads a JSON object. */
    public static ToolCall fromJson(String json) {
        return new ToolCall(new Json(json));
    }

    /** What its result refers to. */
    @Nullable
    public String getId() {
        return textOf(get("id"), null);
    }

    /** The tool's name. */
    public String getName() {
        return textOf(ofFunction("name"), "");
    }

    /** The arguments, by name. */
    public Map<String, Object> getArguments() {
        Object arguments = ofFunction("arguments");
        return mapOf(arguments instanceof String ? Values.parse((String) arguments) : arguments);
    }

    /** The arguments, for a JSON library to read into a class of your own. */
    public String getArgumentsJson() {
        return Values.json(getArguments());
    }
}
