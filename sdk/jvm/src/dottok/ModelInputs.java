package dottok;

import java.nio.LongBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jetbrains.annotations.Nullable;
import org.jspecify.annotations.NullMarked;

/** What {@link Tokenizer#modelInputs} gives: matrices of {@link #getShape}, each flat, row after row. */
@NullMarked
public final class ModelInputs {
    private final int rows;
    private final int width;
    private final long[] inputIds;
    private final long[] tokenTypeIds;
    private final long[] attentionMask;
    private final long[] overflowToSampleMapping;
    private final long[] offsetMapping;
    private final long[] wordIds;
    private final long[] sequenceIds;
    private final long[] specialTokensMask;

    ModelInputs(Core core, Request request, InputOptions options) {
        LongBuffer output = LongBuffer.wrap((long[]) core.call(request));
        boolean hasTypeIds = options.returnsTokenTypeIds != null
                ? options.returnsTokenTypeIds
                : Integer.valueOf(1).equals(core.setting(Abi.USES_TYPE_IDS));
        rows = request.words[InputOptions.ROWS];
        width = request.words[InputOptions.WIDTH];
        int cells = rows * width;
        inputIds = next(output, cells);
        long[] typeIds = next(output, cells);
        tokenTypeIds = hasTypeIds ? typeIds : null;
        attentionMask = next(output, cells);
        long[] samples = next(output, rows);
        overflowToSampleMapping = request.words[InputOptions.OVERFLOW] != 0 ? samples : null;
        offsetMapping = request.words[InputOptions.OFFSETS] != 0 ? next(output, 2 * cells) : null;
        wordIds = (request.flags & Abi.WORD_IDS) != 0 ? next(output, cells) : null;
        sequenceIds = (request.flags & Abi.SEQUENCE_IDS) != 0 ? next(output, cells) : null;
        specialTokensMask = (request.flags & Abi.SPECIAL_TOKENS_MASK) != 0 ? next(output, cells) : null;
    }

    /** The number of rows. */
    public int getRows() {
        return rows;
    }

    /** The length of each row. */
    public int getWidth() {
        return width;
    }

    /** The rows and the width, as ONNX Runtime takes a shape. */
    public long[] getShape() {
        return new long[] {rows, width};
    }

    /**
     * What a model takes, under the names that its ONNX export has: input_ids, attention_mask and perhaps
     * token_type_ids. Each is ready for {@code OnnxTensor.createTensor(environment, buffer, shape)}.
     */
    public Map<String, LongBuffer> getTensors() {
        Map<String, LongBuffer> tensors = new LinkedHashMap<>();
        tensors.put("input_ids", LongBuffer.wrap(inputIds));
        tensors.put("attention_mask", LongBuffer.wrap(attentionMask));
        if (tokenTypeIds != null) tensors.put("token_type_ids", LongBuffer.wrap(tokenTypeIds));
        return tensors;
    }

    /** The ids. */
    public long[] getInputIds() {
        return inputIds;
    }

    /** 1 for a token, and 0 for padding. */
    public long[] getAttentionMask() {
        return attentionMask;
    }

    /** Each token's type, if the model takes them or they were asked for. */
    @Nullable
    public long[] getTokenTypeIds() {
        return tokenTypeIds;
    }

    /** For each row, the index of its text; if overflowing tokens were asked for. */
    @Nullable
    public long[] getOverflowToSampleMapping() {
        return overflowToSampleMapping;
    }

    /** Each token's start and end in its text, if asked for. */
    @Nullable
    public long[] getOffsetMapping() {
        return offsetMapping;
    }

    /** The index of each token's word, or -1; if asked for. */
    @Nullable
    public long[] getWordIds() {
        return wordIds;
    }

    /** 0 for a token of the first text, 1 for one of the second, and otherwise -1; if asked for. */
    @Nullable
    public long[] getSequenceIds() {
        return sequenceIds;
    }

    /** 1 for padding and for a special token that was added, if asked for. */
    @Nullable
    public long[] getSpecialTokensMask() {
        return specialTokensMask;
    }

    private static long[] next(LongBuffer output, int count) {
        long[] matrix = new long[count];
        output.get(matrix);
        return matrix;
    }
}
