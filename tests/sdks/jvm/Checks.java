import dottok.*;
import dottok.TokException.Kind;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.Function;
import java.util.stream.IntStream;

/** What the conformance suite can't say. The first argument names a check, which throws if it fails. */
public final class Checks {
    private static final List<Message> GREETING = List.of(Message.user("Hi"));
    private static final int CACHE_SIZE_MIN = 327_680;

    private Checks() {}

    public static void main(String[] arguments) throws Exception {
        List<String> rest = List.of(arguments).subList(1, arguments.length);
        switch (arguments[0]) {
            case "threads" -> threads();
            case "leaks" -> leaks(Files.readAllBytes(Path.of(rest.get(0))));
            case "memory" -> memory();
            case "opening" -> opening(Path.of(rest.get(0)));
            case "errors" -> errors();
            case "values" -> values();
            case "objects" -> objects();
            case "replies" -> replies();
            case "floats" -> floats(rest);
            case "unloadable" -> expectError(Kind.FEATURE_MISSING, rest.get(0), Tokenizer::bundled);
            default -> throw new IllegalArgumentException(arguments[0]);
        }
        System.out.println("done");
    }

    /** Eight threads get what one does, and a close in their midst is an error for each. */
    private static void threads() throws Exception {
        Tokenizer tok = Tokenizer.bundled("qwen3");
        List<String> texts =
                IntStream.range(0, 40).mapToObj(n -> ("Text " + n + ", Привет 😀 ").repeat(1 + n)).toList();
        Function<String, String> work = text -> {
            int[] chat = tok.applyChatTemplate(List.of(Message.user(text)));
            return Arrays.toString(chat) + tok.decode(tok.encode(text));
        };
        List<String> expected = texts.stream().map(work).toList();
        CountDownLatch warmed = new CountDownLatch(8);
        List<FutureTask<?>> tasks = new ArrayList<>();
        for (int thread = 0; thread < 8; thread++) {
            int first = 5 * thread;
            Runnable untilClosed = () -> {
                for (int round = 0;; round++) {
                    int index = (first + round) % texts.size();
                    expect(expected.get(index), work.apply(texts.get(index)));
                    if (round == 100) warmed.countDown();
                }
            };
            tasks.add(new FutureTask<>(() -> expectError(Kind.CLOSED, "closed", untilClosed), null));
            new Thread(tasks.get(thread)).start();
        }
        boolean wereWarmed = warmed.await(5, TimeUnit.MINUTES);
        tok.close();
        for (FutureTask<?> task : tasks) task.get();
        expect(true, wereWarmed);
    }

    private static void leaks(byte[] file) throws Exception {
        String text = "hello ".repeat(100);
        Runnable round = () -> {
            try (Tokenizer tok = Tokenizer.fromBytes(file, CACHE_SIZE_MIN)) {
                tok.decodeStream(new StreamOptions().promptIds(tok.encode(text)).stop("never")).flush();
            }
        };
        for (int count = 0; count < 500; count++) round.run();
        long mapped = bytesOf("VmSize");
        long resident = bytesOf("VmRSS");
        for (int count = 0; count < 10_000; count++) round.run();
        // A leak of 30 bytes a round would pass this.
        long growthMax = 256 << 10;
        expectBelow(growthMax, bytesOf("VmSize") - mapped);
        expectBelow(growthMax, bytesOf("VmRSS") - resident);

        // Those that an app forgets are freed at a later opening, once another thread has queued them.
        for (int count = 0; count < 200; count++) Tokenizer.fromBytes(file);
        for (int count = 0; count < 100 && bytesOf("VmSize") - mapped >= CACHE_SIZE_MIN; count++) {
            System.gc();
            Thread.sleep(20);
            round.run();
        }
        expectBelow(CACHE_SIZE_MIN, bytesOf("VmSize") - mapped);
    }

    private static void memory() throws Exception {
        try (Tokenizer tok = Tokenizer.bundled("gpt2")) {
            String limit = "--as=" + (bytesOf("VmSize") + (512 << 20));
            expect(0, new ProcessBuilder("prlimit", "--pid=" + ProcessHandle.current().pid(), limit).start().waitFor());
            expectError(Kind.OUT_OF_MEMORY, "memory", () -> tok.encodeParts(List.of(Part.run(1, 200_000_000))));
            expectError(Kind.OUT_OF_MEMORY, "memory", () -> Tokenizer.bundled("gpt2", 1 << 30));
            try {
                tok.encodeParts(List.of(Part.run(1, 30_000_000)));
                throw new AssertionError("Java's own heap should have been too small");
            } catch (OutOfMemoryError expected) {
                expect("[15496, 995]", Arrays.toString(tok.encode("Hello world")));
            }
        }
    }

