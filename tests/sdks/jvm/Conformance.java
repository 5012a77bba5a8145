import dottok.*;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs the conformance suite through the Java API. */
public final class Conformance {
    private Conformance() {}

    public static void main(String[] arguments) throws Exception {
        Case.runAll(arguments[0], Conformance::results);
    }

    private static Map<String, ?> results(Tokenizer tok, Case c) {
        EncodeOptions options = new EncodeOptions();
        c.ifFlag("addSpecialTokens", options::addSpecialTokens);
        c.ifFlag("splitSpecialTokens", options::splitSpecialTokens);
        c.ifFlag("continuation", options::continuation);
        c.ifNumber("maxLength", options::maxLength);
        return switch (c.getCall()) {
            case "properties" -> properties(tok);
            case "encode" -> {
                int[] ids = tok.encode(c.getText(), c.string("pair"), options);
                yield map("ids", ids, "checksum", Case.checksum(ids));
            }
            case "encodeBatch" -> {
                List<int[]> rows = tok.encodeBatch(c.strings("texts"), options);
                yield map("ids", rows, "lengths", rows.stream().map(row -> row.length).toList());
            }
            case "encodeWithOffsets" -> {
                Encoding encoding = tok.encodeWithOffsets(c.getText(), c.string("pair"), options);
                yield map("ids", encoding.getIds(), "offsets", encoding.getOffsets());
            }
            case "count" ->
                map("count",
                        c.has("limit") ? tok.count(c.getText(), c.number("limit"), options)
                                       : tok.count(c.getText(), options));
            case "truncate" -> {
                Side side = "left".equals(c.string("side")) ? Side.LEFT : Side.RIGHT;
                yield map("text", tok.truncate(c.getText(), c.number("maxTokens"), side, options));
            }
            case "chunks" -> {
                int overlap = c.has("overlap") ? c.number("overlap") : 0;
                yield map("spans", tok.chunks(c.getText(), c.number("maxTokens"), overlap, options));
            }
            case "modelInputs" -> modelInputs(tok, c);
            case "encodeParts" -> encodeParts(tok, c);
            case "expandMedia" -> {
                MediaOptions media = new MediaOptions();
                c.ifNumber("imageTokenId", media::imageTokenId);
                c.ifNumber("videoTokenId", media::videoTokenId);
                c.ifFlag("strict", media::strict);
                yield map("ids", tok.expandMedia(c.numbers("ids"), c.numbers("counts"), media));
            }
            case "decode" -> {
                DecodeOptions decoding = new DecodeOptions();
                c.ifFlag("skipSpecialTokens", decoding::skipSpecialTokens);
                c.ifFlag("skipUnknownIds", decoding::skipUnknownIds);
                yield map("text", tok.decode(c.numbers("ids"), decoding));
            }
            case "decodeStream" -> decodeStream(tok, c);
            case "tokenToId" -> map("id", tok.tokenToId(c.string("token")));
            case "idToToken" -> map("token", tok.idToToken(c.number("id")));
            case "tokenBytes" -> map("bytes", tok.tokenBytes(c.number("id")));
            case "allTokenBytes" -> {
                List<byte[]> every = tok.allTokenBytes();
                int size = every.stream().mapToInt(bytes -> bytes.length).sum();
                yield map("count", every.size(), "size", size, "checksum", Case.checksum(every));
            }
            case "applyChatTemplate" -> chat(tok, c);
            default -> throw new IllegalArgumentException(c.getCall());
        };
    }

    private static Map<String, Object> properties(Tokenizer tok) {
        return map("vocabSize", tok.getVocabSize(), "modelMaxLength", tok.getModelMaxLength(),            //
                "hasChatTemplate", tok.metadata().contains("\"chat_templates\""),                         //
                "specialTokenIds", tok.getSpecialTokenIds(), "controlTokenIds", tok.getControlTokenIds(), //
                "stopTokenIds", tok.getStopTokenIds(), "addedTokenIds", tok.getAddedTokenIds(),           //
                "bosToken", tok.getBosToken(), "bosTokenId", tok.getBosTokenId(),                         //
                "eosToken", tok.getEosToken(), "eosTokenId", tok.getEosTokenId(),                         //
                "padToken", tok.getPadToken(), "padTokenId", tok.getPadTokenId(),                         //
                "unkToken", tok.getUnkToken(), "unkTokenId", tok.getUnkTokenId(),                         //
                "clsToken", tok.getClsToken(), "clsTokenId", tok.getClsTokenId(),                         //
                "sepToken", tok.getSepToken(), "sepTokenId", tok.getSepTokenId(),                         //
                "maskToken", tok.getMaskToken(), "maskTokenId", tok.getMaskTokenId());
    }

