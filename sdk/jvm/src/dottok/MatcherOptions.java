package dottok;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.NullMarked;

/**
 * What a {@link Matcher} holds the output to: exactly one of a schema, a pattern and choices. Each method changes this
 * object and returns it.
 */
@NullMarked
public final class MatcherOptions {
    /** Under the keys that the managed layer reads. */
    final Map<String, Object> fields = new LinkedHashMap<>();

    /** No constraint yet. */
    public MatcherOptions() {}

    /** A JSON Schema, as a Map or as its text. */
    public MatcherOptions jsonSchema(Object schema) {
        return field("json_schema", Values.schema(schema));
    }

    /** A pattern that the whole output matches. */
    public MatcherOptions regex(String pattern) {
        return field("regex", pattern);
    }

    /** The output is one of these. */
    public MatcherOptions choices(String... choices) {
        return choices(Arrays.asList(choices));
    }

    /** The output is one of these. */
    public MatcherOptions choices(List<String> choices) {
        return field("choices", choices);
    }

    /** Whether an object's keys may come in any order. By default they come in the schema's. */
    public MatcherOptions anyOrder(boolean value) {
        return field("any_order", value);
    }

    /** The most characters of whitespace in a row between JSON's tokens. */
    public MatcherOptions maxWhitespace(int count) {
        return field("max_whitespace", count);
    }

    /** The ids that may end a complete output. By default they are {@link Tokenizer#getStopTokenIds}. */
    public MatcherOptions stopIds(int[] ids) {
        return field("stop_ids", ids);
    }

    private MatcherOptions field(String key, Object value) {
        fields.put(key, value);
        return this;
    }
}