    private static void opening(Path gpt2) throws Exception {
        byte[] bytes = Files.readAllBytes(gpt2);
        InputStream trickle = new ByteArrayInputStream(bytes) {
            @Override
            public int read(byte[] into, int offset, int length) {
                return super.read(into, offset, Math.min(length, 1000));
            }

            @Override
            public int available() {
                return 0;
            }
        };
        List<Tokenizer> opened = List.of(Tokenizer.bundled(), Tokenizer.fromFile(gpt2.toString()),
                Tokenizer.fromFile(gpt2.toFile(), 8 << 20), Tokenizer.fromBytes(bytes), Tokenizer.fromStream(trickle));
        expectError(Kind.BAD_FILE, "", () -> Tokenizer.fromBytes(Arrays.copyOf(bytes, 1000)));
        Arrays.fill(bytes, (byte) 0);
        for (Tokenizer tok : opened) expect("[15496, 995]", Arrays.toString(tok.encode("Hello world")));

        try (RandomAccessFile weights = new RandomAccessFile("weights.gguf", "rw")) {
            weights.setLength(5L << 30);
        }
        expectError(Kind.BAD_FILE, "dottok convert", () -> Tokenizer.fromFile("weights.gguf"));
        Files.delete(Path.of("weights.gguf"));
        expectError(Kind.BAD_FILE, "JSON", () -> Tokenizer.fromBytes("{\"model\": {}}".getBytes()));
        expectError(Kind.BAD_FILE, "", () -> Tokenizer.fromBytes(new byte[0]));
        expectError(Kind.BAD_FILE, "missing.tok", () -> Tokenizer.fromFile("missing.tok"));
        expectError(Kind.INVALID_ARGUMENT, "gpt2, llama3", () -> Tokenizer.bundled("../gpt2"));
        expectError(Kind.INVALID_ARGUMENT, "cache size", () -> Tokenizer.bundled("gpt2", -1));
    }

    private static void errors() {
        Tokenizer tok = Tokenizer.bundled("qwen3");
        expectError(Kind.UNKNOWN_ID, "index 1", () -> tok.decode(new int[] {1, -1}));
        expectError(Kind.INVALID_ARGUMENT, "maxTokens", () -> tok.truncate("a", -1));
        expectError(Kind.INVALID_ARGUMENT, "maxLength", () -> tok.count("a", new EncodeOptions().maxLength(1)));
        expectError(Kind.INVALID_ARGUMENT, "stop", () -> tok.decodeStream(new StreamOptions().stop("")));
        expectError(Kind.LIMIT, "", () -> tok.encodeBatch(Collections.nCopies(3000, "a".repeat(1 << 20))));
        expectError(Kind.INVALID_ARGUMENT, "JSON", () -> withTool(tok, new Json("{}, {}")));
        List<Object> cycle = new ArrayList<>();
        cycle.add(cycle);
        expectError(Kind.INVALID_ARGUMENT, "deep", () -> withTool(tok, cycle));
        expectError(Kind.CHAT_TEMPLATE, "", () -> withTool(tok, Map.of("image", new byte[4])));
        expect(2, tok.count("a b", Integer.MAX_VALUE));
        expect(null, tok.idToToken(-1));
        expect(List.of(), tok.encodeBatch(List.of()));
        expect(0, tok.modelInputs(List.of(), new InputOptions()).getRows());
        List<Runnable> withNull = new ArrayList<>();
        withNull.add(() -> tok.encode(null));
        withNull.add(() -> tok.decode(null));
        withNull.add(() -> tok.tokenToId(null));
        withNull.add(() -> tok.encodeBatch(Arrays.asList("a", null)));
        withNull.add(() -> Tokenizer.fromBytes(null));
        for (Runnable call : withNull) {
            try {
                call.run();
                throw new AssertionError("null was taken");
            } catch (NullPointerException expected) {
                continue;
            }
        }

        DecodeStream stream = tok.decodeStream();
        tok.close();
        tok.close();
        expectError(Kind.CLOSED, "closed", () -> tok.encode("a"));
        expectError(Kind.CLOSED, "closed", () -> stream.step(1));
        expectError(Kind.CLOSED, "closed", tok::getVocabSize);
    }

