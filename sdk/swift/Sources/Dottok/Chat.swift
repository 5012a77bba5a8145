import CDottok
import Foundation

/// `true` to go on with a message's content, or the name of another field, such as `"reasoning_content"`.
public protocol BoolOrField: Sendable {}

extension Bool: BoolOrField {}

extension String: BoolOrField {}

/// The prompt for an app's next turn.
public struct PreparedChat: Hashable, Sendable {
    /// The whole prompt.
    public let ids: [Int]
    /// How many of the cached ids the model may keep. At least one id is left to feed.
    public let reused: Int
    /// How many messages were left out to fit the budget.
    public let dropped: Int
}

/// What a model's chat template can show.
public struct ChatFeatures: Hashable, Decodable, Sendable {
    /// Whether the model has this.
    public let tools, parallelCalls, reasoning, systemRole, images: Bool
}

extension Tokenizer {
    /// What the model's chat template can show. With no template, it is nothing.
    public var chatFeatures: ChatFeatures {
        get throws {
            let decoder = JSONDecoder()
            decoder.keyDecodingStrategy = .convertFromSnakeCase
            return try core.call(DOTTOK_CALL_CHAT_FEATURES) {
                try decoder.decode(ChatFeatures.self, from: Data($0.text.utf8))
            }
        }
    }

    /// The prompt for an app's next turn. No message can forge a control token.
    ///
    /// - Parameters:
    ///   - messages: The conversation so far.
    ///   - tools: What the model may call.
    ///   - maxTokens: Over this, the oldest turns are dropped.
    ///   - cachedIds: What the model has seen: the last prompt and its reply.
    ///   - addGenerationPrompt: Ends with the start of the assistant's turn; by default, unless a message is continued.
    ///   - continueFinalMessage: Leaves the last message open, for the model to go on with.
    ///   - variables: What else the template reads, such as `enable_thinking`.
    ///   - chatTemplate: The name of the template, where the file has several.
    ///   - now: The time for a template that writes the date.
    public func prepareChat(
        _ messages: [Message], tools: [Tool]? = nil, maxTokens: Int? = nil, cachedIds: [Int] = [],
        addGenerationPrompt: Bool? = nil, continueFinalMessage: any BoolOrField = false, variables: ChatValue = [:],
        chatTemplate: String? = nil, now: Date = Date()
    ) throws -> PreparedChat {
        let fields = request(messages, tools, addGenerationPrompt, continueFinalMessage, variables, chatTemplate, now)
        let value = ChatValue.object(fields + [("max_tokens", ChatValue(any: maxTokens))])
        return try core.call(DOTTOK_CALL_PREPARE_CHAT, ids: cachedIds, value: value) {
            PreparedChat(ids: $0.ids, reused: Int($0.words[0]), dropped: Int($0.words[1]))
        }
    }

    /// The ids of a conversation exactly as `transformers` gives them. The options are those of `prepareChat`, which
    /// suits an app better.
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
