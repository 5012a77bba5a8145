package dottok;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.Nullable;
import org.jspecify.annotations.NullMarked;

/** How a {@link ReplyStream} reads and masks a reply. Each method changes this object and returns it. */
@NullMarked
public final class ReplyOptions {
    /** Under the keys that the managed layer reads. */
    final Map<String, Object> fields = new LinkedHashMap<>();
    ReplyListener listener;

    /** The defaults. */
    public ReplyOptions() {}

    /** The tools that the prompt was made with. Their schemas give the arguments their types. */
    public ReplyOptions tools(@Nullable List<?> tools) {
        return field("tools", tools);
    }

    /** The reply ends at the first of these strings, as well as at the model's stop ids. */
    public ReplyOptions stop(String... strings) {
        return stop(Arrays.asList(strings));
    }

    /** The reply ends at the first of these strings, as well as at the model's stop ids. */
    public ReplyOptions stop(List<String> strings) {
        return field("stop", strings);
    }

    /** For the mask: "auto", which is the default, "none", "required", or the {@link Tool} to call, or its name. */
    public ReplyOptions toolChoice(@Nullable Object choice) {
        return field("tool_choice", choice);
    }

    /** For the mask: the schema of the content, as a Map or as its text. */
    public ReplyOptions jsonSchema(@Nullable Object schema) {
        return field("json_schema", Values.schema(schema));
    }

    /** For the mask: whether an object's keys may come in any order. By default they come in the schema's. */
    public ReplyOptions anyOrder(boolean value) {
        return field("any_order", value);
    }

    /** Hears each event that the stream gives. */
    public ReplyOptions listener(@Nullable ReplyListener value) {
        listener = value;
        return this;
    }

    private ReplyOptions field(String key, Object value) {
        fields.put(key, value);
        return this;
    }
}
