import Dottok
import Foundation
import MLXLMCommon

/// mlx-swift-lm takes any tokenizer through two protocols. Give `DottokForMLX(tok: try .bundled())` to its functions
/// that load a model.
struct DottokForMLX: MLXLMCommon.Tokenizer, TokenizerLoader {
    let tok: Dottok.Tokenizer

    func load(from directory: URL) -> any MLXLMCommon.Tokenizer { self }

    var bosToken: String? { try? tok.bosToken }
    var eosToken: String? { try? tok.eosToken }
    var unknownToken: String? { try? tok.unkToken }
    func convertTokenToId(_ token: String) -> Int? { try? tok.tokenToId(token) }
    func convertIdToToken(_ id: Int) -> String? { try? tok.idToToken(id) }

    // The protocol has no way to report that these two have failed.
    func encode(text: String, addSpecialTokens: Bool) -> [Int] {
        (try? tok.encode(text, addSpecialTokens: addSpecialTokens)) ?? []
    }

    func decode(tokenIds: [Int], skipSpecialTokens: Bool) -> String {
        (try? tok.decode(tokenIds, skipSpecialTokens: skipSpecialTokens, skipUnknownIds: true)) ?? ""
    }

    /// A dictionary's keys are sorted. Where a tool's must stay as written, put a `ChatValue` in the dictionary.
    func applyChatTemplate(
        messages: [[String: any Sendable]], tools: [[String: any Sendable]]?, additionalContext: [String: any Sendable]?
    ) throws -> [Int] {
        try tok.applyChatTemplate(
            messages.map { .init(ChatValue(any: $0)) }, tools: tools?.map(ChatValue.init(any:)),
            addGenerationPrompt: true, variables: ChatValue(any: additionalContext))
    }
}
