import Dottok
import Foundation

func expect(_ condition: Bool, _ message: String = "", line: Int = #line) {
    if !condition { print("Checks.swift:\(line) failed", message) }
}

func expectError(_ kind: TokError.Kind, _ words: String = "", line: Int = #line, _ call: () throws -> Any) {
    do {
        expect(false, "with \(try call())", line: line)
    } catch {
        let found = error as? TokError
        expect(
            found?.kind == kind && (words.isEmpty || error.localizedDescription.contains(words)), "\(error)", line: line
        )
    }
}

/// The process's size in pages, or nil where the system doesn't tell it this way.
private func pages() -> (mapped: Int, resident: Int)? {
    guard let data = FileHandle(forReadingAtPath: "/proc/self/statm")?.readDataToEndOfFile() else { return nil }
    let numbers = String(decoding: data, as: UTF8.self).split(separator: " ")
    return (Int(numbers[0])!, Int(numbers[1])!)
}

/// Eight threads get what one does, and a close in their midst is an error for each.
func checkThreads() async throws {
    let tok = try Tokenizer.bundled("qwen3")
    let texts = (0..<40).map { String(repeating: "Text \($0), Привет 😀 ", count: 1 + 9 * $0) }
    let work: @Sendable (String) throws -> [[Int]] = {
        let ids = try tok.encode($0)
        return try [ids, tok.applyChatTemplate([.user($0)]), tok.decode(ids).utf8.map(Int.init)]
    }
    let expected = try texts.map(work)
    let warmed = DispatchGroup()
    await withTaskGroup(of: Void.self) { tasks in
        for thread in 0..<8 {
            warmed.enter()
            tasks.addTask {
                await withCheckedContinuation { finished in
                    Thread.detachNewThread {
                        expectError(.closed) {
                            for round in 0... {
                                let index = (round + 5 * thread) % texts.count
                                expect(try work(texts[index]) == expected[index])
                                if round == 100 { warmed.leave() }
                            }
                            return ()
                        }
                        finished.resume()
                    }
                }
            }
        }
        warmed.notify(queue: .global()) { tok.close() }
    }
}

/// Half of the tokenizers are closed, and half are only dropped.
func checkLeaks(path: String) throws {
    let data = try Data(contentsOf: URL(fileURLWithPath: path))
    func rounds(_ count: Int) throws {
        for round in 0..<count {
            let tok = try Tokenizer(data: data, cacheSize: 327_680)
            var stream = try tok.decodeStream()
            _ = try stream.step(tok.encode("hello")[0])
            if round.isMultiple(of: 2) { tok.close() }
        }
    }
    try rounds(100)
    let before = pages()!
    try rounds(10_000)
    let after = pages()!
    // A leak of 30 bytes a round would pass 64 pages.
    expect(after.mapped - before.mapped < 64 && after.resident - before.resident < 64, "\(before) became \(after)")
}

