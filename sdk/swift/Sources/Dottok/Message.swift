/// A ``Message``, a ``Tool`` or a ``ToolCall``: a JSON object in OpenAI's shape, with any further fields.
public protocol ChatObject: Hashable, Codable, Sendable, CustomStringConvertible {
    /// The object as a template sees it.
    var value: ChatValue { get }
    /// An object with any fields, from a literal or from ``ChatValue/json(_:)``.
    init(_ value: ChatValue)
}

extension ChatObject {
    /// Reads the text of a JSON object.
    public init(parsing json: String) throws { try self.init(ChatValue(parsing: json)) }
    /// The object as JSON. What was trusted is plain text in it.
    public var jsonText: String { get throws { try value.jsonText } }
    /// One of its fields.
    public subscript(key: String) -> ChatValue? { value[key] }

    public var description: String { (try? jsonText) ?? "\(value)" }

    /// Takes `arguments` and `parameters` as objects, or as JSON in a string.
    public init(from decoder: any Decoder) throws {
        try self.init(ChatValue(from: decoder).mappingOrdered(\.unquoted))
    }

    /// Writes `arguments` and `parameters` as JSON in a string: a model sees the order of their keys, which an
    /// `Encoder` would lose.
    public func encode(to encoder: any Encoder) throws {
        try value.mappingOrdered { $0.string == nil ? .string(try $0.jsonText) : $0 }.encode(to: encoder)
    }
}

extension ChatValue {
    fileprivate var unquoted: ChatValue { string.flatMap { try? ChatValue(parsing: $0) } ?? self }

    fileprivate func mappingOrdered(_ change: (ChatValue) throws -> ChatValue) rethrows -> ChatValue {
        switch parsed {
        case .array(let items): .array(try items.map { try $0.mappingOrdered(change) })
        case .object(let fields):
            .object(
                try fields.map { key, item in
                    (key, try key == "arguments" || key == "parameters" ? change(item) : item.mappingOrdered(change))
                })
        default: self
        }
    }

    /// An object without the fields that are nil.
    static func present(_ fields: KeyValuePairs<String, ChatValue?>) -> ChatValue {
        .object(fields.compactMap { key, value in value.map { (key, $0) } })
    }
}

/// One turn of a conversation. Its strings never give a control token, unless they are ``ChatValue/trusted(_:)``.
public struct Message: ChatObject {
    public let value: ChatValue

    public init(_ value: ChatValue) { self.value = value.parsed }

    /// A message of plain text. `fields` are any others, such as `name`.
    public init(role: String, content: some StringProtocol, fields: KeyValuePairs<String, ChatValue> = [:]) {
        self.init(role: role, content: ChatValue.string(String(content)), fields: fields)
    }

    /// A message whose content is trusted, or is a list of texts and images.
    public init(role: String, content: ChatValue, fields: KeyValuePairs<String, ChatValue> = [:]) {
        value = .object([("role", .string(role)), ("content", content)] + fields.map { ($0.key, $0.value) })
    }

    /// Instructions for the model.
    public static func system(_ content: some StringProtocol) -> Message { Message(role: "system", content: content) }
    /// What the user said.
    public static func user(_ content: some StringProtocol) -> Message { Message(role: "user", content: content) }
    /// What a tool gave back.
    public static func tool(_ content: some StringProtocol) -> Message { Message(role: "tool", content: content) }

    /// What the model answered.
    public static func assistant(
        _ content: some StringProtocol, reasoningContent: String? = nil, toolCalls: [ToolCall] = []
    ) -> Message {
        let calls = toolCalls.isEmpty ? nil : ChatValue(any: toolCalls)
        let reasoning = reasoningContent.map(ChatValue.string)
        let text = ChatValue(any: content)
        return Message(
            .present(["role": "assistant", "content": text, "reasoning_content": reasoning, "tool_calls": calls]))
    }

    /// The answer to a call. A result that is not text goes in as its JSON.
    public static func toolResult(_ call: ToolCall, _ result: some Encodable) throws -> Message {
        let given = ChatValue(any: result)
        let content = given.string == nil ? .string(try given.jsonText) : given
        return Message(
            .present(["role": "tool", "name": .string(call.name), "content": content, "tool_call_id": call["id"]]))
    }

    /// `system`, `user`, `assistant` or `tool`, as a rule.
    public var role: String { self["role"]?.string ?? "" }
    /// The text to show: the content, or its text parts joined.
    public var content: String {
        self["content"]?.string ?? (self["content"]?.array ?? []).compactMap { $0["text"]?.string }.joined()
    }
    /// What the model thought before it answered.
    public var reasoningContent: String? { self["reasoning_content"]?.string }
    /// The calls that the model asks for.
    public var toolCalls: [ToolCall] { self["tool_calls"]?.array?.map(ToolCall.init(_:)) ?? [] }
    /// The id of the call that a tool's message answers.
    public var toolCallId: String? { self["tool_call_id"]?.string }
}

/// A function that the model may call.
public struct Tool: ChatObject {
    public let value: ChatValue

    public init(_ value: ChatValue) { self.value = value.parsed }

    /// `parameters` is the JSON schema of the arguments.
    public init(name: String, description: String? = nil, parameters: ChatValue) {
        let text = description.map(ChatValue.string)
        let function = ChatValue.present(["name": .string(name), "description": text, "parameters": parameters])
        value = ["type": "function", "function": function]
    }

    /// What the model calls it.
    public var name: String { function["name"]?.string ?? "" }
    /// What it does, for the model to read.
    public var description: String { function["description"]?.string ?? "" }
    /// The JSON schema of its arguments.
    public var parameters: ChatValue { function["parameters"] ?? [:] }

    private var function: ChatValue { self["function"] ?? value }
}

/// A call that the model asks for.
public struct ToolCall: ChatObject {
    public let value: ChatValue

    public init(_ value: ChatValue) { self.value = value.parsed }

    /// A call of the tool of this name.
    public init(id: String? = nil, name: String, arguments: ChatValue) {
        let function: ChatValue = ["name": .string(name), "arguments": arguments]
        value = .present(["id": id.map(ChatValue.string), "type": "function", "function": function])
    }

    /// What its result refers to.
    public var id: String? { self["id"]?.string }
    /// The tool's name.
    public var name: String { function["name"]?.string ?? "" }
    /// An object, which ``ChatValue/decode(_:)`` turns into a type of your own.
    public var arguments: ChatValue { function["arguments"]?.unquoted ?? [:] }

    private var function: ChatValue { self["function"] ?? value }
}
