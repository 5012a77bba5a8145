import Dottok
import Foundation

typealias Results = [String: Any?]

func runConformance(path: String) throws {
    let tokenizers = try Dictionary(
        uniqueKeysWithValues: Tokenizer.bundledNames.map { ($0, try Tokenizer.bundled($0)) })
    var passed = 0
    for (index, line) in try String(contentsOfFile: path, encoding: .ascii).split(separator: "\n").enumerated()
    where !line.hasPrefix("#") {
        let test = Case(line)
        var found: Results
        do {
            found = try results(of: test, tokenizers[test.model]!)
        } catch let error as TokError {
            found = ["error": "\(error.kind)", "message": error.message]
        }
        let faults = test.fields.filter { $0.key.hasPrefix("want.") }.compactMap { key, wanted in
            let got = spelled(found[String(key.dropFirst(5))] ?? nil)
            return got == wanted ? nil : "\(key)=\(wanted.prefix(300)), but got \(got.prefix(300))"
        }
        if faults.isEmpty { passed += 1 } else { print("line \(index + 1):", faults, spelled(found["message"] ?? nil)) }
    }
    print("\(passed) cases passed")
}

private func results(of c: Case, _ tok: Tokenizer) throws -> Results {
    let (add, split) = (c.flag("addSpecialTokens") ?? true, c.flag("splitSpecialTokens") ?? false)
    let (skipSpecial, skipUnknown) = (c.flag("skipSpecialTokens") ?? false, c.flag("skipUnknownIds") ?? false)
    switch c.call {
    case "properties":
        return try properties(tok)
    case "encode":
        let ids = try tok.encode(
            c.text, pair: c.string("pair"), addSpecialTokens: add, splitSpecialTokens: split,
            maxLength: c.int("maxLength"), continuation: c.flag("continuation") ?? false)
        return ["ids": ids, "checksum": checksum(ids)]
    case "encodeBatch":
        let rows = try tok.encodeBatch(c.strings("texts")!, maxLength: c.int("maxLength"))
        return ["ids": rows, "lengths": rows.map(\.count)]
    case "encodeWithOffsets":
        let (text, pair) = (c.text, c.string("pair"))
        let found = try tok.encodeWithOffsets(text, pair: pair)
        let sequences = try pair.map {
            try tok.modelInputs([text], textPair: [$0], returnSequenceIds: true).sequenceIds!
        }
        let offsets = found.offsets.enumerated().map { utf16($1, in: sequences?[$0] == 1 ? pair! : text) }
        return ["ids": found.ids, "offsets": offsets]
    case "count":
        return ["count": try tok.count(c.text, limit: c.int("limit"), addSpecialTokens: add)]
    case "truncate":
        return ["text": try tok.truncate(c.text, maxTokens: c.int("maxTokens")!, side: c.side("side") ?? .right)]
    case "chunks":
        let text = c.text
        let chunks = try tok.chunks(text, maxTokens: c.int("maxTokens")!, overlap: c.int("overlap") ?? 0)
        return ["spans": chunks.map { utf16($0, in: text) }]
    case "modelInputs":
        var words = c.strings("texts")![...]
        let rows = c.ints("wordCounts")?.map { count in (0..<count).map { _ in words.removeFirst() } }
        guard let rows else { return try modelInputs(c, tok, c.strings("texts")!, c.strings("textPairs")) }
        return try modelInputs(c, tok, rows, nil)
    case "encodeParts":
        let (texts, ids, counts) = (c.strings("texts")!, c.ints("ids")!, c.ints("counts")!)
        let parts = c.strings("kinds")!.enumerated().map { index, kind -> Part in
            if kind == "run" { return .run(id: ids[index], count: counts[index]) }
            return kind == "trusted" ? .trusted(texts[index]) : .text(texts[index])
        }
        let found = try tok.encodeParts(parts)
        return ["ids": found.ids, "runSpans": found.runSpans.map { [$0.lowerBound, $0.upperBound] }]
    case "expandMedia":
        let ids = try tok.expandMedia(
            c.ints("ids")!, counts: c.ints("counts")!, imageTokenId: c.int("imageTokenId"),
            videoTokenId: c.int("videoTokenId"), strict: c.flag("strict")!)
        return ["ids": ids]
    case "decode":
        return ["text": try tok.decode(c.ints("ids")!, skipSpecialTokens: skipSpecial, skipUnknownIds: skipUnknown)]
    case "decodeStream":
        var stream = try tok.decodeStream(
            promptIds: c.ints("promptIds") ?? [], stop: c.strings("stop") ?? [], stopIds: c.ints("stopIds") ?? [],
            skipSpecialTokens: skipSpecial)
        let pieces = try c.ints("ids")!.map { try stream.step($0) }
        return ["text": try pieces.joined() + stream.flush(), "stopped": stream.stopped]
    case "tokenToId":
        return ["id": try tok.tokenToId(c.string("token")!)]
    case "idToToken":
        return ["token": try tok.idToToken(c.int("id")!)]
    case "tokenBytes":
        return ["bytes": try tok.tokenBytes(c.int("id")!)]
    case "allTokenBytes":
        let every = try tok.allTokenBytes()
        return ["count": every.count, "size": every.reduce(0) { $0 + $1.count }, "checksum": checksum(every.joined())]
    case "applyChatTemplate":
        return try chat(c, tok)
    default:
        fatalError("no call named \(c.call)")
    }
}

