package dottok;

import org.jspecify.annotations.NullMarked;

/** A piece of a reply. All but the type and the text are about a tool call. */
@NullMarked
public final class ReplyEvent {
    /** What an event tells of. */
    public enum Type {
        /** More of the answer. */
        CONTENT,
        /** More of what the model thinks. */
        REASONING,
        /** A call's name is known. */
        TOOL_CALL_START,
        /** More of the JSON of a call's arguments. */
        TOOL_CALL_DELTA,
        /** A call has ended. The text is all that JSON, or else the raw text of a call that is not complete. */
        TOOL_CALL_END
    }

    private final Type type;
    private final int index;
    private final boolean isComplete;
    private final String text;
    private final String name;
    private final String id;

    ReplyEvent(Type type, int index, boolean isComplete, String text, String name, String id) {
        this.type = type;
        this.index = index;
        this.isComplete = isComplete;
        this.text = text;
        this.name = name;
        this.id = id;
    }

    /** What it tells of. */
    public Type getType() {
        return type;
    }

    /** Whole characters, with none of the template's markers. */
    public String getText() {
        return text;
    }

    /** Which of the reply's calls it is, from 0. */
    public int getIndex() {
        return index;
    }

    /** The tool's name. */
    public String getName() {
        return name;
    }

    /** The call's id. */
    public String getId() {
        return id;
    }

    /** At a call's end, whether it is in the message. */
    public boolean isComplete() {
        return isComplete;
    }

    @Override
    public String toString() {
        return type + (name.isEmpty() ? "" : " " + name) + ": " + text;
    }
}
