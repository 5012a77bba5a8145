import dottok.Span;
import dottok.TokException;
import dottok.Tokenizer;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One line of the conformance suite, for the runners in Java and Kotlin. */
public final class Case {
    private static final Pattern ESCAPE = Pattern.compile("%(....)");

    private final String[] fields;
    private final Map<String, String> arguments = new HashMap<>();
    private final Map<String, String> wanted = new TreeMap<>();

    private Case(String line) {
        fields = line.split("\t");
        for (String field : Arrays.copyOfRange(fields, 2, fields.length)) {
            String[] parts = field.split("=", 2);
            (field.startsWith("want.") ? wanted : arguments).put(parts[0].replace("want.", ""), parts[1]);
        }
    }

    /** Prints each failure, and how many cases passed. */
    public static void runAll(String path, BiFunction<Tokenizer, Case, Map<String, ?>> runner) throws IOException {
        Map<String, Tokenizer> opened = new HashMap<>();
        List<String> lines = Files.readAllLines(Path.of(path));
        int passed = 0;
        for (int index = 0; index < lines.size(); index++) {
            if (lines.get(index).startsWith("#")) continue;
            Case next = new Case(lines.get(index));
            Map<String, String> found = new TreeMap<>();
            try {
                Map<String, ?> results = runner.apply(opened.computeIfAbsent(next.fields[0], Tokenizer::bundled), next);
                for (String key : next.wanted.keySet()) found.put(key, spelled(results.get(key)));
            } catch (TokException error) {
                String kind = error.getKind().name().toLowerCase(Locale.ROOT);
                kind = Pattern.compile("_(.)").matcher(kind).replaceAll(
                        match -> match.group(1).toUpperCase(Locale.ROOT));
                found.put("error", next.wants("error") ? spelled(kind) : error.getMessage());
            }
            if (found.equals(next.wanted)) {
                passed++;
            } else {
                System.out.printf("line %d, %s: %.300s%n", index + 1, next.getCall(), found);
            }
        }
        System.out.println(passed + " cases passed");
    }

    public String getCall() {
        return fields[1];
    }

    public boolean wants(String key) {
        return wanted.containsKey(key);
    }

    public boolean has(String key) {
        return arguments.containsKey(key);
    }

    public List<String> strings(String key) {
        List<String> strings = new ArrayList<>();
        for (String item : items(key)) {
            Matcher escapes = ESCAPE.matcher(item.substring(1, item.length() - 1));
            strings.add(escapes.replaceAll(
                    match -> Matcher.quoteReplacement(String.valueOf((char) Integer.parseInt(match.group(1), 16)))));
        }
        return strings;
    }

    /** Null if it is left out. */
    public String string(String key) {
        return has(key) ? strings(key).get(0) : null;
    }

    public String getText() {
        return string("text").repeat(has("repeat") ? number("repeat") : 1);
    }

    public int[] numbers(String key) {
        return items(key).stream().mapToInt(Integer::parseInt).toArray();
    }

    public int number(String key) {
        return numbers(key)[0];
    }

    /** The texts as so many words in each row. */
    public List<List<String>> getWords() {
        List<List<String>> rows = new ArrayList<>();
        int start = 0;
        for (int count : numbers("wordCounts")) {
            rows.add(strings("texts").subList(start, start + count));
            start += count;
        }
        return rows;
    }

    public void ifNumber(String key, IntConsumer setter) {
        if (has(key)) setter.accept(number(key));
    }

    public void ifFlag(String key, Consumer<Boolean> setter) {
        if (has(key)) setter.accept(arguments.get(key).equals("true"));
    }

    public <T extends Enum<T>> void ifChoice(String key, Class<T> type, Consumer<T> setter) {
        if (has(key)) setter.accept(Enum.valueOf(type, string(key).toUpperCase(Locale.ROOT)));
    }

    /** Of the numbers in arrays or lists, however nested. */
    public static long checksum(Object numbers) {
        long total = 0;
        for (Object number : flat(numbers, new ArrayList<>())) total = (31 * total + (Integer) number) % 1_000_000_007;
        return total;
    }

    private List<String> items(String key) {
        String value = arguments.getOrDefault(key, "");
        return value.isEmpty() ? List.of() : List.of(value.split(","));
    }

    private static List<Object> flat(Object value, List<Object> items) {
        if (value instanceof Span span) {
            items.addAll(List.of(span.getStart(), span.getEnd()));
        } else if (value instanceof List<?> list) {
            list.forEach(item -> flat(item, items));
        } else if (value != null && value.getClass().isArray()) {
            for (int index = 0; index < Array.getLength(value); index++) flat(Array.get(value, index), items);
        } else {
            items.add(value instanceof Byte signed ? Integer.valueOf(signed & 0xFF) : value);
        }
        return items;
    }

    private static String spelled(Object value) {
        if (!(value instanceof String text)) {
            return flat(value, new ArrayList<>())
                    .stream()
                    .map(item -> item == null ? "none" : item.toString())
                    .collect(Collectors.joining(","));
        }
        StringBuilder quoted = new StringBuilder("'");
        for (char unit : text.toCharArray()) {
            boolean isPlain = unit >= ' ' && unit < 127 && "%,'".indexOf(unit) < 0;
            quoted.append(isPlain ? String.valueOf(unit) : String.format("%%%04X", (int) unit));
        }
        return quoted + "'";
    }
}
