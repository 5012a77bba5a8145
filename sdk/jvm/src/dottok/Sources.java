package dottok;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Reads the bytes of a .tok from a file, a stream or the package's own resources. */
final class Sources {
    private static final int FILE_SIZE_MAX = 1 << 28;
    private static final String MODELS = "/dottok/models/";

    private Sources() {}

    static List<String> bundledNames() {
        String names = new String(resource("names.txt"), StandardCharsets.UTF_8);
        return Collections.unmodifiableList(Arrays.asList(names.split("\n")));
    }

    static byte[] bundled(String name) {
        List<String> names = bundledNames();
        if (!names.contains(name)) {
            throw TokException.invalid("the package has no model named \"" + name + "\": give one of " + names);
        }
        return resource(name + ".tok");
    }

    static byte[] file(File file) {
        if (file.length() > FILE_SIZE_MAX) throw tooLarge();
        try (InputStream input = new FileInputStream(file)) {
            return readAll(input);
        } catch (IOException error) {
            throw unreadable("the file", error);
        }
    }

    static byte[] stream(InputStream input) {
        try {
            return readAll(input);
        } catch (IOException error) {
            throw unreadable("the stream", error);
        }
    }

    /** Android has no readAllBytes before API level 33. A stream that knows its size is read without a copy. */
    static byte[] readAll(InputStream input) throws IOException {
        int expected = input.available();
        if (expected > FILE_SIZE_MAX) throw tooLarge();
        byte[] bytes = new byte[expected];
        for (int size = 0;;) {
            if (size == bytes.length) {
                int next = input.read();
                if (next < 0) return bytes;
                if (size == FILE_SIZE_MAX) throw tooLarge();
                bytes = Arrays.copyOf(bytes, Math.min(2 * size + 4096, FILE_SIZE_MAX));
                bytes[size++] = (byte) next;
            }
            int count = input.read(bytes, size, bytes.length - size);
            if (count < 0) return Arrays.copyOf(bytes, size);
            size += count;
        }
    }

    private static byte[] resource(String name) {
        try (InputStream input = Core.class.getResourceAsStream(MODELS + name)) {
            if (input == null) throw new FileNotFoundException("the app's build must keep " + MODELS + name);
            return readAll(input);
        } catch (IOException error) {
            throw unreadable("the bundled model", error);
        }
    }

    private static TokException unreadable(String what, IOException error) {
        return new TokException(
                TokException.Kind.BAD_FILE, "could not read " + what + ": " + error.getMessage(), error);
    }

    private static TokException tooLarge() {
        return new TokException(
                TokException.Kind.BAD_FILE, "the file is too large for a .tok: run dottok convert on it");
    }
}
