package dottok;

import java.util.Map;
import org.jspecify.annotations.NullMarked;

/** What a model's chat template can show. */
@NullMarked
public final class ChatFeatures {
    private final Map<String, Object> fields;

    ChatFeatures(String json) {
        fields = ChatObject.mapOf(Values.parse(json));
    }

    /** Whether the model can be given tools. */
    public boolean hasTools() {
        return has("tools");
    }

    /** Whether one message can hold several calls. */
    public boolean hasParallelCalls() {
        return has("parallel_calls");
    }

    /** Whether a message can hold reasoning. */
    public boolean hasReasoning() {
        return has("reasoning");
    }

    /** Whether a system message has a turn of its own. */
    public boolean hasSystemRole() {
        return has("system_role");
    }

    /** Whether a message can hold an image. */
    public boolean hasImages() {
        return has("images");
    }

    @Override
    public String toString() {
        return fields.toString();
    }

    private boolean has(String key) {
        return Boolean.TRUE.equals(fields.get(key));
    }
}
