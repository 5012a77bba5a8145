@file:JvmName("KotlinConformance")

import dottok.ChatOptions
import dottok.DecodeOptions
import dottok.EncodeOptions
import dottok.InputOptions
import dottok.Json
import dottok.MediaOptions
import dottok.Message
import dottok.Padding
import dottok.Part
import dottok.Side
import dottok.StreamOptions
import dottok.Tokenizer
import dottok.Truncation
import dottok.Trusted
import java.util.GregorianCalendar

fun main(arguments: Array<String>) = Case.runAll(arguments[0]) { tok, case -> case.results(tok) }

private fun Case.results(tok: Tokenizer): Map<String, Any?> {
    val options = EncodeOptions()
    ifFlag("addSpecialTokens", options::addSpecialTokens)
    ifFlag("splitSpecialTokens", options::splitSpecialTokens)
    ifFlag("continuation", options::continuation)
    ifNumber("maxLength", options::maxLength)
    return when (call) {
        "properties" -> tok.properties()
        "encode" -> tok.encode(text, string("pair"), options).let { mapOf("ids" to it, "checksum" to Case.checksum(it)) }
        "encodeBatch" -> tok.encodeBatch(strings("texts"), options).let { mapOf("ids" to it, "lengths" to it.map(IntArray::size)) }
        "encodeWithOffsets" -> tok.encodeWithOffsets(text, string("pair"), options).run { mapOf("ids" to ids, "offsets" to offsets) }
        "count" -> mapOf("count" to if (has("limit")) tok.count(text, number("limit"), options) else tok.count(text, options))
        "truncate" -> mapOf("text" to tok.truncate(text, number("maxTokens"), if (string("side") == "left") Side.LEFT else Side.RIGHT))
        "chunks" -> mapOf("spans" to tok.chunks(text, number("maxTokens"), numbers("overlap").firstOrNull() ?: 0))
        "modelInputs" -> modelInputs(tok)
        "encodeParts" -> encodeParts(tok)
        "expandMedia" -> expandMedia(tok)
        "decode" -> decode(tok)
        "decodeStream" -> decodeStream(tok)
        "tokenToId" -> mapOf("id" to tok.tokenToId(string("token")))
        "idToToken" -> mapOf("token" to tok.idToToken(number("id")))
        "tokenBytes" -> mapOf("bytes" to tok.tokenBytes(number("id")))
        "allTokenBytes" -> tok.allTokenBytes().run { mapOf("count" to size, "size" to sumOf { it.size }, "checksum" to Case.checksum(this)) }
        "applyChatTemplate" -> chat(tok)
        else -> error(call)
    }
}

private fun Tokenizer.properties() = mapOf(
    "vocabSize" to vocabSize, "modelMaxLength" to modelMaxLength, "hasChatTemplate" to ("\"chat_templates\"" in metadata()),
    "specialTokenIds" to specialTokenIds, "controlTokenIds" to controlTokenIds, "stopTokenIds" to stopTokenIds, "addedTokenIds" to addedTokenIds,
    "bosToken" to bosToken, "bosTokenId" to bosTokenId, "eosToken" to eosToken, "eosTokenId" to eosTokenId,
    "padToken" to padToken, "padTokenId" to padTokenId, "unkToken" to unkToken, "unkTokenId" to unkTokenId,
    "clsToken" to clsToken, "clsTokenId" to clsTokenId, "sepToken" to sepToken, "sepTokenId" to sepTokenId,
    "maskToken" to maskToken, "maskTokenId" to maskTokenId,
)

