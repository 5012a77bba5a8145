import Foundation

extension ChatValue: Codable {
    /// The keys of messages, calls and tools, as OpenAI orders them.
    private static let firstKeys = ["role", "id", "type", "name", "description", "content", "reasoning_content"]

    /// A `Decoder` doesn't tell the order of keys, nor `1.0` from `1`. ``init(parsing:)`` does.
    public init(from decoder: any Decoder) throws {
        let container = try decoder.singleValueContainer()
        if container.decodeNil() {
            self = .null
        } else if let text = try? container.decode(String.self) {
            self = .string(text)
        } else if let value = try? container.decode(Bool.self) {
            self = .bool(value)
        } else if let number = try? container.decode(Double.self) {
            self =
                number == number.rounded()
                ? (try? .int(container.decode(Int.self))) ?? .double(number) : .double(number)
        } else if let items = try? container.decode([ChatValue].self) {
            self = .array(items)
        } else {
            func rank(_ key: String) -> (Int, String) { (Self.firstKeys.firstIndex(of: key) ?? .max, key) }
            self = .object(try container.decode([String: ChatValue].self).sorted { rank($0.key) < rank($1.key) })
        }
    }

    public func encode(to encoder: any Encoder) throws {
        var container = encoder.singleValueContainer()
        switch parsed {
        case .null: try container.encodeNil()
        case .bool(let value): try container.encode(value)
        case .int(let value): try container.encode(value)
        case .double(let value): try container.encode(value)
        case .string(let text), .trusted(let text): try container.encode(text)
        case .array(let items): try container.encode(items)
        case .object(let fields): try container.encode(Dictionary(fields) { $1 })
        case .json, .opaque: try container.encode(Decimal(string: jsonText))  // It throws for all but a huge integer.
        }
    }
}

/// Takes down an `Encodable` with its keys in the order of their declaration, which `JSONEncoder` loses.
final class ValueEncoder: Encoder {
    let codingPath: [any CodingKey] = []
    let userInfo: [CodingUserInfoKey: Any] = [:]
    private var leaf: ChatValue?
    private var isList = false
    private var items: [(key: String, encoder: ValueEncoder)] = []

    var value: ChatValue {
        leaf ?? (isList ? .array(items.map(\.encoder.value)) : .object(items.map { ($0.key, $0.encoder.value) }))
    }

    func container<Key>(keyedBy _: Key.Type) -> KeyedEncodingContainer<Key> { .init(Fields(owner: self)) }

    func singleValueContainer() -> any SingleValueEncodingContainer { Items(owner: self) }

    func unkeyedContainer() -> any UnkeyedEncodingContainer {
        isList = true
        return Items(owner: self)
    }

    private func child(_ key: String = "") -> ValueEncoder {
        items.append((key, ValueEncoder()))
        return items[items.count - 1].encoder
    }

    private struct Fields<Key: CodingKey>: KeyedEncodingContainerProtocol {
        let owner: ValueEncoder
        let codingPath: [any CodingKey] = []

        func encodeNil(forKey key: Key) { owner.child(key.stringValue).leaf = .null }
        func encode(_ value: some Encodable, forKey key: Key) { owner.child(key.stringValue).leaf = .init(any: value) }
        func superEncoder() -> any Encoder { owner.child("super") }
        func superEncoder(forKey key: Key) -> any Encoder { owner.child(key.stringValue) }
        func nestedUnkeyedContainer(forKey key: Key) -> any UnkeyedEncodingContainer {
            superEncoder(forKey: key).unkeyedContainer()
        }
        func nestedContainer<Inner>(keyedBy type: Inner.Type, forKey key: Key) -> KeyedEncodingContainer<Inner> {
            superEncoder(forKey: key).container(keyedBy: type)
        }
    }

    private struct Items: UnkeyedEncodingContainer, SingleValueEncodingContainer {
        let owner: ValueEncoder
        let codingPath: [any CodingKey] = []
        var count: Int { owner.items.count }

        func encodeNil() { encode(ChatValue.null) }
        func encode(_ value: some Encodable) { (owner.isList ? owner.child() : owner).leaf = .init(any: value) }
        func superEncoder() -> any Encoder { owner.child() }
        func nestedUnkeyedContainer() -> any UnkeyedEncodingContainer { owner.child().unkeyedContainer() }
        func nestedContainer<Inner>(keyedBy type: Inner.Type) -> KeyedEncodingContainer<Inner> {
            owner.child().container(keyedBy: type)
        }
    }
}