func checkErrors() throws {
    expectError(.badFile, "JSON") { try Tokenizer(data: Data(#"{"model": {}}"#.utf8)) }
    expectError(.badFile) { try Tokenizer(data: Data()) }
    expectError(.badFile, "missing.tok") { try Tokenizer(contentsOf: URL(fileURLWithPath: "missing.tok")) }
    expectError(.badFile, "not a file") { try Tokenizer(contentsOf: URL(string: "data:,x")!) }
    expectError(.badFile, "gzip") { try Tokenizer(data: Data([0x1F, 0x8B, 8] + Array(repeating: 0, count: 99))) }
    expectError(.invalidArgument, "gpt2, llama3") { try Tokenizer.bundled("../gpt2") }
    expectError(.invalidArgument, "cache size") { try Tokenizer.bundled(cacheSize: -1) }

    let tok = try Tokenizer.bundled("qwen3", cacheSize: 8 << 20)
    expectError(.unknownId, "index 1") { try tok.decode([1, -1]) }
    expectError(.unknownId) { try tok.decode([1 << 32]) }
    expectError(.invalidArgument, "maxTokens") { try tok.truncate("a", maxTokens: -1) }
    expectError(.invalidArgument, "maxLength") { try tok.encode("a", maxLength: 0) }
    expectError(.invalidArgument, "stop") { try tok.decodeStream(stop: [""]) }
    expectError(.limit) { try tok.encodeParts([.run(id: 1, count: .max)]) }
    expectError(.invalidArgument, "JSON") { try tok.applyChatTemplate([.user("a")], tools: [.json("{}, {}")]) }
    let deep = (0..<300).reduce(ChatValue.null) { inner, _ in [inner] }
    expectError(.invalidArgument, "deep") { try tok.applyChatTemplate([.user("a")], tools: [deep]) }
    expect(try tok.count("a b", limit: .max) == 2 && tok.truncate("a b", maxTokens: .max) == "a b")
    expect(try tok.idToToken(-1) == nil && tok.modelInputs([String]()).rows == 0)

    var stream = try tok.decodeStream()
    tok.close()
    tok.close()
    expectError(.closed) { try tok.encode("a") }
    expectError(.closed) { try stream.step(1) }
    expectError(.closed) { try tok.stopTokenIds }
}

func checkOutOfMemory() throws {
    let tok = try Tokenizer.bundled("gpt2")
    #if os(Linux)
        let size = rlim_t(pages()!.mapped * Int(getpagesize()) + (64 << 20))
        var limit = rlimit(rlim_cur: size, rlim_max: size)
        expect(setrlimit(__rlimit_resource_t(RLIMIT_AS.rawValue), &limit) == 0)
    #endif
    expectError(.outOfMemory) { try tok.encodeParts([.run(id: 1, count: 50_000_000)]).ids.count }
    expectError(.outOfMemory) { try Tokenizer.bundled(cacheSize: 1 << 30) }
    expect(try tok.encode("Hello world") == [15496, 995])
}

/// Literals and other libraries' values give the prompt that their JSON does, and indices slice their own strings.
func checkValues() throws {
    let tok = try Tokenizer.bundled("qwen3")
    let json = #"{"a": [1, true, 2.0, 0.1, null, "é\n"], "b": {"y": 1e-07, "z": -3}}"#
    let literal: ChatValue = ["a": [1, true, 2.0, 0.1, .null, "é\n"], "b": ["y": 1e-7, "z": -3]]
    let items: [Any?] = [1, true, 2.0, Float(0.1), nil, "é\n"]
    let loose: [String: Any] = ["b": ["z": Int8(-3), "y": 1e-7] as [String: any Sendable], "a": items]
    for tool in [.json(json), literal, ChatValue(any: loose)] {
        let text = try tok.renderChatTemplate([.user("Hi")], tools: [tool])
        expect(text.contains(json), text)
    }
    let call: ChatValue = [["function": ["name": "f", "arguments": ["x": .double(-.infinity)]]]]
    let asking = Message(role: "assistant", content: "", fields: ["tool_calls": call])
    expect(
        try tok.renderChatTemplate([.user("Hi"), asking]).contains(#"{"name": "f", "arguments": {"x": -Infinity}}"#))

    let bert = try Tokenizer.bundled("bert-uncased")
    let text = "Café 😀 au lait"
    let pieces = try bert.encodeWithOffsets(text).offsets.map { text[$0] }
    expect(pieces == ["", "Café", "😀", "au", "lai", "t", ""], "\(pieces)")
    let words = ["Café", "lait"]
    let inputs = try bert.modelInputs([words], returnOffsetsMapping: true, returnWordIds: true, addSpecialTokens: false)
    expect(zip(inputs.wordIds!, inputs.offsetMapping!).map { words[Int($0)][$1] } == ["Café", "lai", "t"])
    let ids = inputs.tensors["input_ids"]!
    expect(ids.shape == [1, 3] && ids.data.count == 24 && ids.int32Values.map(Int64.init) == inputs.inputIds)
}

/// Messages, tools and calls can be shown, compared and saved, and an app's own values go in as they are.
func checkObjects() throws {
    enum Unit: String, Codable { case celsius }
    struct Query: Codable, Equatable {
        var zone = "Bern"
        var days = 2.0
        var unit = Unit.celsius
        var note: String?
        var hours = [[6, 7]]
    }
    let tok = try Tokenizer.bundled("qwen3")
    let call = ToolCall(id: "c1", name: "weather", arguments: ChatValue(any: Query()))
    let tool = Tool(name: "weather", description: "Sky", parameters: .json(#"{"z": 1.0, "a": 123456789012345678901}"#))
    let history: [Message] = [
        .user("xRain?".dropFirst()), .assistant("", reasoningContent: "Hm", toolCalls: [call]),
        try .toolResult(call, Query()),
    ]
    let text = try tok.renderChatTemplate(history, tools: [tool])
    expect(text.contains(#"{"zone": "Bern", "days": 2.0, "unit": "celsius", "hours": [[6, 7]]}"#), text)
    expect(text.contains(#"{"z": 1.0, "a": 123456789012345678901}"#), text)

    func saved<Value: Codable>(_ value: Value) throws -> Value {
        try JSONDecoder().decode(Value.self, from: JSONEncoder().encode(value))
    }
    expect(try saved(history) == history && saved(tool) == tool && saved(call) == call)
    expect(try tok.renderChatTemplate(saved(history), tools: [saved(tool)]) == text)
    expect(try Set(history.map { try Message(parsing: $0.jsonText) }) == Set(history))
    let plain = Data(try history[1].jsonText.utf8)
    expect(try JSONDecoder().decode(Message.self, from: plain) == history[1])
    expect(history[0].content == "Rain?" && history[1].reasoningContent == "Hm" && history[1].toolCalls == [call])
    expect(try call.arguments.decode(Query.self) == Query() && call.arguments["days"]?.double == 2)
    expect(try ChatValue(parsing: history[2].content) == call.arguments && history[2].toolCallId == "c1")
    expect(tool.name == "weather" && tool.description == "Sky" && tool.parameters["z"] == 1.0)
    let trusted = Message(role: "user", content: .trusted("a"))
    expect(try trusted != .user("a") && saved(trusted) == .user("a") && history[0] != .user("Rain!"))
    expect(Message(role: "user", content: [["type": "image"], ["type": "text", "text": "Hi"]]).content == "Hi")
    expectError(.invalidArgument, "JSON") { try Message(parsing: "{") }
    expectError(.invalidArgument, "JSON") { try Message(role: "user", content: ChatValue(any: Data())).jsonText }

    var stream = try tok.decodeStream(stop: ["b"])
    var copy = stream
    expect(try stream.extend(tok.encode("a b")) == "a " && stream.stopped && copy.step(64) == "a")
    expect(try tok.allTokenBytes()[64] == [97] && tok.allTokenBytes().count == tok.vocabSize)
}

/// The idiom, and what the suite can't say of replies and masks.
func checkReplies() async throws {
    let tok = try Tokenizer.bundled("qwen3")
    let prompt = try tok.prepareChat([.user("Hi")]).ids
    let ids = try tok.encode("<think>Hm</think>\u{FEFF}😀 é<|im_end|>")
    func texts(_ reply: ReplyStream, _ ids: [Int]) async throws -> String {
        let source = AsyncStream<Int> { stream in
            for id in ids { stream.yield(id) }
            stream.finish()
        }
        return try await reply.events(source).map(\.text).reduce("", +)
    }
    let reply = try tok.replyStream(prompt)
    expect(try await texts(reply, ids + ids) == "Hm\u{FEFF}😀 é" && reply.ids == ids && reply.finishReason == .stop)
    expect(try reply.message == tok.parseResponse(ids, prefix: prompt) && reply.message.content == "\u{FEFF}😀 é")
    let cut = try tok.replyStream(prompt, stop: ["ab"])
    expect(try await texts(cut, [-1, 64]) == "a" && cut.finishReason == .length)

    var logits = [Float](repeating: 0, count: tok.vocabSize)
    let held = try tok.replyStream(prompt, toolChoice: .none, jsonSchema: #"{"type": "integer"}"#)
    try held.step(tok.encode("7")[0])
    try held.maskLogits(&logits)
    expect(try logits[tok.encode("7")[0]] == 0 && logits[64] == -.infinity)
    try held.step(64)
    expectError(.invalidArgument, "64") { try held.maskLogits(&logits) }
    expectError(.invalidArgument, "tool") { try tok.replyStream(prompt, toolChoice: .tool("f")).maskLogits(&logits) }
    expectError(.invalidArgument, "JSON") { try tok.matcher(jsonSchema: "{") }
    expectError(.invalidArgument, "count") { try tok.matcher(regex: "a").rollback(-1) }
    expectError(.limit) { try tok.prepareChat([.user("Hi")], maxTokens: 2) }
    tok.close()
    expectError(.closed) { try held.message }
}

func checkMLX() throws {
    let loader = DottokForMLX(tok: try .bundled("qwen3"))
    let messages = [["role": "user", "content": "Hi"]]
    let ids = try loader.applyChatTemplate(messages: messages, tools: nil, additionalContext: nil)
    expect(ids == [151644, 872, 198, 13048, 151645, 198, 151644, 77091, 198])
}

/// The file has no post-processor, and gives one token for each word.
func checkOverflowingPair(path: String) throws {
    let tok = try Tokenizer(contentsOf: URL(fileURLWithPath: path))
    let (first, second) = ("a", "one two three four")
    let inputs = try tok.modelInputs(
        [first], textPair: [second], truncation: .onlySecond, maxLength: 3, returnOverflowingTokens: true,
        returnOffsetsMapping: true)
    let found = inputs.offsetMapping!.enumerated().map { ($0 % 3 == 0 ? first : second)[$1] }
    expect(found == ["a", "one", "two", "a", "three", "four"], "\(found)")
    let split = try tok.modelInputs(
        [[first]], textPair: [["b", "c", "d", "e"]], truncation: .onlySecond, maxLength: 3,
        returnOverflowingTokens: true, returnOffsetsMapping: true)
    expect(split.offsetMapping!.map(\.isEmpty) == Array(repeating: false, count: 6))
}
