import Dottok

/// A line of the conformance suite, whose head describes it.
struct Case {
    let model: String, call: String
    let fields: [String: String]

    init(_ line: Substring) {
        let parts = line.split(separator: "\t").map(String.init)
        (model, call) = (parts[0], parts[1])
        let pairs = parts.dropFirst(2).map { $0.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false) }
        fields = Dictionary(uniqueKeysWithValues: pairs.map { (String($0[0]), String($0[1])) })
    }

    func ints(_ key: String) -> [Int]? { fields[key]?.split(separator: ",").map { Int($0)! } }
    func int(_ key: String) -> Int? { ints(key)?.first }
    func flag(_ key: String) -> Bool? { fields[key].map { $0 == "true" } }
    func string(_ key: String) -> String? { strings(key)?.first }
    func side(_ key: String) -> Side? { string(key).map { $0 == "left" ? .left : .right } }
    var text: String { String(repeating: string("text")!, count: int("repeat") ?? 1) }

    func strings(_ key: String) -> [String]? {
        fields[key]?.split(separator: ",").map { item in
            let pieces = item.dropFirst().dropLast().split(separator: "%", omittingEmptySubsequences: false)
            let escaped = pieces.dropFirst().flatMap { [UInt16($0.prefix(4), radix: 16)!] + $0.dropFirst(4).utf16 }
            return String(decoding: pieces[0].utf16 + escaped, as: UTF16.self)
        }
    }
}

func spelled(_ value: Any?) -> String {
    switch value {
    case nil: return "none"
    case let text as String:
        let units = text.utf16.map { unit in
            let hex = String(0x10000 + Int(unit), radix: 16, uppercase: true).dropFirst()
            return (32..<127).contains(unit) && !"%,'".utf16.contains(unit)
                ? "\(Unicode.Scalar(UInt8(unit)))" : "%\(hex)"
        }
        return "'\(units.joined())'"
    case let items as [Any]: return items.map(spelled).filter { !$0.isEmpty }.joined(separator: ",")
    case let other?: return "\(other)"
    }
}

func checksum(_ numbers: some Sequence<some BinaryInteger>) -> Int {
    numbers.reduce(0) { (31 * $0 + Int($1)) % 1_000_000_007 }
}

func utf16(_ range: Range<String.Index>, in text: String) -> [Int] {
    [range.lowerBound.utf16Offset(in: text), range.upperBound.utf16Offset(in: text)]
}
