package ai.onnxruntime;

/** Stands in for ONNX Runtime's class. */
public final class OrtEnvironment {
    private OrtEnvironment() {}

    public static OrtEnvironment getEnvironment() {
        return new OrtEnvironment();
    }
}
