package dottok;

import java.lang.reflect.Array;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Between an app's values and the value tree of the managed layer. */
final class Values {
    private ByteBuffer tree = ByteBuffer.allocate(1024).order(ByteOrder.LITTLE_ENDIAN);

    private Values() {}

    /** From keys and values by turns, without those whose value is null. */
    static Map<String, Object> fields(Object... pairs) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int at = 0; at < pairs.length; at += 2) {
            if (pairs[at + 1] != null) fields.put((String) pairs[at], pairs[at + 1]);
        }
        return fields;
    }

    /** A string is a schema's text. */
    static Object schema(Object given) {
        return given instanceof CharSequence ? new Json(given.toString()) : given;
    }

    static Object parse(String json) {
        byte[] tree = Core.FILELESS.bytes(new Request(Abi.CALL_READ_JSON).text(json));
        return read(ByteBuffer.wrap(tree, 1, tree.length - 1).order(ByteOrder.LITTLE_ENDIAN));
    }

    static String json(Object value) {
        return Core.FILELESS.text(new Request(Abi.CALL_WRITE_JSON).value(value));
    }

    static byte[] tree(Object value) {
        Values writer = new Values();
        writer.tree.put((byte) Abi.TREE_VERSION);
        writer.write(copy(value, false, 0));
        return Arrays.copyOf(writer.tree.array(), writer.tree.position());
    }

    /** A copy that can't change, with one type for each kind of value, so that it equals what its JSON reads as. */
    static Object frozen(Object value) {
        return copy(value, true, 0);
    }

    private static Object copy(Object value, boolean parses, int depth) {
        if (depth > Abi.TREE_DEPTH_MAX) {
            throw TokException.invalid("a value is over " + Abi.TREE_DEPTH_MAX + " levels deep, or holds itself");
        }
        if (value instanceof CharSequence || value instanceof Character) return value.toString();
        if (value instanceof Enum) return ((Enum<?>) value).name();
        if (value instanceof ChatObject) return ((ChatObject) value).toMap();
        if (value instanceof Float) return Double.valueOf(value.toString());
        if (value instanceof Long || value instanceof Short || value instanceof Byte) {
            return narrowest(((Number) value).longValue());
        }
        if (value instanceof Json
                || value instanceof Number && !(value instanceof Integer || value instanceof Double)) {
            return parses ? parse(value.toString()) : value;
        }
        if (value instanceof Map) {
            Map<Object, Object> fields = new LinkedHashMap<>();
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                fields.put(copy(entry.getKey(), parses, depth + 1), copy(entry.getValue(), parses, depth + 1));
            }
            return Collections.unmodifiableMap(fields);
        }
        Object array = value instanceof Collection ? ((Collection<?>) value).toArray() : value;
        if (array == null || !array.getClass().isArray() || array instanceof byte[]) return value; // An image's bytes.
        List<Object> items = new ArrayList<>();
        for (int at = 0; at < Array.getLength(array); at++) items.add(copy(Array.get(array, at), parses, depth + 1));
        return Collections.unmodifiableList(items);
    }

    private void write(Object value) {
        if (value instanceof String || value instanceof Trusted) {
            putText(value instanceof String ? Abi.TAG_STRING : Abi.TAG_TRUSTED, value.toString());
        } else if (value == null || value instanceof Boolean || value instanceof Number || value instanceof Json) {
            putText(Abi.TAG_JSON, String.valueOf(value));
        } else if (value instanceof Map) {
            put(Abi.TAG_DICT, ((Map<?, ?>) value).size(), 0);
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                write(entry.getKey());
                write(entry.getValue());
            }
        } else if (value instanceof List) {
            put(Abi.TAG_LIST, ((List<?>) value).size(), 0);
            for (Object item : (List<?>) value) write(item);
        } else {
            putText(Abi.TAG_OPAQUE, value.getClass().getSimpleName());
        }
    }

    private void putText(int tag, String text) {
        put(tag, 2 * text.length(), 2L * text.length());
        tree.asCharBuffer().put(text.toCharArray());
        tree.position(tree.position() + 2 * text.length());
    }

    /** Leaves room for so many bytes more. */
    private void put(int tag, int count, long room) {
        long size = tree.position() + 5 + room;
        if (size > tree.capacity()) {
            tree = ByteBuffer.allocate(Request.checked(size) / 2 * 3)
                           .order(tree.order())
                           .put(tree.array(), 0, tree.position());
        }
        tree.put((byte) tag).putInt(count);
    }

    private static Object read(ByteBuffer tree) {
        int tag = tree.get();
        switch (tag) {
            case Abi.TAG_FALSE:
            case Abi.TAG_TRUE:
                return tag == Abi.TAG_TRUE;
            case Abi.TAG_INTEGER:
                return narrowest(tree.getLong());
            case Abi.TAG_FLOAT:
            case Abi.TAG_HUGE:
                double nearest = tree.getDouble();
                String digits = readText(tree);
                return tag == Abi.TAG_HUGE ? new BigInteger(digits) : (Object) nearest;
            case Abi.TAG_STRING:
                return readText(tree);
            case Abi.TAG_LIST:
                List<Object> items = new ArrayList<>();
                for (int left = tree.getInt(); left > 0; left--) items.add(read(tree));
                return Collections.unmodifiableList(items);
            case Abi.TAG_DICT:
                Map<Object, Object> fields = new LinkedHashMap<>();
                for (int left = tree.getInt(); left > 0; left--) fields.put(read(tree), read(tree));
                return Collections.unmodifiableMap(fields);
            default:
                return null;
        }
    }

    private static Object narrowest(long integer) {
        return integer == (int) integer ? (Object) (int) integer : (Object) integer;
    }

    private static String readText(ByteBuffer tree) {
        byte[] text = new byte[tree.getInt()];
        tree.get(text);
        return new String(text, StandardCharsets.UTF_8);
    }
}
