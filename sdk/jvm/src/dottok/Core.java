package dottok;

import java.nio.charset.StandardCharsets;

/** An opened file in native memory, and the only way to it. The native methods are in jni/glue.c. */
final class Core {
    /** For the calls that need no tokenizer. */
    static final Core FILELESS = new Core();

    private static final int EXTRA_WORDS = 0;
    private static final int EXTRA_MESSAGE = 1;
    /** The forms of a reply's data, each by the size of its items. The first is the count and the handle. */
    private static final int AS_ANSWER = 0;
    private static final int AS_BYTES = 1;
    private static final int AS_TEXT = 2;
    private static final int AS_INTS = 4;
    private static final int AS_LONGS = 8;
    private static final int[] NO_WORDS = {};

    private final Memory memory;

    private Core() {
        memory = new Memory(this, 0, true);
    }

    Core(byte[] file, int cacheSize) {
        NativeLibrary.load();
        Object[] extras = new Object[2];
        long address = nativeOpen(file, cacheSize, extras);
        if (address == 0) throw failure(extras);
        memory = new Memory(this, address, true);
    }

    byte[] bytes(Request request) {
        return (byte[]) call(request, AS_BYTES);
    }

    String text(Request request) {
        return (String) call(request, AS_TEXT);
    }

    int[] ints(Request request) {
        return (int[]) call(request, AS_INTS);
    }

    long[] longs(Request request) {
        return (long[]) call(request, AS_LONGS);
    }

    /** The count. Null if it is not found, or not set. */
    Integer number(Request request) {
        long[] answer = (long[]) call(request, AS_ANSWER);
        return answer == null || (int) answer[0] == Abi.NONE ? null : Integer.valueOf((int) answer[0]);
    }

    /** The object that the call makes. It is freed when the owner is collected, at the latest. */
    Memory object(Request request, Object owner) {
        return new Memory(owner, ((long[]) call(request, AS_ANSWER))[1], false);
    }

    Integer setting(int key) {
        return number(new Request(Abi.CALL_GET).words(key));
    }

    void close() {
        memory.close();
    }

    /** Gives null for what is not found. The request's words become those of the reply. */
    private Object call(Request request, int form) {
        if (this == FILELESS) NativeLibrary.load();
        Object[] extras = new Object[2];
        Object data;
        long address = memory.enter();
        try {
            data = nativeCall(address, request.handle, request.call, request.flags, form, request.text,
                    request.textEnds, request.ids, request.words, request.value, request.buffer, extras);
        } finally {
            memory.leave();
        }
        request.words = extras[EXTRA_WORDS] == null ? NO_WORDS : (int[]) extras[EXTRA_WORDS];
        if (data == null && (extras[EXTRA_MESSAGE] == null || request.words[0] != Abi.NOT_FOUND)) throw failure(extras);
        return data;
    }

    /** Its words are the status and the kind. */
    private static TokException failure(Object[] extras) {
        if (extras[EXTRA_MESSAGE] == null) {
            return new TokException(TokException.Kind.OUT_OF_MEMORY, "out of memory: pass less at a time");
        }
        String message = new String((byte[]) extras[EXTRA_MESSAGE], StandardCharsets.UTF_8);
        return new TokException(TokException.Kind.values()[((int[]) extras[EXTRA_WORDS])[1]], message);
    }

    private static native long nativeOpen(byte[] file, int cacheSize, Object[] extras);

    static native void nativeFree(long address, boolean isTokenizer);

    /** Not static, so that this object is reachable until the call ends. */
    private native Object nativeCall(long address, long handle, int call, int flags, int form, String text,
            int[] textEnds, int[] ids, int[] words, byte[] value, Object buffer, Object[] extras);
}
