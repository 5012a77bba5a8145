import CDottok

/// Ids, and where they came from.
public struct Encoding: Hashable, Sendable {
    /// The ids, as ``Tokenizer/encode(_:pair:addSpecialTokens:splitSpecialTokens:maxLength:continuation:)`` gives them.
    public let ids: [Int]
    /// For each id, its part of its own text. A template's tokens have an empty range at the start of the first.
    public let offsets: [Range<String.Index>]
}

/// One end of a text.
public enum Side: UInt32, Sendable {
    case right = 1
    case left
}

extension Tokenizer {
    /// The ids of a text. For text that a user wrote, see ``encodeParts(_:)``.
    ///
    /// - Parameters:
    ///   - text: The text.
    ///   - pair: A second text, which the pair template joins to the first.
    ///   - addSpecialTokens: Adds the template's tokens, such as BOS.
    ///   - splitSpecialTokens: Treats special tokens in the text as plain text.
    ///   - maxLength: Cuts the text so that the ids, with the template's, are at most this many.
    ///   - continuation: Encodes as in the middle of a text: with no template, and no added space.
    public func encode(
        _ text: String, pair: String? = nil, addSpecialTokens: Bool = true, splitSpecialTokens: Bool = false,
        maxLength: Int? = nil, continuation: Bool = false
    ) throws -> [Int] {
        var flags = Flags.encoding(addSpecialTokens, splitSpecialTokens, continuation: continuation)
        let name = maxLength == nil ? DOTTOK_CALL_ENCODE : DOTTOK_CALL_ENCODE_TRUNCATED
        let words = try lengthWords(maxLength)
        guard let pair else { return try core.call(name, flags, text: text, words: words, read: \.ids) }
        flags = flags.with(DOTTOK_PAIRS, if: maxLength != nil)
        return try core.call(name, flags, texts: Texts([text, pair]), words: words, read: \.ids)
    }

    /// The ids of each text, with the options of `encode`.
    public func encodeBatch(
        _ texts: [String], addSpecialTokens: Bool = true, splitSpecialTokens: Bool = false, maxLength: Int? = nil,
        continuation: Bool = false
    ) throws -> [[Int]] {
        let flags = Flags.encoding(addSpecialTokens, splitSpecialTokens, continuation: continuation)
        let name = maxLength == nil ? DOTTOK_CALL_ENCODE_BATCH : DOTTOK_CALL_ENCODE_TRUNCATED
        return try core.call(name, flags, texts: Texts(texts), words: lengthWords(maxLength)) { reply in
            zip([0] + reply.words, reply.words).map { reply.data(of: UInt32.self, from: $0, to: $1).map(Int.init) }
        }
    }

    /// The ids of a text or a pair, each with its place in its own text.
    public func encodeWithOffsets(
        _ text: String, pair: String? = nil, addSpecialTokens: Bool = true, splitSpecialTokens: Bool = false
    ) throws -> Encoding {
        if let pair {
            // An index belongs to one string, and only model inputs tell which that is.
            let inputs = try modelInputs(
                [text], textPair: [pair], returnOffsetsMapping: true, addSpecialTokens: addSpecialTokens,
                splitSpecialTokens: splitSpecialTokens)
            return Encoding(ids: inputs.inputIds.map(Int.init), offsets: inputs.offsetMapping ?? [])
        }
        var finder = IndexFinder(text)
        return try core.call(DOTTOK_CALL_ENCODE_OFFSETS, .encoding(addSpecialTokens, splitSpecialTokens), text: text) {
            let tokens = $0.data(of: dottok_token.self)
            return Encoding(
                ids: tokens.map { Int($0.id) }, offsets: tokens.map { finder.range(Int($0.start), Int($0.end)) })
        }
    }

    /// The number of ids. Past `limit` it stops reading, and returns `limit + 1`.
    public func count(
        _ text: String, limit: Int? = nil, addSpecialTokens: Bool = true, splitSpecialTokens: Bool = false
    ) throws -> Int {
        let words = [try limit.map { try UInt32($0, named: "limit") } ?? .max]
        let flags = Flags.encoding(addSpecialTokens, splitSpecialTokens)
        return try core.call(DOTTOK_CALL_COUNT, flags, text: text, words: words, read: \.count)
    }

    /// As much of the text as encodes to at most `maxTokens` ids. `side` is where the rest is cut off.
    public func truncate(
        _ text: String, maxTokens: Int, side: Side = .right, addSpecialTokens: Bool = true,
        splitSpecialTokens: Bool = false
    ) throws -> String {
        let flags = Flags.encoding(addSpecialTokens, splitSpecialTokens).with(DOTTOK_KEEP_END, if: side == .left)
        let words = [try UInt32(maxTokens, named: "maxTokens")]
        let size = try core.call(DOTTOK_CALL_TRUNCATE, flags, text: text, words: words, read: \.count)
        return String(decoding: side == .left ? text.utf8.suffix(size) : text.utf8.prefix(size), as: UTF8.self)
    }

    /// Parts that cover the text in order, and each encode to at most `maxTokens` ids. They end at a paragraph, else
    /// at a sentence, else at a word. Neighbours share at most `overlap` tokens.
    public func chunks(
        _ text: String, maxTokens: Int, overlap: Int = 0, addSpecialTokens: Bool = true,
        splitSpecialTokens: Bool = false
    ) throws -> [Range<String.Index>] {
        let words = [try UInt32(maxTokens, named: "maxTokens"), try UInt32(overlap, named: "overlap")]
        let flags = Flags.encoding(addSpecialTokens, splitSpecialTokens)
        var finder = IndexFinder(text)
        return try core.call(DOTTOK_CALL_CHUNKS, flags, text: text, words: words) { reply in
            reply.data(of: dottok_span.self).map { finder.range(Int($0.start), Int($0.end)) }
        }
    }

    private func lengthWords(_ maxLength: Int?) throws -> [UInt32] {
        try maxLength.map { [try UInt32($0, named: "maxLength", least: 1)] } ?? []
    }
}
