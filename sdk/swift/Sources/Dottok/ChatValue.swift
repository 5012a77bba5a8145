import CDottok
import Foundation

/// What a chat template can see: a message's content, a tool's schema or a variable. Write it as a literal, which
/// keeps the order of its keys, since that can change the prompt.
public enum ChatValue: Sendable {
    case null
    case bool(Bool)
    case int(Int)
    case double(Double)
    /// Text that never gives a control token.
    case string(String)
    /// Your own text, which may spell control tokens.
    case trusted(String)
    /// A value in JSON, whose strings are all untrusted.
    case json(String)
    case array([ChatValue])
    case object([(key: String, value: ChatValue)])
    /// Something such as an image, by the name of its type. A template may look for it, but not print it.
    case opaque(String)

    /// The value of strings, numbers, arrays, dictionaries and anything `Encodable`. A struct's keys keep the order of
    /// their declaration. A `Dictionary` has none, so its keys are sorted.
    public init(any value: Any?) {
        switch value {
        case nil, is NSNull: self = .null
        case let value as ChatValue: self = value
        case let object as any ChatObject: self = object.value
        case let text as String: self = .string(text)
        case let text as Substring: self = .string(String(text))
        case let number as NSNumber: self = Self(number: number)
        case let number as any BinaryInteger: self = .json(number.description)
        case let url as URL: self = .string(url.absoluteString)
        case let date as Date: self = .string(ISO8601DateFormatter().string(from: date))
        case is Data: self = .opaque("Data")
        case let items as [Any?]: self = .array(items.map(Self.init(any:)))
        case let fields as [String: Any?]:
            self = .object(fields.sorted { $0.key < $1.key }.map { ($0.key, Self(any: $0.value)) })
        case let other?:
            let encoder = ValueEncoder()
            let isEncoded = (try? (other as? any Encodable)?.encode(to: encoder)) != nil
            self = isEncoded ? encoder.value : .opaque(String(describing: type(of: other)))
        }
    }

    /// A cast would take 1 for true, and 2.0 for 2.
    private init(number: NSNumber) {
        switch String(cString: number.objCType) {
        case "c" where number === NSNumber(value: number.boolValue), "B": self = .bool(number.boolValue)
        case "f": self = .double(Double(number.floatValue.description) ?? number.doubleValue)
        case "d": self = .double(number.doubleValue)
        default: self = Int(number.stringValue).map(Self.int) ?? .json(number.stringValue)
        }
    }
}

extension ChatValue: ExpressibleByBooleanLiteral, ExpressibleByIntegerLiteral, ExpressibleByFloatLiteral,
    ExpressibleByStringInterpolation, ExpressibleByArrayLiteral, ExpressibleByDictionaryLiteral
{
    public init(booleanLiteral value: Bool) { self = .bool(value) }
    public init(integerLiteral value: Int) { self = .int(value) }
    public init(floatLiteral value: Double) { self = .double(value) }
    public init(stringLiteral value: String) { self = .string(value) }
    public init(arrayLiteral items: ChatValue...) { self = .array(items) }
    public init(dictionaryLiteral fields: (String, ChatValue)...) { self = .object(fields) }
}

extension ChatValue {
    /// Reads JSON. Keys keep their order, and numbers their kind.
    public init(parsing json: String) throws {
        self = try Core.fileless.call(DOTTOK_CALL_READ_JSON, value: .json(json), read: Self.init(tree:))
    }

    /// The value as JSON. What was trusted is plain text in it.
    public var jsonText: String {
        get throws { try Core.fileless.call(DOTTOK_CALL_WRITE_JSON, value: self, read: \.text) }
    }

    /// The value as a type of your own, such as a tool's arguments.
    public func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
        try JSONDecoder().decode(type, from: Data(jsonText.utf8))
    }

    /// A field of an object, unless it is null.
    public subscript(key: String) -> ChatValue? {
        guard case .object(let fields) = parsed, let field = fields.last(where: { $0.key == key }) else { return nil }
        return if case .null = field.value { nil } else { field.value }
    }

    /// The text of a string.
    public var string: String? {
        switch parsed {
        case .string(let text), .trusted(let text): text
        default: nil
        }
    }

    /// The items of an array.
    public var array: [ChatValue]? { if case .array(let items) = parsed { items } else { nil } }
    /// A boolean's value.
    public var bool: Bool? { if case .bool(let value) = parsed { value } else { nil } }
    /// An integer's value.
    public var int: Int? { if case .int(let value) = parsed { value } else { nil } }
    /// Any number's value.
    public var double: Double? { if case .double(let value) = parsed { value } else { int.map(Double.init) } }

    /// JSON that is not valid stays as it is, and is an error in a call.
    var parsed: ChatValue { if case .json(let text) = self { (try? Self(parsing: text)) ?? self } else { self } }
}

/// Values are equal as their JSON is, whatever the order of its keys; but trusted text is not equal to plain text.
extension ChatValue: Hashable {
    public static func == (left: Self, right: Self) -> Bool { left.identity == right.identity }
    public func hash(into hasher: inout Hasher) { hasher.combine(identity) }

    private enum Identity: Hashable {
        case null
        case bool(Bool)
        case int(Int)
        case double(Double)
        case string(String)
        case marked(String, String)
        case array([ChatValue])
        case object([String: ChatValue])
    }

    private var identity: Identity {
        switch parsed {
        case .null: .null
        case .bool(let value): .bool(value)
        case .int(let value): .int(value)
        case .double(let value): Int(exactly: value).map(Identity.int) ?? .double(value)
        case .string(let text): .string(text)
        case .trusted(let text): .marked("trusted", text)
        case .json(let text): .marked("json", text)
        case .opaque(let name): .marked("opaque", name)
        case .array(let items): .array(items)
        case .object(let fields): .object(Dictionary(fields) { $1 })
        }
    }
}
