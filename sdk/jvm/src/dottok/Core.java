package dottok;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** An opened file in native memory, and the only way to it. The native methods are in jni/glue.c. */
final class Core {
    private static final int EXTRA_ERROR = 0;
    private static final int EXTRA_WORDS = 1;
    private static final int ERROR_KIND_AT = 4;
    private static final int ERROR_MESSAGE_AT = 12;
    private static final int[] NO_WORDS = {};

    private final Memory memory;

    Core(byte[] file, int cacheSize) {
        NativeLibrary.load();
        Memory.closeForgotten();
        Object[] extras = new Object[2];
        long address = nativeOpen(file, cacheSize, extras);
        if (address == 0) throw failure(extras);
        memory = new Memory(this, address);
    }

    /**
     * Gives a String, a byte[], a long[] or an int[], as the call has it; or null for what is not found. The request's
     * words become those of the reply.
     */
    Object call(Request request) {
        Object[] extras = new Object[2];
        Object data;
        memory.enter();
        try {
            data = nativeCall(memory.address, request.call, request.flags, request.text, request.textEnds, request.ids,
                    request.words, extras);
        } finally {
            memory.leave();
        }
        if (data == null && !isNotFound(extras)) throw failure(extras);
        request.words = extras[EXTRA_WORDS] == null ? NO_WORDS : (int[]) extras[EXTRA_WORDS];
        return data;
    }

    int[] ints(Request request) {
        return (int[]) call(request);
    }

    String text(Request request) {
        return (String) call(request);
    }

    /** Null if it is not found, or not set. */
    Integer number(Request request) {
        int[] found = ints(request);
        return found == null || found[0] == Abi.NONE ? null : Integer.valueOf(found[0]);
    }

    Integer setting(int key) {
        return number(new Request(Abi.CALL_GET).words(key));
    }

    void close() {
        memory.close();
    }

    private static boolean isNotFound(Object[] extras) {
        return extras[EXTRA_ERROR] != null && field((byte[]) extras[EXTRA_ERROR], 0) == Abi.NOT_FOUND;
    }

    private static TokException failure(Object[] extras) {
        byte[] error = (byte[]) extras[EXTRA_ERROR];
        if (error == null) {
            return new TokException(TokException.Kind.OUT_OF_MEMORY, "out of memory: pass less at a time");
        }
        String message = new String(error, ERROR_MESSAGE_AT, error.length - ERROR_MESSAGE_AT, StandardCharsets.UTF_8);
        return new TokException(TokException.Kind.values()[field(error, ERROR_KIND_AT)], message);
    }

    private static int field(byte[] error, int offset) {
        return ByteBuffer.wrap(error).order(ByteOrder.nativeOrder()).getInt(offset);
    }

    private static native long nativeOpen(byte[] file, int cacheSize, Object[] extras);

    private static native void nativeFree(long address);

    /** Not static, so that this object is reachable until the call ends. */
    private native Object nativeCall(
            long address, int call, int flags, String text, int[] textEnds, int[] ids, int[] words, Object[] extras);

    /**
     * Frees the tokenizer when it is closed and its last call has ended. Counting the calls here, and not only in the
     * managed layer, leaves nothing for the garbage collector. (Android has no Cleaner before API level 33.)
     */
    private static final class Memory extends PhantomReference<Core> {
        private static final ReferenceQueue<Core> FORGOTTEN = new ReferenceQueue<>();
        /** A reference is queued only if it is reachable itself. */
        private static final Set<Memory> OPEN = Collections.synchronizedSet(new HashSet<Memory>());
        private static final int CLOSED_BIT = Integer.MIN_VALUE;

        private final long address;
        /** The bit, plus the number of calls under way. */
        private final AtomicInteger state = new AtomicInteger();

        Memory(Core owner, long address) {
            super(owner, FORGOTTEN);
            this.address = address;
            OPEN.add(this);
        }

        static void closeForgotten() {
            for (Reference<?> next = FORGOTTEN.poll(); next != null; next = FORGOTTEN.poll()) ((Memory) next).close();
        }

        void enter() {
            int seen;
            do {
                seen = state.get();
                if ((seen & CLOSED_BIT) != 0) {
                    throw new TokException(TokException.Kind.CLOSED, "the tokenizer is closed: open another");
                }
            } while (!state.compareAndSet(seen, seen + 1));
        }

        void leave() {
            if (state.decrementAndGet() == CLOSED_BIT) nativeFree(address);
        }

        void close() {
            int seen;
            do {
                seen = state.get();
            } while (!state.compareAndSet(seen, seen | CLOSED_BIT));
            OPEN.remove(this);
            if (seen == 0) nativeFree(address);
        }
    }
}
