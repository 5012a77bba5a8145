package ai.onnxruntime;

import java.nio.LongBuffer;
import java.util.Arrays;

/** Stands in for ONNX Runtime's class, which sizes a tensor by its buffer's capacity. */
public final class OnnxTensor implements AutoCloseable {
    private OnnxTensor() {}

    public static OnnxTensor createTensor(OrtEnvironment env, LongBuffer data, long[] shape) {
        long count = Arrays.stream(shape).reduce(1, Math::multiplyExact);
        if (data.remaining() != count || data.capacity() != count) throw new IllegalArgumentException("wrong shape");
        return new OnnxTensor();
    }

    @Override
    public void close() {}
}
