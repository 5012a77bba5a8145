import Dottok
import Foundation

// What the docs' chat loop leaves to an app.

let file = URL(fileURLWithPath: CommandLine.arguments.last!)
let model = Model()

func show(_ text: String) { print(text, terminator: text.hasSuffix(".") ? "\n" : "") }

/// Of the replies that it knows, it gives the first that the mask allows.
final class Model: @unchecked Sendable {
    private let tok = try! Tokenizer.bundled("qwen3")
    private var cache: [Int] = []

    func generate(_ prompt: [Int], keep: Int, mask: @escaping @Sendable (inout [Float]) throws -> Void)
        -> AsyncThrowingStream<Int, any Error>
    {
        expect(prompt.count <= 1000 && (keep > 0) == !cache.isEmpty && cache.starts(with: prompt[..<keep]))
        let call = "<tool_call>\n{\"name\": \"weather\", \"arguments\": {\"city\": \"Bern\"}}\n</tool_call>"
        let replies = cache.isEmpty ? ["Who knows?", call] : ["It stays dry."]
        cache = prompt
        return AsyncThrowingStream { [self] in
            var logits = [Float](repeating: 0, count: tok.vocabSize + 64)
            try mask(&logits)
            let said = cache[prompt.count...]
            let fitting = try replies.map { try tok.encode($0 + "<|im_end|>") }.filter { $0.starts(with: said) }
            cache.append(fitting.map { $0[said.count] }.first { logits[$0] == 0 }!)
            return cache.last
        }
    }
}
