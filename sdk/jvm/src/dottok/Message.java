package dottok;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;
import org.jspecify.annotations.NullMarked;

/** One turn of a chat. Its strings never give a control token, unless they are {@link Trusted}. */
@NullMarked
public final class Message extends ChatObject {
    /** The content is usually a String, or else a list of parts. */
    public Message(String role, @Nullable Object content) {
        super(plus(Values.fields("role", Objects.requireNonNull(role, "role")), "content", content));
    }

    Message(Object value) {
        super(value);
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

    /** The answer to a call. A result that is not text goes in as its JSON. */
    public static Message toolResult(ToolCall call, @Nullable Object result) {
        Object content = result instanceof CharSequence || result instanceof Trusted ? result : Values.json(result);
        return new Message(Values.fields(
                "role", "tool", "name", call.getName(), "content", content, "tool_call_id", call.getId()));
    }

    /** A message with just these fields. */
    public static Message fromMap(Map<String, ?> fields) {
        return new Message(fields);
    }

    /** Reads a JSON object. */
    public static Message fromJson(String json) {
        return new Message(new Json(json));
    }

    /** Reads what {@link #listToJson} wrote, into a new list that may be added to. */
    public static List<Message> listFromJson(String json) {
        List<Message> messages = new ArrayList<>();
        for (Object item : parseList(json)) messages.add(new Message(item));
        return messages;
    }

    /** This message with one more field, such as "name". */
    public Message with(String key, @Nullable Object field) {
        return new Message(plus(toMap(), Objects.requireNonNull(key, "key"), field));
    }

    /** This message with what the model thought before it answered. */
    public Message withReasoningContent(String reasoning) {
        return with("reasoning_content", reasoning);
    }

    /** This message with the calls that the model asks for. */
    public Message withToolCalls(List<ToolCall> calls) {
        return with("tool_calls", calls);
    }

    /** "system", "user", "assistant" or "tool", as a rule. */
    public String getRole() {
        return textOf(get("role"), "");
    }

    /** The text to show: the content, or its text parts joined. */
    public String getContent() {
        StringBuilder text = new StringBuilder(textOf(get("content"), ""));
        for (Object part : listOf(get("content"))) text.append(textOf(mapOf(part).get("text"), ""));
        return text.toString();
    }

    /** What the model thought before it answered. */
    @Nullable
    public String getReasoningContent() {
        return textOf(get("reasoning_content"), null);
    }

    /** The calls that the model asks for. */
    public List<ToolCall> getToolCalls() {
        List<ToolCall> calls = new ArrayList<>();
        for (Object call : listOf(get("tool_calls"))) calls.add(new ToolCall(call));
        return calls;
    }

    /** The id of the call that a tool's message answers. */
    @Nullable
    public String getToolCallId() {
        return textOf(get("tool_call_id"), null);
    }

    private static Map<String, Object> plus(Map<String, Object> fields, String key, Object field) {
        Map<String, Object> more = new LinkedHashMap<>(fields);
        more.put(key, field);
        return more;
    }
}
