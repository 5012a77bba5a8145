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

    /// The value of strings, numbers, arrays and dictionaries, as `JSONSerialization` and other libraries pass them. A
    /// `Dictionary` has no order, so its keys are sorted.
    public init(any value: Any?) {
        switch value {
        case nil, is NSNull: self = .null
        case let value as ChatValue: self = value
        case let text as String: self = .string(text)
        case let number as NSNumber: self = Self(number: number)
        case let items as [Any?]: self = .array(items.map(Self.init(any:)))
        case let fields as [String: Any?]:
            self = .object(fields.sorted { $0.key < $1.key }.map { ($0.key, Self(any: $0.value)) })
        case let other?: self = .opaque(String(describing: type(of: other)))
        }
    }

    /// A cast would take 1 for true, and 2.0 for 2.
    private init(number: NSNumber) {
        switch String(cString: number.objCType) {
        case "c" where number === NSNumber(value: number.boolValue), "B": self = .bool(number.boolValue)
        case "f": self = .double(Double(number.floatValue.description) ?? number.doubleValue)
        case "d": self = .double(number.doubleValue)
        default: self = .json(number.stringValue)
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

/// A value as the words and texts of a managed call.
struct ValueWriter {
    private static let depthMax = 200
    private(set) var words: [UInt32] = []
    private(set) var texts = Texts()

    mutating func write(_ value: ChatValue, depth: Int = 0) throws {
        guard depth <= Self.depthMax else {
            throw TokError(.invalidArgument, "the messages, tools or variables are over \(Self.depthMax) levels deep")
        }
        switch value {
        case .null: put(DOTTOK_VALUE_JSON, "null")
        case .bool(let value): put(DOTTOK_VALUE_JSON, value.description)
        case .int(let value): put(DOTTOK_VALUE_JSON, value.description)
        case .double(let value) where value.isNaN: put(DOTTOK_VALUE_JSON, "NaN")
        case .double(let value) where value.isInfinite: put(DOTTOK_VALUE_JSON, value < 0 ? "-Infinity" : "Infinity")
        case .double(let value): put(DOTTOK_VALUE_JSON, value.description)
        case .string(let text): put(DOTTOK_VALUE_STRING, text)
        case .trusted(let text): put(DOTTOK_VALUE_TRUSTED, text)
        case .json(let text): put(DOTTOK_VALUE_JSON, text)
        case .opaque(let name): put(DOTTOK_VALUE_OPAQUE, name)
        case .array(let items):
            put(DOTTOK_VALUE_LIST, count: items.count)
            for item in items { try write(item, depth: depth + 1) }
        case .object(let fields):
            put(DOTTOK_VALUE_DICT, count: fields.count)
            for (key, item) in fields {
                put(DOTTOK_VALUE_STRING, key)
                try write(item, depth: depth + 1)
            }
        }
    }

    private mutating func put(_ kind: Int, _ text: String) {
        put(kind, count: 0)
        texts.append(text)
    }

    private mutating func put(_ kind: Int, count: Int) {
        words.append(UInt32(truncatingIfNeeded: kind | count << DOTTOK_VALUE_BITS))
    }
}
