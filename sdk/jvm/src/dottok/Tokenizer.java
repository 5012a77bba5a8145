package dottok;

import java.io.Closeable;
import java.io.File;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;
import org.jspecify.annotations.NullMarked;

/**
 * Turns text into a model's ids, and back.
 *
 * <pre>
 * try (Tokenizer tokenizer = Tokenizer.bundled()) {
 *     int[] ids = tokenizer.encode("Hi");
 * }
 * </pre>
 *
 * <p>Open one and keep it: any number of threads may share it. Offsets are indices of the String, and a lone surrogate
 * is read as U+FFFD. Failures are {@link TokException}s.
 */
@NullMarked
public final class Tokenizer implements Closeable {
    private static final EncodeOptions DEFAULTS = new EncodeOptions();

    private final Core core;

    private Tokenizer(byte[] file, int cacheSize) {
        core = new Core(Objects.requireNonNull(file, "file"), cacheSize);
    }

    /** The names of the package's models, in the order given to {@code dottok package}. */
    public static List<String> bundledNames() {
        return Sources.bundledNames();
    }

    /** Opens the package's first model. */
    public static Tokenizer bundled() {
        return bundled(bundledNames().get(0));
    }

    /** Opens one of {@link #bundledNames}. */
    public static Tokenizer bundled(String name) {
        return bundled(name, 0);
    }

    /** Opens one of {@link #bundledNames}, with a cache size as for {@link #fromBytes(byte[], int)}. */
    public static Tokenizer bundled(String name, int cacheSize) {
        return new Tokenizer(Sources.bundled(name), cacheSize);
    }

    /** Opens a {@code .tok}. */
    public static Tokenizer fromFile(String path) {
        return fromFile(new File(path));
    }

    /** Opens a {@code .tok}. */
    public static Tokenizer fromFile(File file) {
        return fromFile(file, 0);
    }

    /** Opens a {@code .tok}, with a cache size as for {@link #fromBytes(byte[], int)}. */
    public static Tokenizer fromFile(File file, int cacheSize) {
        return new Tokenizer(Sources.file(file), cacheSize);
    }

    /** Opens a {@code .tok}, such as an Android asset. The stream is read to its end, and left open. */
    public static Tokenizer fromStream(InputStream input) {
        return fromBytes(Sources.stream(input));
    }

    /** Opens a copy of a {@code .tok}'s bytes. */
    public static Tokenizer fromBytes(byte[] file) {
        return fromBytes(file, 0);
    }

    /**
     * Opens a copy of a {@code .tok}'s bytes. {@code cacheSize} is the bytes of working memory for each call that runs
     * at one time, or 0 for the default.
     */
    public static Tokenizer fromBytes(byte[] file, int cacheSize) {
        return new Tokenizer(file, cacheSize);
    }

    /** Frees the memory as soon as the calls under way end. Later calls fail. Closing again does nothing. */
    @Override
    public void close() {
        core.close();
    }

    /** The text's ids, with the special tokens that the model expects around them. */
    public int[] encode(String text) {
        return encode(text, null, DEFAULTS);
    }

    /** The text's ids. */
    public int[] encode(String text, EncodeOptions options) {
        return encode(text, null, options);
    }

    /** The ids of two texts as one input, such as a question and a passage. */
    public int[] encode(String text, @Nullable String pair) {
        return encode(text, pair, DEFAULTS);
    }

    /** The ids of a text, or of two as one input. */
    public int[] encode(String text, @Nullable String pair, EncodeOptions options) {
        return core.ints(options.request(Abi.CALL_ENCODE, pair != null).pair(text, pair));
    }

    /** Each text's ids. */
    public List<int[]> encodeBatch(List<String> texts) {
        return encodeBatch(texts, DEFAULTS);
    }

    /** Each text's ids. */
    public List<int[]> encodeBatch(List<String> texts, EncodeOptions options) {
        Request request = options.request(Abi.CALL_ENCODE_BATCH, false).texts(texts);
        int[] ids = core.ints(request);
        List<int[]> rows = new ArrayList<>(request.words.length);
        int start = 0;
        for (int end : request.words) {
            rows.add(Arrays.copyOfRange(ids, start, end));
            start = end;
        }
        return rows;
    }

    /** The ids, each with its place in the text. */
    public Encoding encodeWithOffsets(String text) {
        return encodeWithOffsets(text, null, DEFAULTS);
    }

    /** The ids, each with its place in the text. */
    public Encoding encodeWithOffsets(String text, EncodeOptions options) {
        return encodeWithOffsets(text, null, options);
    }

