package dottok;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.Nullable;
import org.jspecify.annotations.NullMarked;

/**
 * A {@link Message}, a {@link Tool} or a {@link ToolCall}: a JSON object in OpenAI's shape, with any further fields. It
 * never changes, and equals another with the same fields.
 *
 * <p>A value in it is null, a Boolean, a Number, a String, an enum, a {@link Trusted}, a {@link Json}, another of these
 * objects, or a Map, a Collection or an array of values. A template may ask whether there is any other object, such as
 * an image, but not print it. The order of a Map's keys shows in the prompt, so use one that keeps it: LinkedHashMap
 * or Kotlin's mapOf, not Map.of.
 */
@NullMarked
public abstract class ChatObject {
    private final Map<String, Object> fields;

    ChatObject(Object value) {
        Object frozen = Values.frozen(value);
        if (!(frozen instanceof Map)) throw TokException.invalid("a message, a tool or a call must be a JSON object");
        fields = mapOf(frozen);
    }

    /** Writes these as a JSON list, such as a conversation to save. */
    public static String listToJson(List<? extends ChatObject> objects) {
        return Values.json(objects);
    }

    /** One of its fields. */
    @Nullable
    public final Object get(String key) {
        return fields.get(key);
    }

    /** Its fields. An integer is an Integer if it fits, else a Long or a BigInteger. */
    public final Map<String, Object> toMap() {
        return fields;
    }

    /** The object as JSON. What was trusted is plain text in it. */
    public final String toJson() {
        return Values.json(this);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other != null && other.getClass() == getClass() && ((ChatObject) other).fields.equals(fields);
    }

    @Override
    public final int hashCode() {
        return fields.hashCode();
    }

    @Override
    public final String toString() {
        return fields.toString();
    }

    /** A field of a tool's or a call's function. */
    final Object ofFunction(String key) {
        return (get("function") instanceof Map ? mapOf(get("function")) : fields).get(key);
    }

    static String textOf(Object value, String otherwise) {
        return value instanceof String || value instanceof Trusted ? value.toString() : otherwise;
    }

    @SuppressWarnings("unchecked")
    static Map<String, Object> mapOf(Object value) {
        return value instanceof Map ? (Map<String, Object>) value : Collections.<String, Object>emptyMap();
    }

    static List<?> listOf(Object value) {
        return value instanceof List ? (List<?>) value : Collections.emptyList();
    }

    static List<?> parseList(String json) {
        Object items = Values.parse(json);
        if (!(items instanceof List)) throw TokException.invalid("the JSON is not a list: use fromJson for one object");
        return listOf(items);
    }
}