    private static Map<String, Object> modelInputs(Tokenizer tok, Case c) {
        InputOptions options = new InputOptions();
        c.ifFlag("addSpecialTokens", options::addSpecialTokens);
        c.ifChoice("padding", Padding.class, options::padding);
        c.ifChoice("truncation", Truncation.class, options::truncation);
        c.ifChoice("paddingSide", Side.class, options::paddingSide);
        c.ifChoice("truncationSide", Side.class, options::truncationSide);
        c.ifNumber("maxLength", options::maxLength);
        c.ifNumber("stride", options::stride);
        c.ifNumber("padToMultipleOf", options::padToMultipleOf);
        c.ifNumber("padTokenId", options::padTokenId);
        c.ifFlag("returnOverflowingTokens", options::returnOverflowingTokens);
        c.ifFlag("returnTokenTypeIds", options::returnTokenTypeIds);
        c.ifFlag("returnOffsetsMapping", options::returnOffsetsMapping);
        c.ifFlag("returnWordIds", options::returnWordIds);
        c.ifFlag("returnSequenceIds", options::returnSequenceIds);
        c.ifFlag("returnSpecialTokensMask", options::returnSpecialTokensMask);
        ModelInputs found = c.has("wordCounts")
                ? tok.modelInputsOfWords(c.getWords(), options)
                : tok.modelInputs(c.strings("texts"), c.has("textPairs") ? c.strings("textPairs") : null, options);
        return map("dims", found.getShape(), "input_ids", found.getInputIds(),                         //
                "attention_mask", found.getAttentionMask(), "token_type_ids", found.getTokenTypeIds(), //
                "overflow_to_sample_mapping", found.getOverflowToSampleMapping(),                      //
                "offset_mapping", found.getOffsetMapping(), "word_ids", found.getWordIds(),            //
                "sequence_ids", found.getSequenceIds(), "special_tokens_mask", found.getSpecialTokensMask());
    }

    private static Map<String, Object> encodeParts(Tokenizer tok, Case c) {
        List<Part> parts = new ArrayList<>();
        for (String kind : c.strings("kinds")) {
            int at = parts.size();
            String text = c.strings("texts").get(at);
            Part run = Part.run(c.numbers("ids")[at], c.numbers("counts")[at]);
            parts.add(Map.of("run", run, "trusted", Part.trusted(text), "text", Part.text(text)).get(kind));
        }
        EncodedParts found = tok.encodeParts(parts);
        return map("ids", found.getIds(), "runSpans", found.getRunSpans());
    }

    private static Map<String, Object> decodeStream(Tokenizer tok, Case c) {
        StreamOptions options = new StreamOptions().promptIds(c.numbers("promptIds"));
        c.ifFlag("skipSpecialTokens", options::skipSpecialTokens);
        DecodeStream stream = tok.decodeStream(options.stop(c.strings("stop")).stopIds(c.numbers("stopIds")));
        StringBuilder text = new StringBuilder();
        for (int id : c.numbers("ids")) text.append(stream.step(id));
        return map("text", text + stream.flush(), "stopped", stream.isStopped());
    }

    private static Map<String, Object> chat(Tokenizer tok, Case c) {
        List<Message> messages = new ArrayList<>(c.strings("messages").stream().map(Message::fromJson).toList());
        for (String role : c.strings("roles")) {
            int at = messages.size();
            String content = c.strings("contents").get(at);
            boolean isTrusted = Arrays.stream(c.numbers("trusted")).anyMatch(index -> index == at);
            messages.add(new Message(role, isTrusted ? new Trusted(content) : content));
        }
        ChatOptions options = new ChatOptions().chatTemplate(c.string("chatTemplate"));
        c.ifFlag("addGenerationPrompt", options::addGenerationPrompt);
        c.ifFlag("continueFinalMessage", options::continueFinalMessage);
        if (c.has("tools")) options.tools(c.strings("tools").stream().map(Json::new).toList());
        if (c.has("variables")) options.variables(new Json(c.string("variables")));
        int[] now = c.numbers("now");
        if (c.has("now")) options.now(new GregorianCalendar(now[0], now[1] - 1, now[2], now[3], now[4], now[5]));
        if (c.wants("mask")) {
            MaskedIds found = tok.applyChatTemplateWithMask(messages, options);
            return map("ids", found.getIds(), "mask", found.getMask());
        }
        return map("ids", tok.applyChatTemplate(messages, options), "text", tok.renderChatTemplate(messages, options));
    }

    /** Map.of takes no null. */
    private static Map<String, Object> map(Object... entries) {
        Map<String, Object> map = new HashMap<>();
        for (int at = 0; at < entries.length; at += 2) map.put((String) entries[at], entries[at + 1]);
        return map;
    }
}
