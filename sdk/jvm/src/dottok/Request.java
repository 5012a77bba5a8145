package dottok;

import java.util.List;
import java.util.Objects;

/** A dottok_request. dottok_managed.h says what each call takes. */
final class Request {
    final int call;
    int flags;
    String text;
    int[] textEnds;
    int[] ids;
    int[] words;
    byte[] value;
    /** An int[] or a float[], which the call changes in place. */
    Object buffer;
    long handle;

    Request(int call) {
        this(call, 0);
    }

    Request(int call, int flags) {
        this.call = call;
        this.flags = flags | Abi.TEXT_UTF16;
    }

    Request text(String only) {
        text = Objects.requireNonNull(only, "text");
        return this;
    }

    /** The second may be null. */
    Request pair(String first, String second) {
        text(first);
        if (second != null) {
            text = first.concat(second);
            textEnds = new int[] {first.length(), text.length()};
        }
        return this;
    }

    Request texts(List<String> texts) {
        String[] each = texts.toArray(new String[0]);
        textEnds = new int[each.length];
        long size = 0;
        for (String one : each) size += Objects.requireNonNull(one, "text").length();
        StringBuilder joined = new StringBuilder(checked(size));
        for (int index = 0; index < each.length; index++) textEnds[index] = joined.append(each[index]).length();
        return text(joined.toString());
    }

    Request ids(int[] given) {
        ids = Objects.requireNonNull(given, "ids");
        return this;
    }

    Request words(int... given) {
        words = given;
        return this;
    }

    Request value(Object given) {
        value = Values.tree(given);
        return this;
    }

    Request buffer(Object given) {
        buffer = Objects.requireNonNull(given, "the array");
        return this;
    }

    Request handle(Memory object) {
        handle = object.address();
        return this;
    }

    Request inUtf8() {
        flags &= ~Abi.TEXT_UTF16;
        return this;
    }

    /** The top bit of an end is a mark, and the core takes no more than this anyway. */
    static int checked(long size) {
        if (size <= 1 << 30) return (int) size;
        throw new TokException(TokException.Kind.LIMIT, "the texts are over 1 GiB: pass less at a time");
    }
}
