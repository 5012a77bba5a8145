import CDottok
import Foundation

/// The one place that touches the managed layer, whose calls and whose close are safe from any thread.
final class Core: @unchecked Sendable {
    /// For the calls that need no tokenizer.
    static let fileless = Core()

    private var pointer: OpaquePointer?

    private init() {}

    init(file: Data, cacheSize: Int) throws {
        var settings = dottok_settings()
        settings.cache_size = cacheSize
        var error = dottok_error()
        pointer = file.withUnsafeBytes { dottok_managed_open($0.baseAddress, $0.count, &settings, &error) }
        if pointer == nil { throw TokError(&error) }
    }

    deinit { dottok_managed_free(pointer) }

    func close() { withExtendedLifetime(self) { dottok_managed_close(pointer) } }

    /// Makes a call on one text, which is not copied.
    func call<Result>(
        _ name: Int, _ flags: Flags = [], text: String, words: [UInt32] = [], read: (Reply) throws -> Result
    ) throws -> Result {
        var text = text
        var request = dottok_request()
        return try text.withUTF8 {
            (request.text, request.text_size) = (UnsafeRawPointer($0.baseAddress), $0.count)
            return try send(&request, name, flags, ids: [], words: words, read: read)
        }
    }

    func call<Result>(
        _ name: Int, _ flags: Flags = [], texts: Texts = Texts(), ids: [Int] = [], words: [UInt32] = [],
        value: ChatValue? = nil, buffer: UnsafeMutableRawBufferPointer? = nil, handle: Handle? = nil,
        read: (Reply) throws -> Result
    ) throws -> Result {
        var request = dottok_request()
        (request.buffer, request.buffer_size) = (buffer?.baseAddress, buffer?.count ?? 0)
        request.handle = handle?.pointer
        defer { withExtendedLifetime(handle) {} }
        return try (value?.tree() ?? []).withUnsafeBytes { tree in
            try texts.bytes.withUnsafeBytes { bytes in
                try texts.ends.withUnsafeBufferPointer { ends in
                    if !tree.isEmpty { (request.value, request.value_size) = (tree.baseAddress, tree.count) }
                    if !ends.isEmpty { (request.text, request.text_ends) = (bytes.baseAddress, ends.baseAddress) }
                    (request.text_size, request.text_count) = (bytes.count, ends.count)
                    return try send(&request, name, flags, ids: ids.map(UInt32.init(id:)), words: words, read: read)
                }
            }
        }
    }

    private func send<Result>(
        _ request: inout dottok_request, _ name: Int, _ flags: Flags, ids: [UInt32], words: [UInt32],
        read: (Reply) throws -> Result
    ) throws -> Result {
        var reply = dottok_reply()
        defer { withExtendedLifetime(self) { dottok_managed_release(&reply) } }
        (request.call, request.flags) = (UInt32(name), flags.rawValue)
        (request.id_count, request.word_count) = (ids.count, words.count)
        try withUnsafeTemporaryAllocation(of: dottok_error.self, capacity: 1) { error in
            let status = ids.withUnsafeBufferPointer { ids in
                words.withUnsafeBufferPointer { words in
                    (request.ids, request.words) = (ids.baseAddress, words.baseAddress)
                    return dottok_managed_call(pointer, &request, &reply, error.baseAddress)
                }
            }
            guard status == DOTTOK_OK else { throw TokError(error.baseAddress!) }
        }
        return try read(Reply(reply: reply))
    }
}

/// An object of the managed layer, which refuses a second thread while one is using it.
final class Handle: @unchecked Sendable {
    fileprivate let pointer: UnsafeMutableRawPointer?

    init(_ reply: Reply) { pointer = reply.reply.handle }

    deinit { dottok_managed_drop(pointer) }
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

    func data<Item>(of type: Item.Type, from start: UInt32, to end: UInt32) -> UnsafeBufferPointer<Item> {
        UnsafeBufferPointer(rebasing: data(of: type)[Int(start)..<Int(end)])
    }
}
