package dottok;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Writes a chat's values as the words and texts that dottok_managed.h describes. */
final class ValueWriter {
    private static final int DEPTH_MAX = 200;
    /** At a power of two, the numbers that round to it reach further up than down. */
    private static final RoundingMode[] ROUNDINGS = {RoundingMode.HALF_EVEN, RoundingMode.UP};

    private final List<String> texts = new ArrayList<>();
    private int[] words = new int[64];
    private int wordCount;

    private ValueWriter() {}

    static Request request(int call, Object value) {
        ValueWriter writer = new ValueWriter();
        writer.write(value, 0);
        return new Request(call).texts(writer.texts).words(Arrays.copyOf(writer.words, writer.wordCount));
    }

    private void write(Object value, int depth) {
        if (depth > DEPTH_MAX) {
            throw TokException.invalid("a value in the chat is over " + DEPTH_MAX + " levels deep, or holds itself");
        }
        if (value instanceof CharSequence || value instanceof Character) {
            putText(Abi.VALUE_STRING, value.toString());
        } else if (value instanceof Trusted) {
            putText(Abi.VALUE_TRUSTED, value.toString());
        } else if (value instanceof Double || value instanceof Float) {
            putText(Abi.VALUE_JSON, shortest((Number) value));
        } else if (value == null || value instanceof Boolean || value instanceof Number || value instanceof Json) {
            putText(Abi.VALUE_JSON, String.valueOf(value));
        } else if (value instanceof Message) {
            write(((Message) value).value, depth);
        } else if (value instanceof Map) {
            Map<?, ?> map = (Map<?, ?>) value;
            putWord(Abi.VALUE_DICT | map.size() << Abi.VALUE_BITS);
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                write(entry.getKey(), depth + 1);
                write(entry.getValue(), depth + 1);
            }
        } else if (value instanceof Collection) {
            write(((Collection<?>) value).toArray(), depth);
        } else if (value.getClass().isArray() && !(value instanceof byte[])) { // Bytes are an image or a sound.
            int length = Array.getLength(value);
            putWord(Abi.VALUE_LIST | length << Abi.VALUE_BITS);
            for (int index = 0; index < length; index++) write(Array.get(value, index), depth + 1);
        } else {
            putText(Abi.VALUE_OPAQUE, value.getClass().getSimpleName());
        }
    }

    private void putText(int kind, String text) {
        putWord(kind);
        texts.add(text);
    }

    private void putWord(int word) {
        if (wordCount == words.length) words = Arrays.copyOf(words, 2 * wordCount);
        words[wordCount++] = word;
    }

    /** The fewest digits that give the number back, which toString gives only from Java 19. */
    private static String shortest(Number number) {
        double value = number.doubleValue();
        if (value == 0 || Double.isNaN(value) || Double.isInfinite(value)) return Double.toString(value);
        BigDecimal exact = new BigDecimal(value);
        for (int digits = 1;; digits++) {
            for (RoundingMode rounding : ROUNDINGS) {
                BigDecimal rounded = exact.round(new MathContext(digits, rounding));
                String text = rounded.unscaledValue() + "e" + -rounded.scale();
                if ((number instanceof Float ? Float.parseFloat(text) : Double.parseDouble(text)) == value) return text;
            }
        }
    }
}
