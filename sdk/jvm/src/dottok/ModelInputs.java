package dottok;

import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jetbrains.annotations.Nullable;
import org.jspecify.annotations.NullMarked;

/** What {@link Tokenizer#modelInputs} gives: matrices of {@link #getShape}, each flat, row after row. */
@NullMarked
public final class ModelInputs {
    private final int rows;
    private final int width;
    /** By Abi.MATRIX_... */
    private final long[][] matrices = new long[Abi.MATRIX_SPECIAL_TOKENS_MASK + 1][];

    ModelInputs(Core core, Request request) {
        long[] data = core.longs(request);
        int[] layout = request.words;
        rows = layout[0];
        width = layout[1];
        for (int at = 2; at < layout.length; at += 3) {
            matrices[layout[at]] = Arrays.copyOfRange(data, layout[at + 1], layout[at + 2]);
        }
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
        tensors.put("input_ids", LongBuffer.wrap(getInputIds()));
        tensors.put("attention_mask", LongBuffer.wrap(getAttentionMask()));
        if (getTokenTypeIds() != null) tensors.put("token_type_ids", LongBuffer.wrap(getTokenTypeIds()));
        return tensors;
    }

    /** The ids. */
    public long[] getInputIds() {
        return matrices[Abi.MATRIX_INPUT_IDS];
    }

    /** 1 for a token, and 0 for padding. */
    public long[] getAttentionMask() {
        return matrices[Abi.MATRIX_ATTENTION_MASK];
    }

    /** Each token's type, if the model takes them or they were asked for. */
    @Nullable
    public long[] getTokenTypeIds() {
        return matrices[Abi.MATRIX_TOKEN_TYPE_IDS];
    }

    /** For each row, the index of its text; if overflowing tokens were asked for. */
    @Nullable
    public long[] getOverflowToSampleMapping() {
        return matrices[Abi.MATRIX_OVERFLOW_TO_SAMPLE_MAPPING];
    }

    /** Each token's start and end in its text, if asked for. */
    @Nullable
    public long[] getOffsetMapping() {
        return matrices[Abi.MATRIX_OFFSET_MAPPING];
    }

    /** The index of each token's word, or -1; if asked for. */
    @Nullable
    public long[] getWordIds() {
        return matrices[Abi.MATRIX_WORD_IDS];
    }

    /** 0 for a token of the first text, 1 for one of the second, and otherwise -1; if asked for. */
    @Nullable
    public long[] getSequenceIds() {
        return matrices[Abi.MATRIX_SEQUENCE_IDS];
    }

    /** 1 for padding and for a special token that was added, if asked for. */
    @Nullable
    public long[] getSpecialTokensMask() {
        return matrices[Abi.MATRIX_SPECIAL_TOKENS_MASK];
    }
}
