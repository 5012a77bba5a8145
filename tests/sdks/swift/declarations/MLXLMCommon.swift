// mlx-swift-lm builds only on Apple's systems. This declares as much of it as the docs' snippets use.

import Foundation

public protocol Tokenizer: Sendable {
    var bosToken: String? { get }
    var eosToken: String? { get }
    var unknownToken: String? { get }
    func encode(text: String, addSpecialTokens: Bool) -> [Int]
    func decode(tokenIds: [Int], skipSpecialTokens: Bool) -> String
    func convertTokenToId(_ token: String) -> Int?
    func convertIdToToken(_ id: Int) -> String?
    func applyChatTemplate(
        messages: [[String: any Sendable]], tools: [[String: any Sendable]]?, additionalContext: [String: any Sendable]?
    ) throws -> [Int]
}

public protocol TokenizerLoader: Sendable {
    func load(from directory: URL) async throws -> any Tokenizer
}
