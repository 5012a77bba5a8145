package dottok;

import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;
import org.jspecify.annotations.NullMarked;

/**
 * How to apply a chat template. {@link ChatObject} says what a value may be. Each method changes this object and
 * returns it.
 */
@NullMarked
public final class ChatOptions {
    /** Under the keys of dottok_chat_render. */
    private final Map<String, Object> fields = new LinkedHashMap<>();
    private int[] cachedIds = {};

    /** The defaults. */
    public ChatOptions() {}

    /** Whether to end with the start of the assistant's turn. By default only prepareChat does. */
    public ChatOptions addGenerationPrompt(boolean value) {
        return field("add_generation_prompt", value);
    }

    /** Whether to leave the last message open, for the model to go on with. The default is false. */
    public ChatOptions continueFinalMessage(boolean value) {
        return field("continue_final_message", value);
    }

    /** Leaves this field of the last message open, such as "reasoning_content". */
    public ChatOptions continueFinalMessage(String field) {
        return field("continue_final_message", field);
    }

    /** For {@link Tokenizer#prepareChat}: drops the oldest turns until the ids are at most this many. */
    public ChatOptions maxTokens(int count) {
        return field("max_tokens", count);
    }

    /** For {@link Tokenizer#prepareChat}: what the model has seen, which is the last prompt and its reply. */
    public ChatOptions cachedIds(int[] ids) {
        cachedIds = ids.clone();
        return this;
    }

    /** The tools that the model may call, each a {@link Tool}, a {@link Json} or a Map. */
    public ChatOptions tools(@Nullable List<?> tools) {
        return field("tools", tools);
    }

    /** What else the template reads, such as "enable_thinking" or "documents". */
    public ChatOptions variables(Map<String, ?> variables) {
        return field("variables", variables);
    }

    /** What else the template reads, as a JSON object. */
    public ChatOptions variables(Json variables) {
        return field("variables", variables);
    }

    /** The name of the template to use, where the file has several. */
    public ChatOptions chatTemplate(@Nullable String name) {
        return field("chat_template", name);
    }

    /** The time for a template that writes the date. By default it is the clock's, in the system's time zone. */
    public ChatOptions now(Calendar time) {
        // A locale's own calendar may count other years.
        Calendar gregorian = new GregorianCalendar(time.getTimeZone());
        gregorian.setTimeInMillis(time.getTimeInMillis());
        return field("now", numbersOf(gregorian));
    }

    Request request(int call, List<Message> messages) {
        Map<String, Object> request = new LinkedHashMap<>(fields);
        request.put("messages", Objects.requireNonNull(messages, "messages"));
        if (!request.containsKey("now")) request.put("now", numbersOf(new GregorianCalendar()));
        if (call == Abi.CALL_CHAT_TEXT) request.put("tokenize", false);
        if (call == Abi.CALL_CHAT_MASK) request.put("return_assistant_tokens_mask", true);
        return new Request(call).value(request).ids(cachedIds);
    }

    private static int[] numbersOf(Calendar time) {
        return new int[] {time.get(Calendar.YEAR), time.get(Calendar.MONTH) + 1, time.get(Calendar.DAY_OF_MONTH),
                time.get(Calendar.HOUR_OF_DAY), time.get(Calendar.MINUTE), time.get(Calendar.SECOND),
                1000 * time.get(Calendar.MILLISECOND)};
    }

    private ChatOptions field(String key, Object value) {
        fields.put(key, value);
        return this;
    }
}