    /** Java's values give the prompt that their JSON does. */
    private static void values() {
        Tokenizer tok = Tokenizer.bundled("qwen3");
        Map<String, Object> tool = new LinkedHashMap<>();
        tool.put("z", Arrays.asList(1, true, 2.0, 0.1f, null, new StringBuilder("é\n"), 'c', BigInteger.TEN.pow(20)));
        tool.put("a", new Object[] {new long[] {-3}, Set.of(), new Json("{\"y\": 1e-7}")});
        String json = "{\"z\": [1, true, 2.0, 0.1, null, \"é\\n\", \"c\", 100000000000000000000], "
                + "\"a\": [[-3], [], {\"y\": 1e-07}]}";
        expect(withTool(tok, new Json(json)), withTool(tok, tool));
        expect(true, withTool(tok, tool).contains(json));

        String call = "[{\"function\": {\"name\": \"f\", \"arguments\": {}}}]";
        Message whole = Message.fromJson("{\"role\": \"assistant\", \"content\": \"\", \"tool_calls\": " + call + "}");
        Message built = Message.fromMap(Map.of("role", "assistant", "content", "")).with("tool_calls", new Json(call));
        expect(tok.renderChatTemplate(List.of(whole)), tok.renderChatTemplate(List.of(built)));

        // That calendar's year is 2568.
        Calendar thai = Calendar.getInstance(Locale.forLanguageTag("th-TH"));
        thai.setTime(new GregorianCalendar(2025, Calendar.MARCH, 4).getTime());
        Tokenizer llama = Tokenizer.bundled("llama3");
        ChatOptions plain = new ChatOptions().now(new GregorianCalendar(2025, Calendar.MARCH, 4));
        expect(llama.renderChatTemplate(GREETING, plain),
                llama.renderChatTemplate(GREETING, new ChatOptions().now(thai)));

        List<List<String>> words = List.of(List.of("a", "b"), List.of());
        InputOptions options = new InputOptions().padding(Padding.LONGEST).returnWordIds(true);
        ModelInputs inputs = Tokenizer.bundled("bert-uncased").modelInputsOfWords(words, words, options);
        expect("[-1, 0, 1, -1, 0, 1, -1, -1, -1, -1, -1, -1, -1, -1]", Arrays.toString(inputs.getWordIds()));
    }

    /** Messages, tools and calls can be shown, compared and saved. */
    private static void objects() {
        Tokenizer tok = Tokenizer.bundled("qwen3");
        Map<String, Object> query = new LinkedHashMap<>(Map.of("zone", new StringBuilder("\ufeffBern")));
        query.putAll(new TreeMap<>(Map.of("days", 2f, "hours", new long[] {6, 1L << 40}, "unit", TimeUnit.DAYS)));
        ToolCall call = new ToolCall("c1", "weather", query);
        Tool tool = new Tool("weather", "Sky", new Json("{\"z\": 1.0, \"a\": 123456789012345678901}"));
        Message asking = Message.assistant("").withReasoningContent("Hm").withToolCalls(List.of(call));
        List<Message> history = List.of(Message.user("Rain?"), asking, Message.toolResult(call, query));
        query.clear();
        String text = tok.renderChatTemplate(history, new ChatOptions().tools(List.of(tool)));
        expect(true, text.contains("Bern\", \"days\": 2.0, \"hours\": [6, 1099511627776], \"unit\": \"DAYS\"}"));
        expect(true, text.contains("{\"z\": 1.0, \"a\": 123456789012345678901}"));

        List<Message> saved = Message.listFromJson("\ufeff" + Message.listToJson(history) + "\r\n");
        expect(new HashSet<>(history), new HashSet<>(saved));
        expect(text, tok.renderChatTemplate(saved, new ChatOptions().tools(List.of(Tool.fromJson(tool.toJson())))));
        expect(List.of(ToolCall.fromJson(call.toJson())), saved.get(1).getToolCalls());
        expect("Rain? Hm c1", saved.get(0).getContent() + " " + asking.getReasoningContent() + " " + saved.get(2).getToolCallId());
        expect(call.getArgumentsJson(), saved.get(2).getContent());
        expect(call.getArguments(), new ToolCall(null, "f", call.getArgumentsJson()).getArguments());
        expect("weather Sky 1.0", tool.getName() + " " + tool.getDescription() + " " + tool.getParameters().get("z"));
        Message trusted = Message.user(new Trusted("a"));
        expect(false, trusted.equals(Message.user("a")));
        expect(Message.user("a"), Message.fromJson(trusted.toJson()));
        expect("Hi", Message.user(List.of(Map.of("type", "image"), Map.of("text", "Hi"))).getContent());
        expectError(Kind.INVALID_ARGUMENT, "JSON", () -> Message.fromJson("{"));
        expectError(Kind.INVALID_ARGUMENT, "object", () -> Message.fromJson("[]"));
        expectError(Kind.INVALID_ARGUMENT, "JSON", () -> Message.user(new byte[1]).toJson());
        expect("[97]", Arrays.toString(tok.allTokenBytes().get(64)));
    }

