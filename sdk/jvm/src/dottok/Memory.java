package dottok;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Frees a tokenizer or an object of the managed layer when it is closed and its last call has ended; or else once its
 * owner is collected and another is made. (Android has no Cleaner before API level 33.)
 */
final class Memory extends PhantomReference<Object> {
    private static final ReferenceQueue<Object> FORGOTTEN = new ReferenceQueue<>();
    /** A reference is queued only if it is reachable itself. */
    private static final Set<Memory> OPEN = Collections.synchronizedSet(new HashSet<Memory>());
    private static final AtomicInteger MADE = new AtomicInteger();
    private static final int COLLECTION_INTERVAL = 1024;
    private static final int CLOSED_BIT = Integer.MIN_VALUE;

    private final long address;
    private final boolean isTokenizer;
    /** The bit, plus the number of calls under way. */
    private final AtomicInteger state = new AtomicInteger();

    Memory(Object owner, long address, boolean isTokenizer) {
        super(owner, FORGOTTEN);
        this.address = address;
        this.isTokenizer = isTokenizer;
        OPEN.add(this);
        // The collector can't see native memory, so small owners might never make it run.
        if (MADE.incrementAndGet() % COLLECTION_INTERVAL == 0 && OPEN.size() > COLLECTION_INTERVAL) System.gc();
        for (Reference<?> next = FORGOTTEN.poll(); next != null; next = FORGOTTEN.poll()) ((Memory) next).close();
    }

    /** The address of an object, for a call under its owner's lock, which closing takes too. */
    long address() {
        if ((state.get() & CLOSED_BIT) != 0) throw closed();
        return address;
    }

    /** The address, which stays good until {@link #leave}. */
    long enter() {
        int seen;
        do {
            seen = state.get();
            if ((seen & CLOSED_BIT) != 0) throw closed();
        } while (!state.compareAndSet(seen, seen + 1));
        return address;
    }

    void leave() {
        if (state.decrementAndGet() == CLOSED_BIT) Core.nativeFree(address, isTokenizer);
    }

    void close() {
        int seen;
        do {
            seen = state.get();
        } while (!state.compareAndSet(seen, seen | CLOSED_BIT));
        OPEN.remove(this);
        if (seen == 0) Core.nativeFree(address, isTokenizer);
    }

    private TokException closed() {
        String what = isTokenizer ? "the tokenizer is closed: open another" : "this object is closed: make another";
        return new TokException(TokException.Kind.CLOSED, what);
    }
}
