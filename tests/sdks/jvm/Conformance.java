import dottok.*;
import java.lang.reflect.*;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.*;

/** Runs the conformance suite by reflection, as conformance_file.py describes. */
public final class Conformance {
    private static final Pattern JSON_TOKEN = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|[\\[\\]{}]|[\\w.+-]+");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(u....|.)");

    private Conformance() {}

    public static void main(String[] arguments) throws Exception {
        Map<Object, Tokenizer> opened = new HashMap<>();
        for (String line : Files.readAllLines(Path.of(arguments[0]))) {
            Deque<String> tokens =
                    new ArrayDeque<>(JSON_TOKEN.matcher(line).results().map(MatchResult::group).toList());
            Map<?, ?> step = (Map<?, ?>) parse(tokens);
            List<String> results = new ArrayList<>();
            run(opened.computeIfAbsent(step.get("model"), name -> Tokenizer.bundled((String) name)), step, results);
            System.out.println(results);
        }
    }

    private static void run(Object target, Map<?, ?> step, List<String> results) throws Exception {
        Object found;
        try {
            found = step.get("get") instanceof String name ? getter(target, name).invoke(target) : call(target, step);
        } catch (InvocationTargetException error) {
            if (!(error.getCause() instanceof TokException failure)) throw error;
            results.add(written(Map.of("$error", failure.getKind())));
            return;
        }
        results.add(written(step.containsKey("then") ? null : found));
        if (step.get("then") instanceof List<?> steps) {
            for (Object next : steps) run(found, (Map<?, ?>) next, results);
        }
    }

    /** Takes the shortest overload whose parameters, and whose options' methods, have the names. */
    private static Object call(Object target, Map<?, ?> step) throws Exception {
        Map<Object, Object> given = new HashMap<>((Map<?, ?>) step.get("arguments"));
        given.putAll((Map<?, ?>) step.get("options"));
        String name = step.get("call") + (given.remove("isSplitIntoWords") == null ? "" : "OfWords");
        for (Method method : named(target, name)) {
            Map<Object, Object> rest = new HashMap<>(given);
            List<Object> values = new ArrayList<>();
            for (Parameter parameter : method.getParameters()) {
                if (parameter.getType().getName().endsWith("Options")) {
                    values.add(parameter.getType().getConstructor().newInstance());
                    for (Object key : List.copyOf(rest.keySet())) {
                        if (set(values.get(values.size() - 1), key, rest.get(key))) rest.remove(key);
                    }
                } else if (rest.containsKey(parameter.getName())) {
                    values.add(as(parameter.getParameterizedType(), rest.remove(parameter.getName())));
                }
            }
            if (!rest.isEmpty() || values.size() < method.getParameterCount()) continue;
            Object found = method.invoke(target, values.toArray());
            return method.getReturnType() == void.class && !values.isEmpty() ? allowed(values.get(0)) : found;
        }
        throw new NoSuchMethodException(name + given.keySet());
    }

    private static boolean set(Object options, Object key, Object value) throws Exception {
        for (Method setter : named(options, key)) {
            try {
                setter.invoke(options, as(setter.getGenericParameterTypes()[0], value));
                return true;
            } catch (ClassCastException | IllegalArgumentException otherOverload) {
                continue;
            }
        }
        return false;
    }

    private static List<Method> named(Object target, Object name) {
        Stream<Method> methods = Stream.of(target.getClass().getMethods()).filter(m -> m.getName().equals(name));
        return methods.sorted(Comparator.comparing(Method::getParameterCount)).toList();
    }

    private static int[] allowed(Object buffer) {
        if (buffer instanceof float[] logits)
            return IntStream.range(0, logits.length).filter(id -> logits[id] == 0).toArray();
        if (!(buffer instanceof int[] words)) return null;
        return IntStream.range(0, 32 * words.length).filter(id -> (words[id / 32] >> id & 1) != 0).toArray();
    }

    @SuppressWarnings("unchecked")
    private static Object as(Type type, Object value) {
        if (type instanceof WildcardType wildcard) return as(wildcard.getUpperBounds()[0], value);
        if (value instanceof List<?> items) {
            if (type == int[].class) return items.stream().mapToInt(Integer.class ::cast).toArray();
            if (type == String[].class) return items.toArray(String[] ::new);
            Type inner = type instanceof ParameterizedType list ? list.getActualTypeArguments()[0] : Object.class;
            return items.stream().map(item -> as(inner, item)).toList();
        }
        if (value instanceof String text) {
            if (type == Part.class) return Part.text(text);
            if (type == String[].class) return new String[] {text};
            if (!(type instanceof Class<?> kind && kind.isEnum())) return text;
            return Stream.of(kind.getEnumConstants()).filter(one -> text.equalsIgnoreCase("" + one)).findAny().get();
        }
        if (!(value instanceof Map<?, ?> fields)) return value;
        Map.Entry<?, ?> first = fields.isEmpty() ? Map.entry("", "") : fields.entrySet().iterator().next();
        Object given = first.getValue();
        List<?> list = given instanceof List<?> items ? items : null;
        List<Integer> numbers = (List<Integer>) list;
        Map<String, Object> converted = new LinkedHashMap<>();
        return switch ((String) first.getKey()) {
            case "$repeat" -> ((String) list.get(0)).repeat(numbers.get(1));
            case "$trusted" -> type == Part.class ? Part.trusted((String) given) : new Trusted((String) given);
            case "$run" -> Part.run(numbers.get(0), numbers.get(1));
            case "$json" -> type == Message.class ? Message.fromJson((String) given) : new Json((String) given);
            case "$time" ->
                new GregorianCalendar(numbers.get(0), numbers.get(1) - 1, numbers.get(2), numbers.get(3),
                        numbers.get(4), numbers.get(5));
            case "$logits" -> new float[(int) given];
            case "$mask" -> new int[(int) given];
            default -> {
                fields.forEach((key, item) -> converted.put((String) key, as(Object.class, item)));
                yield type == Message.class ? Message.fromMap(converted) : converted;
            }
        };
    }

    /** A name such as isComplete is Java's too. */
    private static Method getter(Object target, String name) throws Exception {
        Method found = properties(target).get(name);
        return found != null ? found : target.getClass().getMethod(name);
    }

    private static Map<String, Method> properties(Object target) {
        Map<String, Method> getters = new HashMap<>();
        for (Method method : target.getClass().getDeclaredMethods()) {
            String name = method.getName().replaceFirst("^(get|is|has)(?=[A-Z])", "");
            if (name.equals(method.getName()) || !Modifier.isPublic(method.getModifiers())) continue;
            getters.put(Character.toLowerCase(name.charAt(0)) + name.substring(1), method);
        }
        return getters;
    }

    private static String written(Object value) throws Exception {
        if (value == null || value instanceof Number || value instanceof Boolean) return "" + value;
        if (value instanceof ChatObject object) return object.toJson();
        if (value instanceof Enum) return written(value.toString().toLowerCase(Locale.ROOT));
        if (value.getClass().isArray()) {
            long[] numbers = IntStream.range(0, Array.getLength(value)).mapToLong(at -> number(value, at)).toArray();
            long checksum = LongStream.of(numbers).reduce(0, (total, next) -> (31 * total + next) % 1_000_000_007);
            return numbers.length > 1000 ? written(Map.of("$checksum", checksum)) : Arrays.toString(numbers);
        }
        List<String> items = new ArrayList<>();
        if (value.getClass().getPackage() == Tokenizer.class.getPackage() && !value.getClass().isAnonymousClass()) {
            Map<String, Object> fields = new HashMap<>();
            for (var getter : properties(value).entrySet())
                fields.put(getter.getKey(), getter.getValue().invoke(value));
            return written(fields);
        } else if (value instanceof Map<?, ?> fields) {
            for (var field : fields.entrySet()) items.add(written(field.getKey()) + ":" + written(field.getValue()));
            return "{" + String.join(",", items) + "}";
        } else if (value instanceof List<?> list) {
            for (Object item : list) items.add(written(item));
            return items.toString();
        }
        value.toString().chars().forEach(unit -> items.add("\\u" + Integer.toHexString(0x10000 + unit).substring(1)));
        return '"' + String.join("", items) + '"';
    }

    private static long number(Object array, int index) {
        return array instanceof byte[] bytes ? bytes[index] & 255 : Array.getLong(array, index);
    }

    /** The SDK's own reader would not keep a lone surrogate. */
    private static Object parse(Deque<String> tokens) {
        String token = tokens.pop();
        if (token.equals("[") || token.equals("{")) {
            List<Object> items = new ArrayList<>();
            while (!"]}".contains(tokens.peek())) items.add(parse(tokens));
            Map<Object, Object> fields = new LinkedHashMap<>();
            if (tokens.pop().equals("]")) return items;
            for (int at = 0; at < items.size(); at += 2) fields.put(items.get(at), items.get(at + 1));
            return fields;
        }
        if (token.startsWith("\"")) {
            return ESCAPE.matcher(token.substring(1, token.length() - 1)).replaceAll(escape -> {
                String code = escape.group(1);
                char unit = code.length() > 1 ? (char) Integer.parseInt(code.substring(1), 16)
                                              : escape.group().translateEscapes().charAt(0);
                return java.util.regex.Matcher.quoteReplacement("" + unit);
            });
        }
        if (token.matches("true|false|null")) return token.equals("null") ? null : Boolean.valueOf(token);
        return token.matches("-?\\d{1,9}") ? (Object) Integer.valueOf(token) : new Json(token);
    }
}
