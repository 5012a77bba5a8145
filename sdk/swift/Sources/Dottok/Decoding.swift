import CDottok

extension Tokenizer {
    /// The text of the ids. One that is not in the vocabulary is an error, unless `skipUnknownIds`.
    public func decode(_ ids: [Int], skipSpecialTokens: Bool = false, skipUnknownIds: Bool = false) throws -> String {
        try core.call(DOTTOK_CALL_DECODE, .decoding(skipSpecialTokens, skipUnknownIds), ids: ids, read: \.text)
    }

    /// Decodes a model's answer one id at a time.
    ///
    /// - Parameters:
    ///   - promptIds: The ids whose text the answer continues.
    ///   - stop: Strings that end the answer. No part of one is ever given.
    ///   - stopIds: Ids that end the answer, such as ``stopTokenIds``.
    ///   - skipSpecialTokens: Leaves out special tokens.
    ///   - skipUnknownIds: Passes over ids that are not in the vocabulary.
    public func decodeStream(
        promptIds: [Int] = [], stop: [String] = [], stopIds: [Int] = [], skipSpecialTokens: Bool = false,
        skipUnknownIds: Bool = false
    ) throws -> DecodeStream {
        let flags = Flags.decoding(skipSpecialTokens, skipUnknownIds)
        let words = stopIds.map(UInt32.init(id:))
        return try core.call(DOTTOK_CALL_START_STREAM, flags, texts: Texts(stop), ids: promptIds, words: words) {
            DecodeStream(core: core, state: Array($0.data(of: UInt32.self)))
        }
    }
}

/// The text of an answer, as its ids arrive. It is a value: a copy goes its own way from there.
public struct DecodeStream: Sendable {
    fileprivate let core: Core
    fileprivate var state: [UInt32]

    /// Whether a stop string or a stop id has come. From then on the stream gives no text.
    public fileprivate(set) var stopped = false

    /// The whole characters that later ids cannot change; often none. If it throws, the stream is as it was.
    public mutating func step(_ id: Int) throws -> String { try feed([id], []) }

    /// ``step(_:)`` for several ids.
    public mutating func extend(_ ids: [Int]) throws -> String { try feed(ids, []) }

    /// The text that was held back, once no more ids follow.
    public mutating func flush() throws -> String { try feed([], Flags().with(DOTTOK_FLUSH)) }

    private mutating func feed(_ ids: [Int], _ flags: Flags) throws -> String {
        let text: String
        (text, stopped) = try state.withUnsafeMutableBytes { [core] state in
            try core.call(DOTTOK_CALL_DECODE_STREAM, flags, ids: ids, buffer: state) { ($0.text, $0.words[0] != 0) }
        }
        return text
    }
}
