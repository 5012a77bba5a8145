import CDottok
import Foundation

/// Which calls a reply's mask allows.
public enum ToolChoice: Hashable, Sendable {
    /// Text is free until the model opens a call, which is then held to the tools.
    case auto
    /// No call.
    case none
    /// A call, with no content before it.
    case required
    /// Exactly one call, of the tool of this name.
    case tool(String)

    fileprivate var value: ChatValue {
        switch self {
        case .auto: "auto"
        case .none: "none"
        case .required: "required"
        case .tool(let name): ["type": "function", "function": ["name": .string(name)]]
        }
    }
}

/// Why a reply has ended.
public enum FinishReason: UInt32, Sendable {
    /// At a stop id or a stop string.
    case stop = 1
    /// The same, and the message has calls.
    case toolCalls
    /// The ids ended before the model did.
    case length
    /// A call could not be read.
    case malformed
}

extension Tokenizer {
    /// Reads a model's reply as its ids come.
    ///
    /// - Parameters:
    ///   - promptIds: The prompt that it answers.
    ///   - tools: Those that the prompt was made with. Their schemas give the arguments their types.
    ///   - stop: Strings that end the reply, as the model's stop ids do.
    ///   - toolChoice: For the mask: which calls it allows.
    ///   - jsonSchema: For the mask: the schema of the content, as a value or as its text.
    ///   - anyOrder: For the mask: lets an object's keys come in any order.
    public func replyStream(
        _ promptIds: [Int], tools: [Tool]? = nil, stop: [String] = [], toolChoice: ToolChoice = .auto,
        jsonSchema: ChatValue? = nil, anyOrder: Bool = false
    ) throws -> ReplyStream {
        let options = ChatValue.present([
            "tools": ChatValue(any: tools), "stop": ChatValue(any: stop), "tool_choice": toolChoice.value,
            "json_schema": jsonSchema?.asSchema, "any_order": .bool(anyOrder),
        ])
        return try ReplyStream(core, promptIds, options)
    }

    /// The message that a whole reply's ids hold. `prefix` is the prompt that they answer.
    public func parseResponse(_ ids: [Int], prefix: [Int] = [], tools: [Tool]? = nil) throws -> Message {
        let reply = try replyStream(prefix, tools: tools)
        try reply.extend(ids)
        try reply.finish()
        return try reply.message
    }
}

/// Turns a model's ids into events and a message, and masks its logits for the id after the last step.
public final class ReplyStream: TokenMask, @unchecked Sendable {
    private let core: Core
    private let handle: Handle
    private let promptIds: [Int]
    private let options: ChatValue

    /// It guards the handle and all that follows.
    private let lock = NSLock()
    private var takenIds: [Int] = []
    private var reason: FinishReason?
    /// Made for the first mask, so that a stream that never masks pays nothing.
    private var matcher: Matcher?
    private var followedCount = 0

    fileprivate init(_ core: Core, _ promptIds: [Int], _ options: ChatValue) throws {
        (self.core, self.promptIds, self.options) = (core, promptIds, options)
        handle = try core.call(DOTTOK_CALL_REPLY_NEW, ids: promptIds, value: options, read: Handle.init)
    }

    /// The ids that it was given, up to the one that ended it.
    public var ids: [Int] { lock.withLock { takenIds } }
    /// Whether the reply has ended. Later ids are ignored.
    public var finished: Bool { finishReason != nil }
    /// Why the reply has ended, if it has.
    public var finishReason: FinishReason? { lock.withLock { reason } }
    /// The assistant's message so far.
    public var message: Message { get throws { try Message(result()["message"] ?? [:]) } }
    /// The raw text of each call that was cut or malformed.
    public var brokenCalls: [String] { get throws { try result()["broken_calls"]?.array?.compactMap(\.string) ?? [] } }

    /// The events that this id completes.
    @discardableResult public func step(_ id: Int) throws -> [ReplyEvent] { try feed([id], []) }

    /// ``step(_:)`` for several ids.
    @discardableResult public func extend(_ ids: [Int]) throws -> [ReplyEvent] { try feed(ids, []) }

    /// Says that no more ids come, and gives the last events.
    @discardableResult public func finish() throws -> [ReplyEvent] { try feed([], Flags().with(DOTTOK_FLUSH)) }

    /// All the events of a model's ids, with those of ``finish()``. It takes no id past the reply's end.
    public func events<Ids>(_ ids: Ids) -> ReplyEvents<Ids> { ReplyEvents(reply: self, ids: ids) }

    public func maskLogits(_ logits: UnsafeMutableBufferPointer<Float>) throws {
        try lock.withLock { try followingMatcher().maskLogits(logits) }
    }

    public func fillMask(_ words: UnsafeMutableBufferPointer<UInt32>) throws {
        try lock.withLock { try followingMatcher().fillMask(words) }
    }

    private func result() throws -> ChatValue {
        try ChatValue(parsing: lock.withLock { try core.call(DOTTOK_CALL_REPLY_MESSAGE, handle: handle, read: \.text) })
    }

    private func followingMatcher() throws -> Matcher {
        let found =
            try matcher
            ?? Matcher(
                core, core.call(DOTTOK_CALL_REPLY_MATCHER_NEW, ids: promptIds, value: options, read: Handle.init))
        matcher = found
        try found.follow(Array(takenIds[followedCount...]))
        followedCount = takenIds.count
        return found
    }

    private func feed(_ ids: [Int], _ flags: Flags) throws -> [ReplyEvent] {
        lock.lock()
        defer { lock.unlock() }
        return try core.call(DOTTOK_CALL_REPLY_STEP, flags, ids: ids, handle: handle) { reply in
            let words = reply.words
            reason = FinishReason(rawValue: words[0])
            takenIds += ids.prefix(Int(words[1]))
            var start: UInt32 = 0
            func text(to end: UInt32) -> String {
                defer { start = end }
                return String(decoding: reply.data(of: UInt8.self, from: start, to: end), as: UTF8.self)
            }
            return stride(from: 2, to: words.count, by: 6).map { at in
                ReplyEvent(
                    type: .init(rawValue: words[at])!, text: text(to: words[at + 3]), index: Int(words[at + 1]),
                    name: text(to: words[at + 4]), id: text(to: words[at + 5]), complete: words[at + 2] != 0)
            }
        }
    }
}