private func properties(_ tok: Tokenizer) throws -> Results {
    var found: Results = ["vocabSize": tok.vocabSize, "modelMaxLength": tok.modelMaxLength]
    found["hasChatTemplate"] = try tok.metadata().contains("\"chat_templates\"")
    let roles: [(String, Int?, String?)] = try [
        ("bos", tok.bosTokenId, tok.bosToken), ("eos", tok.eosTokenId, tok.eosToken),
        ("pad", tok.padTokenId, tok.padToken), ("unk", tok.unkTokenId, tok.unkToken),
        ("cls", tok.clsTokenId, tok.clsToken), ("sep", tok.sepTokenId, tok.sepToken),
        ("mask", tok.maskTokenId, tok.maskToken),
    ]
    for (role, id, name) in roles { (found["\(role)TokenId"], found["\(role)Token"]) = (id, name) }
    (found["specialTokenIds"], found["controlTokenIds"]) = try (tok.specialTokenIds, tok.controlTokenIds)
    (found["stopTokenIds"], found["addedTokenIds"]) = try (tok.stopTokenIds, tok.addedTokenIds)
    return found
}

private func modelInputs<Text: TextOrWords>(_ c: Case, _ tok: Tokenizer, _ texts: [Text], _ pairs: [Text]?) throws
    -> Results
{
    let paddings: [String?: Padding] = ["longest": .longest, "max_length": .maxLength]
    let truncations: [String?: Truncation] = ["longest_first": .longestFirst, "only_second": .onlySecond]
    let withOffsets = c.flag("returnOffsetsMapping") ?? false
    func inputs(sequenceIds: Bool) throws -> ModelInputs {
        try tok.modelInputs(
            texts, textPair: pairs, padding: paddings[c.string("padding")],
            truncation: truncations[c.string("truncation")],
            maxLength: c.int("maxLength"), stride: c.int("stride") ?? 0, paddingSide: c.side("paddingSide"),
            truncationSide: c.side("truncationSide"), padToMultipleOf: c.int("padToMultipleOf"),
            padTokenId: c.int("padTokenId"), returnOverflowingTokens: c.flag("returnOverflowingTokens") ?? false,
            returnTokenTypeIds: c.flag("returnTokenTypeIds"), returnOffsetsMapping: withOffsets,
            returnWordIds: c.flag("returnWordIds") ?? false, returnSequenceIds: sequenceIds,
            returnSpecialTokensMask: c.flag("returnSpecialTokensMask") ?? false,
            addSpecialTokens: c.flag("addSpecialTokens") ?? true)
    }
    let made = try inputs(sequenceIds: c.flag("returnSequenceIds") ?? false)
    var found: Results = made.tensors.mapValues(\.values)
    (found["dims"], found["overflow_to_sample_mapping"]) = (made.shape, made.overflowToSampleMapping)
    (found["word_ids"], found["sequence_ids"]) = (made.wordIds, made.sequenceIds)
    found["special_tokens_mask"] = made.specialTokensMask
    if let offsets = made.offsetMapping, let sequences = try inputs(sequenceIds: true).sequenceIds {
        found["offset_mapping"] = offsets.indices.map { cell in
            let sample = Int(made.overflowToSampleMapping![cell / made.width])
            return utf16(offsets[cell], in: (sequences[cell] == 1 ? pairs! : texts)[sample] as! String)
        }
    }
    return found
}

private func chat(_ c: Case, _ tok: Tokenizer) throws -> Results {
    var messages = (c.strings("messages") ?? []).map { Message(.json($0)) }
    for (index, (role, content)) in zip(c.strings("roles") ?? [], c.strings("contents") ?? []).enumerated() {
        let isTrusted = c.ints("trusted")?.contains(index) == true
        messages.append(
            isTrusted ? Message(role: role, content: .trusted(content)) : Message(role: role, content: content))
    }
    if c.fields["want.mask"] != nil {
        let found = try tok.applyChatTemplateWithMask(messages)
        return ["ids": found.ids, "mask": found.mask.map { $0 ? 1 : 0 }]
    }
    let (tools, variables) = (c.strings("tools")?.map(ChatValue.json), ChatValue.json(c.string("variables") ?? "{}"))
    let (adds, continues) = (c.flag("addGenerationPrompt") ?? false, c.flag("continueFinalMessage") ?? false)
    let time = c.ints("now").map {
        DateComponents(year: $0[0], month: $0[1], day: $0[2], hour: $0[3], minute: $0[4], second: $0[5])
    }
    let now = time.flatMap(Calendar(identifier: .gregorian).date) ?? Date()
    let ids = try tok.applyChatTemplate(
        messages, tools: tools, addGenerationPrompt: adds, continueFinalMessage: continues, variables: variables,
        chatTemplate: c.string("chatTemplate"), now: now)
    let text = try tok.renderChatTemplate(
        messages, tools: tools, addGenerationPrompt: adds, continueFinalMessage: continues, variables: variables,
        chatTemplate: c.string("chatTemplate"), now: now)
    return ["ids": ids, "text": text]
}
