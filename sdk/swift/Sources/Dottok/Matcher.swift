import CDottok

/// What knows which ids may come next: a ``Matcher`` or a ``ReplyStream``.
public protocol TokenMask {
    /// Makes the logit of each id that is not allowed minus infinity. There may be more logits than tokens.
    func maskLogits(_ logits: UnsafeMutableBufferPointer<Float>) throws
    /// Sets bit `id % 32` of `words[id / 32]` for each allowed id, and clears the others.
    func fillMask(_ words: UnsafeMutableBufferPointer<UInt32>) throws
}

extension TokenMask {
    /// Masks an array in place.
    public func maskLogits(_ logits: inout [Float]) throws {
        try logits.withUnsafeMutableBufferPointer { try maskLogits($0) }
    }

    /// Fills an array in place.
    public func fillMask(_ words: inout [UInt32]) throws {
        try words.withUnsafeMutableBufferPointer { try fillMask($0) }
    }
}

extension Tokenizer {
    /// Holds a model's output to exactly one of a schema, a pattern and choices.
    ///
    /// - Parameters:
    ///   - jsonSchema: A JSON Schema, as a value or as its text.
    ///   - regex: A pattern that the whole output matches.
    ///   - choices: The output is one of these.
    ///   - anyOrder: Lets an object's keys come in any order, and not only in the schema's.
    ///   - maxWhitespace: The most characters of whitespace in a row between JSON's tokens.
    ///   - stopIds: The ids that may end a complete output; by default ``stopTokenIds``.
    public func matcher(
        jsonSchema: ChatValue? = nil, regex: String? = nil, choices: [String]? = nil, anyOrder: Bool = false,
        maxWhitespace: Int? = nil, stopIds: [Int]? = nil
    ) throws -> Matcher {
        let options = ChatValue.present([
            "json_schema": jsonSchema?.asSchema, "regex": ChatValue(any: regex), "choices": ChatValue(any: choices),
            "any_order": .bool(anyOrder), "max_whitespace": ChatValue(any: maxWhitespace),
            "stop_ids": ChatValue(any: stopIds),
        ])
        return try Matcher(core, core.call(DOTTOK_CALL_MATCHER_NEW, value: options, read: Handle.init))
    }
}

extension ChatValue {
    /// A string is a schema's text.
    var asSchema: ChatValue { if case .string(let text) = self { .json(text) } else { self } }
}

/// Says which tokens may come next. It serves one task at a time, and throws for a second.
public final class Matcher: TokenMask, Sendable {
    private let core: Core
    private let handle: Handle

    init(_ core: Core, _ handle: Handle) { (self.core, self.handle) = (core, handle) }

    /// Whether the output may end here.
    public var isComplete: Bool {
        get throws { try core.call(DOTTOK_CALL_MATCHER_ACCEPT, handle: handle) { $0.words[0] != 0 } }
    }

    public func maskLogits(_ logits: UnsafeMutableBufferPointer<Float>) throws {
        try core.call(DOTTOK_CALL_MATCHER_MASK_LOGITS, buffer: .init(logits), handle: handle) { _ in }
    }

    public func fillMask(_ words: UnsafeMutableBufferPointer<UInt32>) throws {
        try core.call(DOTTOK_CALL_MATCHER_FILL_MASK, buffer: .init(words), handle: handle) { _ in }
    }

    /// Moves past a token, if the mask allows it. Otherwise nothing changes.
    @discardableResult public func accept(_ id: Int) throws -> Bool {
        try core.call(DOTTOK_CALL_MATCHER_ACCEPT, ids: [id], handle: handle) { $0.count == 1 }
    }

    /// Takes back the last `count` accepted ids.
    public func rollback(_ count: Int = 1) throws {
        try core.call(DOTTOK_CALL_MATCHER_ROLLBACK, words: [UInt32(count, named: "count")], handle: handle) { _ in }
    }

    /// Ids that must come next, and so need no sampling. Pass each to ``accept(_:)``.
    public func forcedIds() throws -> [Int] {
        try core.call(DOTTOK_CALL_MATCHER_FORCED_IDS, handle: handle, read: \.ids)
    }

    /// Another matcher at the same place, which goes its own way.
    public func copy() throws -> Matcher {
        try Matcher(core, core.call(DOTTOK_CALL_MATCHER_COPY, handle: handle, read: Handle.init))
    }

    func follow(_ ids: [Int]) throws { try core.call(DOTTOK_CALL_MATCHER_FOLLOW, ids: ids, handle: handle) { _ in } }
}
