package dottok;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.RandomAccess;
import org.jspecify.annotations.NullMarked;

/** The bytes of every id, in one array. As a list, it has a copy of each id's. */
@NullMarked
public final class TokenBytes extends AbstractList<byte[]> implements RandomAccess {
    private final byte[] bytes;
    private final int[] starts;

    TokenBytes(byte[] bytes, int[] ends) {
        this.bytes = bytes;
        starts = new int[1 + ends.length];
        System.arraycopy(ends, 0, starts, 1, ends.length);
    }

    /** All ids' bytes, end to end. */
    public byte[] getBytes() {
        return bytes;
    }

    /** Where each id's start, and then where the last one's end. */
    public int[] getStarts() {
        return starts;
    }

    @Override
    public byte[] get(int id) {
        return Arrays.copyOfRange(bytes, starts[id], starts[id + 1]);
    }

    @Override
    public int size() {
        return starts.length - 1;
    }
}
