import CDottok
import Foundation

/// The one place that touches the managed C layer, whose calls and whose close are safe from any thread.
final class Handle: @unchecked Sendable {
    private let pointer: OpaquePointer

    init(file: Data, cacheSize: Int) throws {
        var settings = dottok_settings()
        settings.cache_size = cacheSize
        var error = dottok_error()
        guard let opened = file.withUnsafeBytes({ dottok_managed_open($0.baseAddress, $0.count, &settings, &error) })
        else { throw TokError(error) }
        pointer = opened
    }

    deinit { dottok_managed_free(pointer) }

    func close() { withExtendedLifetime(self) { dottok_managed_close(pointer) } }

    /// Makes a call on one text, which is not copied.
    func call<Result>(
        _ name: Int, _ flags: Flags = [], text: String, words: [UInt32] = [], read: (Reply) -> Result
    ) throws -> Result {
        var text = text
        return try text.withUTF8 { try send(name, flags, bytes: $0, ends: nil, ids: [], words: words, read: read) }
    }

    func call<Result>(
        _ name: Int, _ flags: Flags = [], texts: Texts = Texts(), ids: [Int] = [], words: [UInt32] = [],
        read: (Reply) -> Result
    ) throws -> Result {
        try texts.bytes.withUnsafeBufferPointer { bytes in
            try texts.ends.withUnsafeBufferPointer { ends in
                try send(
                    name, flags, bytes: bytes, ends: ends, ids: ids.map(UInt32.init(id:)), words: words, read: read)
            }
        }
    }

    private func send<Result>(
        _ name: Int, _ flags: Flags, bytes: UnsafeBufferPointer<UInt8>, ends: UnsafeBufferPointer<UInt32>?,
        ids: [UInt32], words: [UInt32], read: (Reply) -> Result
    ) throws -> Result {
        var reply = dottok_reply()
        var error = dottok_error()
        defer { withExtendedLifetime(self) { dottok_managed_release(&reply) } }
        let status = ids.withUnsafeBufferPointer { ids in
            words.withUnsafeBufferPointer { words in
                var request = dottok_request(
                    call: UInt32(name), flags: flags.rawValue,
                    text: ends?.isEmpty == true ? nil : bytes.baseAddress, text_size: bytes.count,
                    text_ends: ends?.baseAddress, text_count: ends?.count ?? 0,
                    ids: ids.baseAddress, id_count: ids.count, words: words.baseAddress, word_count: words.count)
                return dottok_managed_call(pointer, &request, &reply, &error)
            }
        }
        guard status == DOTTOK_OK else { throw TokError(error) }
        return read(Reply(reply: reply))
    }
}

/// What a call gave. It is valid only until the call's `read` returns.
struct Reply {
    fileprivate let reply: dottok_reply

    var count: Int { reply.count }
    var words: UnsafeBufferPointer<UInt32> { UnsafeBufferPointer(start: reply.words, count: reply.word_count) }
    var text: String { String(decoding: data(of: UInt8.self), as: UTF8.self) }

    var ids: [Int] {
        let narrow = data(of: UInt32.self)
        return Array(unsafeUninitializedCapacity: narrow.count) { wide, count in
            guard let from = narrow.baseAddress, let to = wide.baseAddress else { return }
            for index in 0..<narrow.count { to[index] = Int(truncatingIfNeeded: from[index]) }
            count = narrow.count
        }
    }

    func data<Item>(of _: Item.Type) -> UnsafeBufferPointer<Item> {
        let count = reply.count * reply.item_size / MemoryLayout<Item>.stride
        return UnsafeBufferPointer(start: reply.data?.assumingMemoryBound(to: Item.self), count: count)
    }

    /// The data, cut at each of the words.
    func rows<Item, Row>(of type: Item.Type, _ make: (UnsafeBufferPointer<Item>) -> Row) -> [Row] {
        let items = data(of: type)
        var start = 0
        return words.map { end in
            defer { start = Int(end) }
            return make(UnsafeBufferPointer(rebasing: items[start..<Int(end)]))
        }
    }
}
