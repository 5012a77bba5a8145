import CDottok
import Foundation

/// `true` to go on with a message's content, or the name of another field, such as `"reasoning_content"`.
public protocol BoolOrField: Sendable {}

extension Bool: BoolOrField {}

extension String: BoolOrField {}

extension Tokenizer {
    /// The ids of a conversation exactly as `transformers` gives them. The options are those of `prepareChat`, which
    /// suits an app better. For a ``Tool``, pass its `value`.
    public func applyChatTemplate(
        _ messages: [Message], tools: [ChatValue]? = nil, addGenerationPrompt: Bool = false,
        continueFinalMessage: any BoolOrField = false, variables: ChatValue = [:], chatTemplate: String? = nil,
        now: Date = Date()
    ) throws -> [Int] {
        let fields = request(messages, tools, addGenerationPrompt, continueFinalMessage, variables, chatTemplate, now)
        return try core.call(DOTTOK_CALL_CHAT, value: .object(fields), read: \.ids)
    }

    /// The text of `applyChatTemplate`, to look at. It no longer knows what was trusted, so don't encode it.
    public func renderChatTemplate(
        _ messages: [Message], tools: [ChatValue]? = nil, addGenerationPrompt: Bool = false,
        continueFinalMessage: any BoolOrField = false, variables: ChatValue = [:], chatTemplate: String? = nil,
        now: Date = Date()
    ) throws -> String {
        let fields = request(messages, tools, addGenerationPrompt, continueFinalMessage, variables, chatTemplate, now)
        return try core.call(DOTTOK_CALL_CHAT_TEXT, value: .object(fields + [("tokenize", false)]), read: \.text)
    }

    /// The ids of `applyChatTemplate`, and for each whether the template marks it as the assistant's.
    public func applyChatTemplateWithMask(
        _ messages: [Message], tools: [ChatValue]? = nil, addGenerationPrompt: Bool = false,
        continueFinalMessage: any BoolOrField = false, variables: ChatValue = [:], chatTemplate: String? = nil,
        now: Date = Date()
    ) throws -> (ids: [Int], mask: [Bool]) {
        let fields = request(messages, tools, addGenerationPrompt, continueFinalMessage, variables, chatTemplate, now)
        return try core.call(DOTTOK_CALL_CHAT_MASK, value: .object(fields + [("return_assistant_tokens_mask", true)])) {
            ($0.ids, $0.words.map { $0 != 0 })
        }
    }

    private func request(
        _ messages: [Message], _ tools: [any Sendable]?, _ addGenerationPrompt: Bool?,
        _ continueFinalMessage: any BoolOrField, _ variables: ChatValue, _ chatTemplate: String?, _ now: Date
    ) -> [(String, ChatValue)] {
        let time = Calendar(identifier: .gregorian).dateComponents(
            [.year, .month, .day, .hour, .minute, .second, .nanosecond], from: now)
        let microsecond = time.nanosecond.map { $0 / 1000 }
        let numbers = [time.year, time.month, time.day, time.hour, time.minute, time.second, microsecond]
        return [
            ("messages", .array(messages.map(\.value))),
            ("tools", ChatValue(any: tools)),
            ("add_generation_prompt", ChatValue(any: addGenerationPrompt)),
            ("continue_final_message", ChatValue(any: continueFinalMessage)),
            ("variables", variables),
            ("chat_template", ChatValue(any: chatTemplate)),
            ("now", .array(numbers.map { .int($0 ?? 0) })),
        ]
    }
}

/// The same calls with tools of type ``Tool``. They give way, so that a literal keeps the order of its keys.
extension Tokenizer {
    @_disfavoredOverload public func applyChatTemplate(
        _ messages: [Message], tools: [Tool], addGenerationPrompt: Bool = false,
        continueFinalMessage: any BoolOrField = false, variables: ChatValue = [:], chatTemplate: String? = nil,
        now: Date = Date()
    ) throws -> [Int] {
        try applyChatTemplate(
            messages, tools: tools.map(\.value), addGenerationPrompt: addGenerationPrompt,
            continueFinalMessage: continueFinalMessage, variables: variables, chatTemplate: chatTemplate, now: now)
    }

    @_disfavoredOverload public func renderChatTemplate(
        _ messages: [Message], tools: [Tool], addGenerationPrompt: Bool = false,
        continueFinalMessage: any BoolOrField = false, variables: ChatValue = [:], chatTemplate: String? = nil,
        now: Date = Date()
    ) throws -> String {
        try renderChatTemplate(
            messages, tools: tools.map(\.value), addGenerationPrompt: addGenerationPrompt,
            continueFinalMessage: continueFinalMessage, variables: variables, chatTemplate: chatTemplate, now: now)
    }
}