    /** The idioms, and what the suite can't say of replies and masks. */
    private static void replies() throws Exception {
        Tokenizer tok = Tokenizer.bundled("qwen3");
        int[] prompt = tok.prepareChat(GREETING).getIds();
        int[] ids = tok.encode("<think>Hm</think>\ufeff😀 é<|im_end|>");
        List<ReplyEvent> heard = new ArrayList<>();
        List<ReplyEvent> taken = new ArrayList<>();
        ReplyStream reply = tok.replyStream(prompt, new ReplyOptions().listener(heard::add));
        Iterator<Integer> source = IntStream.concat(IntStream.of(ids), IntStream.of(7)).iterator();
        reply.events(source).forEachRemaining(taken::add);
        expect(heard, taken);
        expect("Hm\ufeff😀 é", String.join("", taken.stream().map(ReplyEvent::getText).toList()));
        expect(List.of(7, FinishReason.STOP), List.of(source.next(), reply.getFinishReason()));
        expect(Arrays.toString(ids), Arrays.toString(reply.getIds()));
        expect(tok.parseResponse(ids, prompt), reply.getMessage());
        ReplyStream cut = tok.replyStream(prompt, new ReplyOptions().stop("ab"));
        expect("a", cut.events(List.of(-1, 64).iterator()).next().getText());
        expect(FinishReason.LENGTH, cut.getFinishReason());

        float[] logits = new float[tok.getVocabSize()];
        ReplyStream held = tok.replyStream(prompt, new ReplyOptions().jsonSchema("{\"type\": \"integer\"}"));
        held.extend(tok.encode("7"));
        held.maskLogits(logits);
        expect(List.of(0f, Float.NEGATIVE_INFINITY), List.of(logits[tok.encode("7")[0]], logits[64]));
        held.step(64);
        expectError(Kind.INVALID_ARGUMENT, "64", () -> held.maskLogits(logits));
        ReplyOptions unknown = new ReplyOptions().toolChoice(new Tool("f", null, Map.of()));
        expectError(Kind.INVALID_ARGUMENT, "no such tool", () -> tok.replyStream(prompt, unknown).maskLogits(logits));
        expectError(Kind.INVALID_ARGUMENT, "JSON", () -> tok.matcher(new MatcherOptions().jsonSchema("{")));
        expectError(Kind.LIMIT, "", () -> tok.prepareChat(GREETING, new ChatOptions().maxTokens(2)));
        reply.close();
        reply.close();
        expectError(Kind.CLOSED, "closed", () -> reply.maskLogits(logits));
        expectError(Kind.CLOSED, "closed", () -> reply.step(1));
        tok.close();
        expectError(Kind.CLOSED, "closed", held::getMessage);
        held.close();
    }

    private static void floats(List<String> bits) {
        List<Double> floats = bits.stream().map(text -> Double.longBitsToDouble(Long.parseLong(text))).toList();
        System.out.println(withTool(Tokenizer.bundled("qwen3"), Map.of("floats", floats)));
    }

    private static String withTool(Tokenizer tok, Object tool) {
        return tok.renderChatTemplate(GREETING, new ChatOptions().tools(List.of(tool)));
    }

    private static long bytesOf(String name) throws Exception {
        String status = Files.readString(Path.of("/proc/self/status"));
        return 1024 * Long.parseLong(status.split(name + ":\\s*")[1].split(" ")[0]);
    }

    private static void expect(Object wanted, Object found) {
        if (!Objects.equals(wanted, found)) throw new AssertionError("wanted " + wanted + ", but found " + found);
    }

    private static void expectBelow(long limit, long growth) {
        if (growth >= limit) throw new AssertionError("memory grew by " + growth + " bytes");
    }

    private static void expectError(Kind kind, String words, Runnable call) {
        try {
            call.run();
        } catch (TokException error) {
            if (error.getKind() == kind && error.getMessage().contains(words)) return;
            throw new AssertionError("wanted " + kind + " with \"" + words + "\", not " + error.getKind(), error);
        }
        throw new AssertionError("wanted " + kind);
    }
}
