package dottok;

import org.jspecify.annotations.NullMarked;

/** Hears the events of a {@link ReplyStream}. */
@NullMarked
public interface ReplyListener {
    /** Called on the thread that gave the id, before its call returns. */
    void onEvent(ReplyEvent event);
}