    /** The ids of two texts as one input, each with its place in its own text. */
    public Encoding encodeWithOffsets(String text, @Nullable String pair) {
        return encodeWithOffsets(text, pair, DEFAULTS);
    }

    /** The ids of a text, or of two as one input, each with its place in its own text. */
    public Encoding encodeWithOffsets(String text, @Nullable String pair, EncodeOptions options) {
        return new Encoding(core.ints(options.uncut(Abi.CALL_ENCODE_OFFSETS, 0).pair(text, pair)));
    }

    /** The number of ids that {@link #encode(String)} gives. */
    public int count(String text) {
        return count(text, DEFAULTS);
    }

    /** The number of ids. */
    public int count(String text, EncodeOptions options) {
        return core.number(options.uncut(Abi.CALL_COUNT, 0).text(text).words(Abi.NONE));
    }

    /** The number of ids, or {@code limit + 1} if there are more. It stops encoding there. */
    public int count(String text, int limit) {
        return count(text, limit, DEFAULTS);
    }

    /** The number of ids, or {@code limit + 1} if there are more. It stops encoding there. */
    public int count(String text, int limit, EncodeOptions options) {
        return core.number(options.uncut(Abi.CALL_COUNT, 0).text(text).words(TokException.atLeast(0, limit, "limit")));
    }

    /** The longest start of the text that encodes to at most {@code maxTokens} ids. */
    public String truncate(String text, int maxTokens) {
        return truncate(text, maxTokens, Side.RIGHT, DEFAULTS);
    }

    /** What is left of the text when its {@code side} is cut off, so that it has at most {@code maxTokens} ids. */
    public String truncate(String text, int maxTokens, Side side) {
        return truncate(text, maxTokens, side, DEFAULTS);
    }

    /** What is left of the text when its {@code side} is cut off, so that it has at most {@code maxTokens} ids. */
    public String truncate(String text, int maxTokens, Side side, EncodeOptions options) {
        boolean keepsEnd = side.equals(Side.LEFT);
        Request request = options.uncut(Abi.CALL_TRUNCATE, keepsEnd ? Abi.KEEP_END : 0).text(text);
        int length = core.number(request.words(TokException.atLeast(0, maxTokens, "maxTokens")));
        return keepsEnd ? text.substring(text.length() - length) : text.substring(0, length);
    }

    /** Cuts the text, at paragraphs, sentences or words, into spans of at most {@code maxTokens} ids. */
    public List<Span> chunks(String text, int maxTokens) {
        return chunks(text, maxTokens, 0, DEFAULTS);
    }

    /** As {@link #chunks(String, int)}, where neighbours share at most {@code overlap} tokens. */
    public List<Span> chunks(String text, int maxTokens, int overlap) {
        return chunks(text, maxTokens, overlap, DEFAULTS);
    }

    /** As {@link #chunks(String, int)}, where neighbours share at most {@code overlap} tokens. */
    public List<Span> chunks(String text, int maxTokens, int overlap, EncodeOptions options) {
        int[] budget = {TokException.atLeast(0, maxTokens, "maxTokens"), TokException.atLeast(0, overlap, "overlap")};
        return Span.listOf(core.ints(options.uncut(Abi.CALL_CHUNKS, 0).text(text).words(budget)), 0, 2);
    }

    /** One text as the tensors that a model takes. */
    public ModelInputs modelInputs(String text) {
        return modelInputs(text, new InputOptions());
    }

    /** One text as the tensors that a model takes. */
    public ModelInputs modelInputs(String text, InputOptions options) {
        return modelInputs(Collections.singletonList(text), null, options);
    }

    /** The texts as the tensors that a model takes. Rows of different lengths need {@link InputOptions#padding}. */
    public ModelInputs modelInputs(List<String> texts, InputOptions options) {
        return modelInputs(texts, null, options);
    }

    /** The texts, each with the one at its index in {@code textPair}, as the tensors that a model takes. */
    public ModelInputs modelInputs(List<String> texts, @Nullable List<String> textPair, InputOptions options) {
        return new ModelInputs(core, options.ofTexts(texts, textPair));
    }

    /** As {@link #modelInputs(List, InputOptions)}, for texts that are split into words. */
    public ModelInputs modelInputsOfWords(List<? extends List<String>> texts, InputOptions options) {
        return modelInputsOfWords(texts, null, options);
    }

    /** As {@link #modelInputs(List, List, InputOptions)}, for texts that are split into words. */
    public ModelInputs modelInputsOfWords(
            List<? extends List<String>> texts, @Nullable List<? extends List<String>> textPair, InputOptions options) {
        return new ModelInputs(core, options.ofWords(texts, textPair));
    }

