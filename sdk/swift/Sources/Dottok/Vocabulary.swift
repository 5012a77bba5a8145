import CDottok

/// The bytes of every id, in one array. As a collection, it has each id's.
public struct TokenBytes: RandomAccessCollection, Hashable, Sendable {
    /// All ids' bytes, end to end.
    public let bytes: [UInt8]
    /// Where each id's start, and then where the last one's end.
    public let starts: [UInt32]

    public var startIndex: Int { 0 }
    public var endIndex: Int { starts.count - 1 }
    public subscript(id: Int) -> [UInt8] { Array(bytes[Int(starts[id])..<Int(starts[id + 1])]) }
}

extension Tokenizer {
    /// The name of ``bosTokenId``.
    public var bosToken: String? { get throws { try bosTokenId.flatMap(idToToken) } }
    /// The name of ``eosTokenId``.
    public var eosToken: String? { get throws { try eosTokenId.flatMap(idToToken) } }
    /// The name of ``padTokenId``.
    public var padToken: String? { get throws { try padTokenId.flatMap(idToToken) } }
    /// The name of ``unkTokenId``.
    public var unkToken: String? { get throws { try unkTokenId.flatMap(idToToken) } }
    /// The name of ``clsTokenId``.
    public var clsToken: String? { get throws { try clsTokenId.flatMap(idToToken) } }
    /// The name of ``sepTokenId``.
    public var sepToken: String? { get throws { try sepTokenId.flatMap(idToToken) } }
    /// The name of ``maskTokenId``.
    public var maskToken: String? { get throws { try maskTokenId.flatMap(idToToken) } }

    /// The sorted ids that decoding can skip.
    public var specialTokenIds: [Int] { get throws { try ids(of: DOTTOK_IDS_SPECIAL) } }
    /// The sorted ids that untrusted text never gives.
    public var controlTokenIds: [Int] { get throws { try ids(of: DOTTOK_IDS_CONTROL) } }
    /// The sorted ids with which the model ends its answer.
    public var stopTokenIds: [Int] { get throws { try ids(of: DOTTOK_IDS_STOP) } }
    /// The sorted ids of the tokens that were added to the model's own vocabulary.
    public var addedTokenIds: [Int] { get throws { try ids(of: DOTTOK_IDS_ADDED) } }

    /// The id of a token, named as in the source file.
    public func tokenToId(_ token: String) throws -> Int? {
        try ifFound { try core.call(DOTTOK_CALL_TOKEN_TO_ID, text: token, read: \.count) }
    }

    /// The name of an id, as in the source file.
    public func idToToken(_ id: Int) throws -> String? {
        try ifFound { try core.call(DOTTOK_CALL_ID_TO_TOKEN, words: [UInt32(id: id)], read: \.text) }
    }

    /// The bytes that an id adds in the middle of a text. They may be only a part of a character.
    public func tokenBytes(_ id: Int) throws -> [UInt8] {
        try core.call(DOTTOK_CALL_TOKEN_BYTES, words: [UInt32(id: id), 1]) { Array($0.data(of: UInt8.self)) }
    }

    /// ``tokenBytes(_:)`` of every id below ``vocabSize``. A gap in the vocabulary has none.
    public func allTokenBytes() throws -> TokenBytes {
        try core.call(DOTTOK_CALL_TOKEN_BYTES, words: [0, UInt32(vocabSize)]) {
            TokenBytes(bytes: Array($0.data(of: UInt8.self)), starts: [0] + $0.words)
        }
    }

    private func ids(of kind: Int) throws -> [Int] {
        try core.call(DOTTOK_CALL_TOKEN_IDS, words: [UInt32(kind)], read: \.ids)
    }

    private func ifFound<Value>(_ find: () throws -> Value) throws -> Value? {
        do {
            return try find()
        } catch let error as TokError where error.status == DOTTOK_NOT_FOUND {
            return nil
        }
    }
}
