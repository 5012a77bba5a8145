import Dottok
import Foundation

// Runs the conformance suite, as conformance_file.py describes. Swift can't call a method by its name, so
// swift_glue.py writes `perform`, and gives each step the number of its case there.

func runConformance(path: String) throws {
    var opened: [String: Tokenizer] = [:]
    for step in try ChatValue(parsing: String(contentsOfFile: path, encoding: .utf8)).array! {
        let model = step["model"]!.string!
        opened[model] = try opened[model] ?? .bundled(model)
        var tok: Any = opened[model]!
        print(try ChatValue.array(results(&tok, step)).jsonText)
    }
}

private func results(_ target: inout Any, _ step: ChatValue) -> [ChatValue] {
    do {
        var found = try perform(step["glue"]!.int!, &target, step["given"]!)
        return step["then"]?.array.map { [.null] + $0.flatMap { results(&found, $0) } } ?? [written(found)]
    } catch {
        return [["$error": written((error as! TokError).kind)]]
    }
}

func on<Target>(_ target: inout Any, _ use: (inout Target) throws -> Any?) throws -> Any {
    var typed = target as! Target
    defer { target = typed }
    return try use(&typed) as Any
}

/// So that `try` fits any property.
func fetch(_ value: @autoclosure () throws -> Any?) throws -> Any? { try value() }

func allowed(_ given: ChatValue?, _ mask: (inout [Float]) throws -> Void) rethrows -> [Int] {
    var logits = [Float](repeating: 0, count: given!["$logits"]!.int!)
    try mask(&logits)
    return logits.indices.filter { logits[$0] == 0 }
}

func allowed(bits given: ChatValue?, _ mask: (inout [UInt32]) throws -> Void) rethrows -> [Int] {
    var words = [UInt32](repeating: 0, count: given!["$mask"]!.int!)
    try mask(&words)
    return (0..<32 * words.count).filter { words[$0 / 32] >> ($0 % 32) & 1 != 0 }
}

func read<Value>(_ given: ChatValue?, _: Value.Type) -> Value {
    (Value.self as! any Readable.Type).read(given!) as! Value
}

private protocol Readable { static func read(_ given: ChatValue) -> Any }

extension Int: Readable { static func read(_ given: ChatValue) -> Any { given.int! } }
extension Bool: Readable { static func read(_ given: ChatValue) -> Any { given.bool! } }
extension Message: Readable { static func read(_ given: ChatValue) -> Any { Message(untagged(given)) } }
extension Tool: Readable { static func read(_ given: ChatValue) -> Any { Tool(untagged(given)) } }
extension ChatValue: Readable { static func read(_ given: ChatValue) -> Any { untagged(given) } }
extension Side: Readable {}
extension Padding: Readable {}
extension Truncation: Readable {}

extension ToolChoice: Readable {
    static func read(_ given: ChatValue) -> Any {
        let name = given.string ?? given["function"]!["name"]!.string!
        return [Self.auto, .none, .required].first { written($0) == given } ?? Self.tool(name)
    }
}

extension RawRepresentable<UInt32> {
    static func read(_ given: ChatValue) -> Any { (0..<9).compactMap(Self.init).first { written($0) == given }! }
}

extension Array: Readable {
    static func read(_ given: ChatValue) -> Any { (given.array ?? [given]).map { App.read($0, Element.self) } }
}

extension String: Readable {
    static func read(_ given: ChatValue) -> Any {
        given["$repeat"]?.array.map { String(repeating: $0[0].string!, count: $0[1].int!) } ?? given.string!
    }
}

extension Part: Readable {
    static func read(_ given: ChatValue) -> Any {
        if let run = given["$run"]?.array { return Part.run(id: run[0].int!, count: run[1].int!) }
        return given["$trusted"]?.string.map(Part.trusted) ?? Part.text(given.string!)
    }
}

extension Date: Readable {
    static func read(_ given: ChatValue) -> Any {
        let time = given["$time"]!.array!.map(\.int)
        let fields = DateComponents(
            year: time[0], month: time[1], day: time[2], hour: time[3], minute: time[4], second: time[5])
        return Calendar(identifier: .gregorian).date(from: fields)!
    }
}

private func untagged(_ given: ChatValue) -> ChatValue {
    if let text = given["$trusted"]?.string { return .trusted(text) }
    if let text = given["$json"]?.string { return .json(text) }
    if case .object(let fields) = given { return .object(fields.map { ($0, untagged($1)) }) }
    return given.array.map { .array($0.map(untagged)) } ?? given
}

private func summed(_ numbers: [some BinaryInteger]) -> ChatValue {
    if numbers.count <= 1000 { return .array(numbers.map { .int(Int($0)) }) }
    return ["$checksum": .int(numbers.reduce(0) { (31 * $0 + Int(truncatingIfNeeded: $1)) % 1_000_000_007 })]
}

private func written(_ value: Any) -> ChatValue {
    let mirror = Mirror(reflecting: value)
    if mirror.displayStyle == .optional { return mirror.children.first.map { written($0.value) } ?? .null }
    switch value {
    case is String, is Bool, is any BinaryInteger, is any ChatObject: return ChatValue(any: value)
    // An index has its offset in UTF-8 above its low 16 bits.
    case let index as String.Index: return .int(unsafeBitCast(index, to: Int.self) >> 16)
    case _ where type(of: value) == [Int].self: return summed(value as! [Int])
    case _ where type(of: value) == [UInt8].self: return summed(value as! [UInt8])
    case _ where type(of: value) == [UInt32].self: return summed(value as! [UInt32])
    case _ where mirror.displayStyle == .collection: return .array(mirror.children.map { written($0.value) })
    case _ where mirror.displayStyle == .enum:
        return .string("\(value)".map { $0.isUppercase ? "_\($0.lowercased())" : "\($0)" }.joined())
    default:
        let names = ["lowerBound": "start", "upperBound": "end"]
        return .object(mirror.children.map { (names[$0.label!] ?? $0.label!, written($0.value)) })
    }
}