private fun Case.modelInputs(tok: Tokenizer): Map<String, Any?> {
    val options = InputOptions()
    ifFlag("addSpecialTokens", options::addSpecialTokens)
    ifChoice("padding", Padding::class.java, options::padding)
    ifChoice("truncation", Truncation::class.java, options::truncation)
    ifChoice("paddingSide", Side::class.java, options::paddingSide)
    ifChoice("truncationSide", Side::class.java, options::truncationSide)
    ifNumber("maxLength", options::maxLength)
    ifNumber("stride", options::stride)
    ifNumber("padToMultipleOf", options::padToMultipleOf)
    ifNumber("padTokenId", options::padTokenId)
    ifFlag("returnOverflowingTokens", options::returnOverflowingTokens)
    ifFlag("returnTokenTypeIds", options::returnTokenTypeIds)
    ifFlag("returnOffsetsMapping", options::returnOffsetsMapping)
    ifFlag("returnWordIds", options::returnWordIds)
    ifFlag("returnSequenceIds", options::returnSequenceIds)
    ifFlag("returnSpecialTokensMask", options::returnSpecialTokensMask)
    val pairs = strings("textPairs").takeIf { has("textPairs") }
    val found = if (has("wordCounts")) tok.modelInputsOfWords(words, options) else tok.modelInputs(strings("texts"), pairs, options)
    return found.tensors.mapValues { it.value.array() } +
        mapOf(
            "dims" to found.shape,
            "overflow_to_sample_mapping" to found.overflowToSampleMapping,
            "offset_mapping" to found.offsetMapping,
            "word_ids" to found.wordIds,
            "sequence_ids" to found.sequenceIds,
            "special_tokens_mask" to found.specialTokensMask,
        )
}

private fun Case.encodeParts(tok: Tokenizer): Map<String, Any?> {
    val parts =
        strings("kinds").mapIndexed { at, kind ->
            when (kind) {
                "run" -> Part.run(numbers("ids")[at], numbers("counts")[at])
                "trusted" -> Part.trusted(strings("texts")[at])
                else -> Part.text(strings("texts")[at])
            }
        }
    return tok.encodeParts(parts).run { mapOf("ids" to ids, "runSpans" to runSpans) }
}

private fun Case.expandMedia(tok: Tokenizer): Map<String, Any?> {
    val options = MediaOptions()
    ifNumber("imageTokenId", options::imageTokenId)
    ifNumber("videoTokenId", options::videoTokenId)
    ifFlag("strict", options::strict)
    return mapOf("ids" to tok.expandMedia(numbers("ids"), numbers("counts"), options))
}

private fun Case.decode(tok: Tokenizer): Map<String, Any?> {
    val options = DecodeOptions()
    ifFlag("skipSpecialTokens", options::skipSpecialTokens)
    ifFlag("skipUnknownIds", options::skipUnknownIds)
    return mapOf("text" to tok.decode(numbers("ids"), options))
}

private fun Case.decodeStream(tok: Tokenizer): Map<String, Any?> {
    val options = StreamOptions().promptIds(numbers("promptIds")).stop(strings("stop")).stopIds(numbers("stopIds"))
    ifFlag("skipSpecialTokens", options::skipSpecialTokens)
    val stream = tok.decodeStream(options)
    return mapOf("text" to numbers("ids").joinToString("", transform = stream::step) + stream.flush(), "stopped" to stream.isStopped)
}

private fun Case.chat(tok: Tokenizer): Map<String, Any?> {
    val contents = strings("contents").mapIndexed { at, text -> if (at in numbers("trusted")) Trusted(text) else text }
    val messages = strings("messages").map(Message::fromJson) + strings("roles").zip(contents, ::Message)
    val options = ChatOptions().chatTemplate(string("chatTemplate")).tools(strings("tools").map(::Json).ifEmpty { null })
    ifFlag("addGenerationPrompt", options::addGenerationPrompt)
    ifFlag("continueFinalMessage", options::continueFinalMessage)
    string("variables")?.let { options.variables(Json(it)) }
    if (has("now")) numbers("now").let { options.now(GregorianCalendar(it[0], it[1] - 1, it[2], it[3], it[4], it[5])) }
    if (wants("mask")) return tok.applyChatTemplateWithMask(messages, options).run { mapOf("ids" to ids, "mask" to mask) }
    return mapOf("ids" to tok.applyChatTemplate(messages, options), "text" to tok.renderChatTemplate(messages, options))
}
