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
    private final int[] fields = new int[Abi.INPUTS_WORDS];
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
        return field(Abi.INPUTS_PADDING_WORD, value.code);
    }

    /** Which text to cut. */
    public InputOptions truncation(Truncation value) {
        return field(Abi.INPUTS_TRUNCATION_WORD, value.code);
    }

    /** The length to truncate or pad to, in place of the file's. */
    public InputOptions maxLength(int value) {
        return field(Abi.INPUTS_MAX_LENGTH_WORD, TokException.atLeast(1, value, "maxLength"));
    }

    /** How many tokens an overflowing row repeats from the row before. */
    public InputOptions stride(int value) {
        return field(Abi.INPUTS_STRIDE_WORD, TokException.atLeast(0, value, "stride"));
    }

    /** The side to pad, in place of the file's. */
    public InputOptions paddingSide(Side value) {
        return field(Abi.INPUTS_PADDING_SIDE_WORD, 1 + value.ordinal());
    }

    /** The side to cut off, in place of the file's. */
    public InputOptions truncationSide(Side value) {
        return field(Abi.INPUTS_TRUNCATION_SIDE_WORD, 1 + value.ordinal());
    }

    /** Rounds the padded width up to a multiple of this. */
    public InputOptions padToMultipleOf(int value) {
        return field(Abi.INPUTS_PAD_TO_MULTIPLE_OF_WORD, TokException.atLeast(1, value, "padToMultipleOf"));
    }

    /** The id to pad with, in place of the file's. */
    public InputOptions padTokenId(int id) {
        return field(Abi.INPUTS_PAD_ID_WORD, TokException.atLeast(0, id, "padTokenId"))
                .field(Abi.INPUTS_HAS_PAD_ID_WORD, 1);
    }

    /** Whether what truncation cuts off goes into further rows. */
    public InputOptions returnOverflowingTokens(boolean value) {
        return field(Abi.INPUTS_OVERFLOW_WORD, value ? 1 : 0);
    }

    /** Whether to give token type ids. By default, if the model takes them. */
    public InputOptions returnTokenTypeIds(boolean value) {
        return flag(Abi.TYPE_IDS, value).flag(Abi.NO_TYPE_IDS, !value);
    }

    /** Whether to give {@link ModelInputs#getOffsetMapping}. */
    public InputOptions returnOffsetsMapping(boolean value) {
        return field(Abi.INPUTS_OFFSETS_WORD, value ? 1 : 0);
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
        words[Abi.INPUTS_PAIRS_WORD] = hasPairs ? 1 : 0;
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
