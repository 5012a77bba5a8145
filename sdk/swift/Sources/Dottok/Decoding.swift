import CDottok

extension Tokenizer {
    /// The text of the ids. One that is not in the vocabulary is an error, unless `skipUnknownIds`.
    public func decode(_ ids: [Int], skipSpecialTokens: Bool = false, skipUnknownIds: Bool = false) throws -> String {
        try handle.call(DOTTOK_CALL_DECODE, .decoding(skipSpecialTokens, skipUnknownIds), ids: ids, read: \.text)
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
        guard !stop.contains("") else { throw TokError(.invalidArgument, "a stop string must not be empty") }
        let flags = Flags.decoding(skipSpecialTokens, skipUnknownIds)
        let state = try handle.call(DOTTOK_CALL_DECODE_STREAM, flags, ids: promptIds) { Array($0.words) }
        return DecodeStream(
            handle: handle, flags: flags, stop: Texts(stop), words: state + stopIds.map(UInt32.init(id:)))
    }
}

/// The text of an answer, as its ids arrive. It is a value: a copy goes its own way from there.
public struct DecodeStream: Sendable {
    fileprivate let handle: Handle
    fileprivate let flags: Flags
    fileprivate let stop: Texts
    fileprivate var words: [UInt32]

    /// Whether a stop string or a stop id has come. From then on the stream gives no text.
    public var stopped: Bool { words[Int(DOTTOK_STREAM_STOPPED)] != 0 }

    /// The whole characters that later ids cannot change; often none. If it throws, the stream is as it was.
    public mutating func step(_ id: Int) throws -> String { try feed([id], flags) }

    /// The text that was held back, once no more ids follow.
    public mutating func flush() throws -> String { try feed([], flags.with(DOTTOK_FLUSH)) }

    private mutating func feed(_ ids: [Int], _ flags: Flags) throws -> String {
        let text: String
        (text, words) = try handle.call(DOTTOK_CALL_DECODE_UNTIL, flags, texts: stop, ids: ids, words: words) {
            ($0.text, Array($0.words))
        }
        return text
    }
}
