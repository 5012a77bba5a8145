package dottok;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Locale;

/** Loads the library: the one in the jar, or else the one that the system finds, as on Android. */
final class NativeLibrary {
    private static final String NAME = "dottok_jni";

    private static boolean isLoaded;

    private NativeLibrary() {}

    static synchronized void load() {
        if (isLoaded) return;
        Throwable unpacking = null;
        try {
            isLoaded = loadFromJar();
        } catch (IOException | UnsatisfiedLinkError error) {
            unpacking = error;
        }
        try {
            if (!isLoaded) System.loadLibrary(NAME);
        } catch (UnsatisfiedLinkError error) {
            throw missing(unpacking, error);
        }
        isLoaded = true;
    }

    private static TokException missing(Throwable unpacking, Throwable searching) {
        if (unpacking != null) {
            String message = "the library could not be run from " + System.getProperty("java.io.tmpdir")
                    + ": set java.io.tmpdir to a folder that allows it, or unpack it into java.library.path";
            return new TokException(TokException.Kind.FEATURE_MISSING, message, unpacking);
        }
        String message = "this package has no library for " + platform()
                + ": make it with dottok package --to jvm (--to android for a device), and no --platforms";
        return new TokException(TokException.Kind.FEATURE_MISSING, message, searching);
    }

    private static boolean loadFromJar() throws IOException {
        String name = System.mapLibraryName(NAME);
        byte[] library;
        try (InputStream packed = Core.class.getResourceAsStream("/dottok/native/" + platform() + "/" + name)) {
            if (packed == null) return false;
            library = Sources.readAll(packed);
        }
        File copy = File.createTempFile("dottok", name);
        try {
            try (OutputStream output = new FileOutputStream(copy)) {
                output.write(library);
            }
            System.load(copy.getAbsolutePath());
        } finally {
            if (!copy.delete()) copy.deleteOnExit();
        }
        return true;
    }

    /** As --platforms names it. */
    private static String platform() {
        String system = System.getProperty("os.name", "").toLowerCase(Locale.ROOT);
        if (system.startsWith("mac")) system = "macos";
        if (system.startsWith("windows")) system = "windows";
        if ("Dalvik".equals(System.getProperty("java.vm.name"))) system = "android";
        String cpu = System.getProperty("os.arch", "");
        if (cpu.equals("amd64") || cpu.equals("x86_64")) cpu = "x86-64";
        if (cpu.equals("aarch64")) cpu = "arm64";
        return system + "-" + cpu;
    }
}
