import CDottok
import Foundation

/// One turn of a conversation. Its strings never give a control token, unless they are ``ChatValue/trusted(_:)``.
public struct Message: Sendable {
    /// The message as the template sees it.
    public let value: ChatValue

    /// A message with any fields, or from ``ChatValue/json(_:)``.
    public init(_ value: ChatValue) { self.value = value }

    /// A message of plain text. `fields` are any others, such as `tool_calls`.
    public init(role: String, content: String, fields: KeyValuePairs<String, ChatValue> = [:]) {
        self.init(role: role, content: .string(content), fields: fields)
    }

    /// A message whose content is trusted, or is a list of texts and images.
    public init(role: String, content: ChatValue, fields: KeyValuePairs<String, ChatValue> = [:]) {
        value = .object([("role", .string(role)), ("content", content)] + fields.map { ($0.key, $0.value) })
    }

    /// Instructions for the model.
    public static func system(_ content: String) -> Message { Message(role: "system", content: content) }
    /// What the user said.
    public static func user(_ content: String) -> Message { Message(role: "user", content: content) }
    /// What the model answered.
    public static func assistant(_ content: String) -> Message { Message(role: "assistant", content: content) }
    /// What a tool gave back.
    public static func tool(_ content: String) -> Message { Message(role: "tool", content: content) }
}

extension Tokenizer {
    /// The ids of a conversation in the model's own template, as `transformers` gives them.
    ///
    /// - Parameters:
    ///   - messages: The conversation.
    ///   - tools: The JSON schema of each function that the model may call.
    ///   - addGenerationPrompt: Ends with the start of the assistant's turn.
    ///   - continueFinalMessage: Ends inside the last message, for the model to go on with it.
    ///   - variables: More names for the template, such as `["enable_thinking": false]`.
    ///   - chatTemplate: The name of another template in the file.
    ///   - now: The time, for templates that print the date.
    public func applyChatTemplate(
        _ messages: [Message], tools: [ChatValue]? = nil, addGenerationPrompt: Bool = false,
        continueFinalMessage: Bool = false, variables: ChatValue = [:], chatTemplate: String? = nil, now: Date = Date()
    ) throws -> [Int] {
        let fields = request(messages, tools, addGenerationPrompt, continueFinalMessage, variables, chatTemplate, now)
        return try chat(DOTTOK_CALL_CHAT, fields, read: \.ids)
    }

    /// The text of `applyChatTemplate`, to look at. It no longer knows what was trusted, so don't encode it.
    public func renderChatTemplate(
        _ messages: [Message], tools: [ChatValue]? = nil, addGenerationPrompt: Bool = false,
        continueFinalMessage: Bool = false, variables: ChatValue = [:], chatTemplate: String? = nil, now: Date = Date()
    ) throws -> String {
        let fields = request(messages, tools, addGenerationPrompt, continueFinalMessage, variables, chatTemplate, now)
        return try chat(DOTTOK_CALL_CHAT_TEXT, fields + [("tokenize", false)], read: \.text)
    }

    /// The ids of `applyChatTemplate`, and for each whether the template marks it as the assistant's.
    public func applyChatTemplateWithMask(
        _ messages: [Message], tools: [ChatValue]? = nil, addGenerationPrompt: Bool = false,
        continueFinalMessage: Bool = false, variables: ChatValue = [:], chatTemplate: String? = nil, now: Date = Date()
    ) throws -> (ids: [Int], mask: [Bool]) {
        let fields = request(messages, tools, addGenerationPrompt, continueFinalMessage, variables, chatTemplate, now)
        return try chat(DOTTOK_CALL_CHAT_MASK, fields + [("return_assistant_tokens_mask", true)]) { reply in
            (reply.ids, reply.words.map { $0 != 0 })
        }
    }

    private func request(
        _ messages: [Message], _ tools: [ChatValue]?, _ addGenerationPrompt: Bool, _ continueFinalMessage: Bool,
        _ variables: ChatValue, _ chatTemplate: String?, _ now: Date
    ) -> [(String, ChatValue)] {
        let time = Calendar(identifier: .gregorian).dateComponents(
            [.year, .month, .day, .hour, .minute, .second, .nanosecond], from: now)
        let microsecond = time.nanosecond.map { $0 / 1000 }
        let numbers = [time.year, time.month, time.day, time.hour, time.minute, time.second, microsecond]
        return [
            ("messages", .array(messages.map(\.value))),
            ("tools", tools.map(ChatValue.array) ?? .null),
            ("add_generation_prompt", .bool(addGenerationPrompt)),
            ("continue_final_message", .bool(continueFinalMessage)),
            ("variables", variables),
            ("chat_template", chatTemplate.map(ChatValue.string) ?? .null),
            ("now", .array(numbers.map { .int($0 ?? 0) })),
        ]
    }

    private func chat<Result>(_ name: Int, _ fields: [(String, ChatValue)], read: (Reply) -> Result) throws -> Result {
        var writer = ValueWriter()
        try writer.write(.object(fields))
        return try handle.call(name, texts: writer.texts, words: writer.words, read: read)
    }
}
