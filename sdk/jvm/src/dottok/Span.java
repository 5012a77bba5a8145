package dottok;

import java.util.AbstractList;
import java.util.List;
import org.jetbrains.annotations.Nullable;
import org.jspecify.annotations.NullMarked;

/** The indices from a start up to, and without, an end. */
@NullMarked
public final class Span {
    private final int start;
    private final int end;

    /** From {@code start} up to {@code end}. */
    public Span(int start, int end) {
        this.start = start;
        this.end = end;
    }

    /** The first index. */
    public int getStart() {
        return start;
    }

    /** The index after the last. */
    public int getEnd() {
        return end;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Span && ((Span) other).start == start && ((Span) other).end == end;
    }

    @Override
    public int hashCode() {
        return 31 * start + end;
    }

    @Override
    public String toString() {
        return "[" + start + ", " + end + ")";
    }

    /** A view of records of {@code size} numbers, each with a start and an end from index {@code first}. */
    static List<Span> listOf(final int[] records, final int first, final int size) {
        return new AbstractList<Span>() {
            @Override
            public Span get(int index) {
                if (index < 0 || index >= size()) throw new IndexOutOfBoundsException(index + " of " + size());
                return new Span(records[index * size + first], records[index * size + first + 1]);
            }

            @Override
            public int size() {
                return records.length / size;
            }
        };
    }
}
