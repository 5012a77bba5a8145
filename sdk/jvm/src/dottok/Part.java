package dottok;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.NullMarked;

/** A piece of a prompt, for {@link Tokenizer#encodeParts}. */
@NullMarked
public final class Part {
    private final int kind;
    private final String text;
    private final int id;
    private final int count;

    private Part(int kind, String text, int id, int count) {
        this.kind = kind;
        this.text = Objects.requireNonNull(text, "text");
        this.id = id;
        this.count = count;
    }

    /** Text from anyone: what looks like a control token stays plain text. */
    public static Part text(String text) {
        return new Part(Abi.PART_UNTRUSTED, text, 0, 0);
    }

    /** The app's own text, whose control tokens count. */
    public static Part trusted(String text) {
        return new Part(Abi.PART_TRUSTED, text, 0, 0);
    }

    /** One id, {@code count} times, such as the room for an image. */
    public static Part run(int id, int count) {
        return new Part(Abi.PART_RUN, "", id, TokException.atLeast(0, count, "count"));
    }

    static Request request(List<Part> parts) {
        List<String> texts = new ArrayList<>();
        int[] words = new int[Abi.PART_WORDS * parts.size()];
        for (Part part : parts) {
            int at = Abi.PART_WORDS * texts.size();
            words[at + Abi.PART_KIND_WORD] = part.kind;
            words[at + Abi.PART_SIZE_WORD] = part.count;
            words[at + Abi.PART_ID_WORD] = part.id;
            texts.add(part.text);
        }
        return new Request(Abi.CALL_ENCODE_PARTS).texts(texts).words(words);
    }

    static List<Span> runSpans(int[] words) {
        List<Span> spans = new ArrayList<>();
        for (int at = 0; at < words.length; at += Abi.PART_WORDS) {
            if (words[at + Abi.PART_KIND_WORD] != Abi.PART_RUN) continue;
            int start = words[at + Abi.PART_START_WORD];
            spans.add(new Span(start, start + words[at + Abi.PART_SIZE_WORD]));
        }
        return spans;
    }
}