    /** Encodes the parts as one text, adding no special tokens. No control token comes from untrusted text. */
    public EncodedParts encodeParts(List<Part> parts) {
        Request request = Part.request(parts);
        int[] ids = core.ints(request);
        return new EncodedParts(ids, Part.runSpans(request.words));
    }

    /** Repeats each image or video placeholder by the next of {@code counts}. */
    public int[] expandMedia(int[] ids, int[] counts) {
        return expandMedia(ids, counts, new MediaOptions());
    }

    /** Repeats each image or video placeholder by the next of {@code counts}. */
    public int[] expandMedia(int[] ids, int[] counts, MediaOptions options) {
        return core.ints(options.request(counts).ids(ids));
    }

    /** The prompt for an app's next turn. No message can forge a control token. */
    public PreparedChat prepareChat(List<Message> messages) {
        return prepareChat(messages, new ChatOptions());
    }

    /** The prompt for an app's next turn, within {@link ChatOptions#maxTokens}. */
    public PreparedChat prepareChat(List<Message> messages, ChatOptions options) {
        Request request = options.request(Abi.CALL_PREPARE_CHAT, messages);
        int[] ids = core.ints(request);
        return new PreparedChat(ids, request.words[0], request.words[1]);
    }

    /** What the model's chat template can show. With no template, it is nothing. */
    public ChatFeatures getChatFeatures() {
        return new ChatFeatures(core.text(new Request(Abi.CALL_CHAT_FEATURES)));
    }

    /** Reads the model's reply to a prompt as its ids come. */
    public ReplyStream replyStream(int[] promptIds) {
        return replyStream(promptIds, new ReplyOptions());
    }

    /** Reads the model's reply to a prompt as its ids come. */
    public ReplyStream replyStream(int[] promptIds, ReplyOptions options) {
        return new ReplyStream(core, promptIds, options);
    }

    /** The message that a whole reply's ids hold. {@code prefix} is the prompt that they answer. */
    public Message parseResponse(int[] ids, int[] prefix) {
        return parseResponse(ids, prefix, null);
    }

    /** The message that a whole reply's ids hold. The tools' schemas give the arguments their types. */
    public Message parseResponse(int[] ids, int[] prefix, @Nullable List<?> tools) {
        try (ReplyStream reply = replyStream(prefix, new ReplyOptions().tools(tools))) {
            reply.extend(ids);
            reply.finish();
            return reply.getMessage();
        }
    }

    /** Holds a model's output to a schema, a pattern or choices. */
    public Matcher matcher(MatcherOptions options) {
        return new Matcher(core, new Request(Abi.CALL_MATCHER_NEW).value(options.fields));
    }

    /** The ids of a conversation exactly as Transformers gives them. {@link #prepareChat} suits an app better. */
    public int[] applyChatTemplate(List<Message> messages) {
        return applyChatTemplate(messages, new ChatOptions());
    }

    /** The ids of a conversation exactly as Transformers gives them. {@link #prepareChat} suits an app better. */
    public int[] applyChatTemplate(List<Message> messages, ChatOptions options) {
        return core.ints(options.request(Abi.CALL_CHAT, messages));
    }

    /** The prompt as text, to look at. Encoding it would trust what the messages say. */
    public String renderChatTemplate(List<Message> messages) {
        return renderChatTemplate(messages, new ChatOptions());
    }

    /** The prompt as text, to look at. Encoding it would trust what the messages say. */
    public String renderChatTemplate(List<Message> messages, ChatOptions options) {
        return core.text(options.request(Abi.CALL_CHAT_TEXT, messages));
    }

    /** The ids of a conversation, and which of them are the assistant's. */
    public MaskedIds applyChatTemplateWithMask(List<Message> messages) {
        return applyChatTemplateWithMask(messages, new ChatOptions());
    }

    /** The ids of a conversation, and which of them are the assistant's. */
    public MaskedIds applyChatTemplateWithMask(List<Message> messages, ChatOptions options) {
        Request request = options.request(Abi.CALL_CHAT_MASK, messages);
        int[] ids = core.ints(request);
        return new MaskedIds(ids, request.words);
    }

    /** The text of the ids. */
    public String decode(int[] ids) {
        return decode(ids, new DecodeOptions());
    }

    /** The text of the ids. */
    public String decode(int[] ids, DecodeOptions options) {
        return core.text(new Request(Abi.CALL_DECODE, options.flags()).ids(ids));
    }

    /** Decodes ids as a model gives them, one at a time. */
    public DecodeStream decodeStream() {
        return decodeStream(new StreamOptions());
    }

    /** Decodes ids as a model gives them, one at a time. */
    public DecodeStream decodeStream(StreamOptions options) {
        return new DecodeStream(core, options);
    }

