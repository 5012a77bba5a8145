import dottok.Tokenizer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;

/** The JVM's worker. */
public final class Worker {
    private Worker() {}

    public static void main(String[] paths) throws IOException {
        byte[] file = Files.readAllBytes(Path.of(paths[0]));
        String[][] texts = new String[paths.length - 1][];
        for (int index = 0; index < texts.length; index++) {
            texts[index] = Files.readString(Path.of(paths[index + 1])).split("\0");
        }
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] task = line.split(" ");
            long start = System.nanoTime();
            long time;
            long idCount = 0;
            try (Tokenizer tok = Tokenizer.fromBytes(file)) {
                if (task[0].equals("encode")) {
                    start = System.nanoTime();
                    for (String document : texts[Integer.parseInt(task[1])]) idCount += tok.encode(document).length;
                }
                time = System.nanoTime() - start;
            }
            System.out.println(time + " " + idCount);
        }
    }
}
