package dottok;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;
import org.jspecify.annotations.NullMarked;

/**
 * One turn of a chat. Its methods give new messages, and never change it.
 *
 * <p>A value in a chat is null, a Boolean, a Number, a String, a {@link Trusted}, a {@link Json}, or a Map, a
 * Collection or an array of values. A template may ask whether there is any other object, such as an image, but not
 * print it. The order of a Map's keys shows in the prompt, so use one that keeps it: LinkedHashMap or Kotlin's mapOf,
 * not Map.of.
 */
@NullMarked
public final class Message {
    /** A Map or a Json. */
    final Object value;

    /** The content is usually a String, or else a list of parts. */
    public Message(String role, @Nullable Object content) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("role", Objects.requireNonNull(role, "role"));
        fields.put("content", content);
        value = fields;
    }

    private Message(Object value) {
        this.value = value;
    }

    /** The instructions for the model. */
    public static Message system(Object content) {
        return new Message("system", content);
    }

    /** What the user said. */
    public static Message user(Object content) {
        return new Message("user", content);
    }

    /** What the model said. */
    public static Message assistant(@Nullable Object content) {
        return new Message("assistant", content);
    }

    /** What a tool answered. */
    public static Message tool(Object content) {
        return new Message("tool", content);
    }

    /** A message with just these fields. */
    public static Message fromMap(Map<String, ?> fields) {
        return new Message(new LinkedHashMap<>(fields));
    }

    /** A message that is a JSON object. */
    public static Message fromJson(String json) {
        return new Message(new Json(json));
    }

    /** This message with one more field, such as "tool_calls" or "name". */
    public Message with(String key, @Nullable Object field) {
        if (value instanceof Json)
            throw TokException.invalid("a message from JSON is whole: put the field in the JSON");
        Map<Object, Object> fields = new LinkedHashMap<Object, Object>((Map<?, ?>) value);
        fields.put(Objects.requireNonNull(key, "key"), field);
        return new Message(fields);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Message && ((Message) other).value.equals(value);
    }

    @Override
    public int hashCode() {
        return value.hashCode();
    }

    @Override
    public String toString() {
        return value.toString();
    }
}