    /** The id of a token, named as in the source file; or null. */
    @Nullable
    public Integer tokenToId(String token) {
        return core.number(new Request(Abi.CALL_TOKEN_TO_ID).text(token));
    }

    /** The name of an id; or null. */
    @Nullable
    public String idToToken(int id) {
        return core.text(new Request(Abi.CALL_ID_TO_TOKEN).words(id));
    }

    /** The bytes that an id adds in the middle of a text. They need not be whole characters. */
    public byte[] tokenBytes(int id) {
        return core.bytes(new Request(Abi.CALL_TOKEN_BYTES).words(id, 1));
    }

    /** {@link #tokenBytes} of every id, as constrained decoding needs. A gap in the vocabulary has none. */
    public TokenBytes allTokenBytes() {
        Request request = new Request(Abi.CALL_TOKEN_BYTES).words(0, getVocabSize());
        return new TokenBytes(core.bytes(request), request.words);
    }

    /** The file's metadata, as a JSON object. */
    public String metadata() {
        return core.text(new Request(Abi.CALL_METADATA));
    }

    /** The highest id plus one. */
    public int getVocabSize() {
        return core.setting(Abi.VOCAB_SIZE);
    }

    /** The most ids that the model takes, if the file says. */
    @Nullable
    public Integer getModelMaxLength() {
        return core.setting(Abi.MODEL_MAX_LENGTH);
    }

    /** The ids that {@link DecodeOptions#skipSpecialTokens} skips, in ascending order. */
    public int[] getSpecialTokenIds() {
        return core.ints(new Request(Abi.CALL_TOKEN_IDS).words(Abi.IDS_SPECIAL));
    }

    /** The ids that untrusted text never gives, in ascending order. */
    public int[] getControlTokenIds() {
        return core.ints(new Request(Abi.CALL_TOKEN_IDS).words(Abi.IDS_CONTROL));
    }

    /** The ids that end a generation, in ascending order. */
    public int[] getStopTokenIds() {
        return core.ints(new Request(Abi.CALL_TOKEN_IDS).words(Abi.IDS_STOP));
    }

    /** The ids of the added tokens, in ascending order. */
    public int[] getAddedTokenIds() {
        return core.ints(new Request(Abi.CALL_TOKEN_IDS).words(Abi.IDS_ADDED));
    }

    /** The id that starts a text, if there is one. */
    @Nullable
    public Integer getBosTokenId() {
        return core.setting(Abi.BOS_ID);
    }

    /** The name of {@link #getBosTokenId}. */
    @Nullable
    public String getBosToken() {
        return nameOf(getBosTokenId());
    }

    /** The id that ends a text, if there is one. */
    @Nullable
    public Integer getEosTokenId() {
        return core.setting(Abi.EOS_ID);
    }

    /** The name of {@link #getEosTokenId}. */
    @Nullable
    public String getEosToken() {
        return nameOf(getEosTokenId());
    }

    /** The id that pads a row, if there is one. */
    @Nullable
    public Integer getPadTokenId() {
        return core.setting(Abi.PAD_ID);
    }

    /** The name of {@link #getPadTokenId}. */
    @Nullable
    public String getPadToken() {
        return nameOf(getPadTokenId());
    }

    /** The id that stands for what the vocabulary lacks, if there is one. */
    @Nullable
    public Integer getUnkTokenId() {
        return core.setting(Abi.UNK_ID);
    }

    /** The name of {@link #getUnkTokenId}. */
    @Nullable
    public String getUnkToken() {
        return nameOf(getUnkTokenId());
    }

    /** The id that stands for the whole input, if there is one. */
    @Nullable
    public Integer getClsTokenId() {
        return core.setting(Abi.CLS_ID);
    }

    /** The name of {@link #getClsTokenId}. */
    @Nullable
    public String getClsToken() {
        return nameOf(getClsTokenId());
    }

    /** The id that parts the texts of a pair, if there is one. */
    @Nullable
    public Integer getSepTokenId() {
        return core.setting(Abi.SEP_ID);
    }

    /** The name of {@link #getSepTokenId}. */
    @Nullable
    public String getSepToken() {
        return nameOf(getSepTokenId());
    }

    /** The id that hides a word, if there is one. */
    @Nullable
    public Integer getMaskTokenId() {
        return core.setting(Abi.MASK_ID);
    }

    /** The name of {@link #getMaskTokenId}. */
    @Nullable
    public String getMaskToken() {
        return nameOf(getMaskTokenId());
    }

    private String nameOf(Integer id) {
        return id == null ? null : idToToken(id);
    }
}
