package dottok;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.NullMarked;

/**
 * How {@link Tokenizer#modelInputs} pads and truncates, and what it gives. The names and meanings are those of
 * Transformers, but a maximum length alone does not truncate. Each method changes this object and returns it.
 */
@NullMarked
public final class InputOptions {
    // The fields of a dottok_inputs.
    static final int OVERFLOW = 8;
    static final int OFFSETS = 9;
    static final int ROWS = 12;
    static final int WIDTH = 13;
    private static final int PAIRS = 0;
    private static final int PADDING = 1;
    private static final int TRUNCATION = 2;
    private static final int MAX_LENGTH = 3;
    private static final int STRIDE = 4;
    private static final int PADDING_SIDE = 5;
    private static final int TRUNCATION_SIDE = 6;
    private static final int PAD_TO_MULTIPLE_OF = 7;
    private static final int PAD_ID = 10;
    private static final int HAS_PAD_ID = 11;

    /** Null if the model decides. */
    Boolean returnsTokenTypeIds;
    private final int[] fields = new int[WIDTH + 1];
    private int flags;

    /** The defaults: no padding and no truncation. */
    public InputOptions() {}

    /** Whether to add the tokens that the model expects around a text. The default is true. */
    public InputOptions addSpecialTokens(boolean value) {
        return flag(Abi.NO_SPECIAL_TOKENS, !value);
    }

    /** Whether special tokens that a text spells are plain text. The default is false. */
    public InputOptions splitSpecialTokens(boolean value) {
        return flag(Abi.SPLIT_SPECIAL_TOKENS, value);
    }

    /** How far to pad each row. */
    public InputOptions padding(Padding value) {
        return field(PADDING, value.ordinal());
    }

    /** Which text to cut. */
    public InputOptions truncation(Truncation value) {
        return field(TRUNCATION, value.ordinal());
    }

    /** The length to truncate or pad to, in place of the file's. */
    public InputOptions maxLength(int value) {
        return field(MAX_LENGTH, TokException.atLeast(1, value, "maxLength"));
    }

    /** How many tokens an overflowing row repeats from the row before. */
    public InputOptions stride(int value) {
        return field(STRIDE, TokException.atLeast(0, value, "stride"));
    }

    /** The side to pad, in place of the file's. */
    public InputOptions paddingSide(Side value) {
        return field(PADDING_SIDE, 1 + value.ordinal());
    }

    /** The side to cut off, in place of the file's. */
    public InputOptions truncationSide(Side value) {
        return field(TRUNCATION_SIDE, 1 + value.ordinal());
    }

    /** Rounds the padded width up to a multiple of this. */
    public InputOptions padToMultipleOf(int value) {
        return field(PAD_TO_MULTIPLE_OF, TokException.atLeast(1, value, "padToMultipleOf"));
    }

    /** The id to pad with, in place of the file's. */
    public InputOptions padTokenId(int id) {
        return field(PAD_ID, TokException.atLeast(0, id, "padTokenId")).field(HAS_PAD_ID, 1);
    }

    /** Whether what truncation cuts off goes into further rows. */
    public InputOptions returnOverflowingTokens(boolean value) {
        return field(OVERFLOW, value ? 1 : 0);
    }

    /** Whether to give token type ids. By default, if the model takes them. */
    public InputOptions returnTokenTypeIds(boolean value) {
        returnsTokenTypeIds = value;
        return this;
    }

    /** Whether to give {@link ModelInputs#getOffsetMapping}. */
    public InputOptions returnOffsetsMapping(boolean value) {
        return field(OFFSETS, value ? 1 : 0);
    }

    /** Whether to give {@link ModelInputs#getWordIds}. */
    public InputOptions returnWordIds(boolean value) {
        return flag(Abi.WORD_IDS, value);
    }

    /** Whether to give {@link ModelInputs#getSequenceIds}. */
    public InputOptions returnSequenceIds(boolean value) {
        return flag(Abi.SEQUENCE_IDS, value);
    }

    /** Whether to give {@link ModelInputs#getSpecialTokensMask}. */
    public InputOptions returnSpecialTokensMask(boolean value) {
        return flag(Abi.SPECIAL_TOKENS_MASK, value);
    }

    Request ofTexts(List<String> texts, List<String> pairs) {
        return request(0, pairs != null).texts(alternating(texts, pairs));
    }

    Request ofWords(List<? extends List<String>> texts, List<? extends List<String>> pairs) {
        List<List<String>> sequences = InputOptions.<List<String>>alternating(texts, pairs);
        List<String> words = new ArrayList<>();
        for (List<String> sequence : sequences) {
            words.addAll(sequence);
            if (sequence.isEmpty()) words.add("");
        }
        Request request = request(Abi.SPLIT_INTO_WORDS, pairs != null).texts(words);
        int index = 0;
        for (List<String> sequence : sequences) {
            for (int left = sequence.size(); left > 1; left--) request.textEnds[index++] |= Abi.GOES_ON;
            index++;
        }
        return request;
    }

    private Request request(int moreFlags, boolean hasPairs) {
        int[] words = fields.clone();
        words[PAIRS] = hasPairs ? 1 : 0;
        return new Request(Abi.CALL_MODEL_INPUTS, flags | moreFlags).words(words);
    }

    private static <T> List<T> alternating(List<? extends T> texts, List<? extends T> pairs) {
        if (pairs == null) return new ArrayList<T>(texts);
        if (pairs.size() != texts.size()) {
            throw TokException.invalid("there are " + texts.size() + " texts, but " + pairs.size() + " pairs");
        }
        List<T> both = new ArrayList<>(2 * texts.size());
        Iterator<? extends T> second = pairs.iterator();
        for (T first : texts) {
            both.add(first);
            both.add(second.next());
        }
        return both;
    }

    private InputOptions field(int index, int value) {
        fields[index] = value;
        return this;
    }

    private InputOptions flag(int bit, boolean isSet) {
        flags = isSet ? flags | bit : flags & ~bit;
        return this;
    }
}
