import CDottok

/// The value tree of the managed layer. Every system that runs Swift is little-endian, as the tree is.
extension ChatValue {
    func tree() throws -> [UInt8] {
        var tree = [UInt8(DOTTOK_TREE_VERSION)]
        try write(to: &tree, depth: 0)
        return tree
    }

    init(tree reply: Reply) {
        var rest = UnsafeRawBufferPointer(reply.data(of: UInt8.self)).dropFirst()
        self.init(reading: &rest)
    }

    private func write(to tree: inout [UInt8], depth: Int) throws {
        guard depth <= DOTTOK_TREE_DEPTH_MAX else {
            throw TokError(.invalidArgument, "a value is over \(DOTTOK_TREE_DEPTH_MAX) levels deep: flatten it")
        }
        func put(_ tag: Int, count: Int) {
            tree.append(UInt8(tag))
            withUnsafeBytes(of: UInt32(clamping: count)) { tree += $0 }
        }
        func put(_ tag: Int, _ text: String) {
            put(tag, count: text.utf8.count)
            tree += text.utf8
        }
        switch self {
        case .null: tree.append(UInt8(DOTTOK_TAG_NONE))
        case .bool(let value): tree.append(UInt8(value ? DOTTOK_TAG_TRUE : DOTTOK_TAG_FALSE))
        case .int(let value): put(DOTTOK_TAG_JSON, value.description)
        case .double(let value) where value.isNaN: put(DOTTOK_TAG_JSON, "NaN")
        case .double(let value) where value.isInfinite: put(DOTTOK_TAG_JSON, value < 0 ? "-Infinity" : "Infinity")
        case .double(let value): put(DOTTOK_TAG_JSON, value.description)
        case .string(let text): put(DOTTOK_TAG_STRING, text)
        case .trusted(let text): put(DOTTOK_TAG_TRUSTED, text)
        case .json(let text): put(DOTTOK_TAG_JSON, text)
        case .opaque(let name): put(DOTTOK_TAG_OPAQUE, name)
        case .array(let items):
            put(DOTTOK_TAG_LIST, count: items.count)
            for item in items { try item.write(to: &tree, depth: depth + 1) }
        case .object(let fields):
            put(DOTTOK_TAG_DICT, count: fields.count)
            for (key, item) in fields {
                put(DOTTOK_TAG_STRING, key)
                try item.write(to: &tree, depth: depth + 1)
            }
        }
    }

    private init(reading rest: inout Slice<UnsafeRawBufferPointer>) {
        func next<Number: BitwiseCopyable>(_: Number.Type) -> Number {
            defer { rest = rest.dropFirst(MemoryLayout<Number>.size) }
            return rest.loadUnaligned(as: Number.self)
        }
        func text() -> String {
            let size = Int(next(UInt32.self))
            defer { rest = rest.dropFirst(size) }
            return String(decoding: UnsafeRawBufferPointer(rebasing: rest.prefix(size)), as: UTF8.self)
        }
        switch Int(next(UInt8.self)) {
        case DOTTOK_TAG_FALSE: self = false
        case DOTTOK_TAG_TRUE: self = true
        case DOTTOK_TAG_INTEGER: self = .int(Int(next(Int64.self)))
        case DOTTOK_TAG_FLOAT: self = .double((next(Double.self), text()).0)
        case DOTTOK_TAG_HUGE: self = .json((next(Double.self), text()).1)
        case DOTTOK_TAG_STRING: self = .string(text())
        case DOTTOK_TAG_LIST: self = .array((0..<next(UInt32.self)).map { _ in Self(reading: &rest) })
        case DOTTOK_TAG_DICT:
            self = .object(
                (0..<next(UInt32.self)).map { _ in (Self(reading: &rest).string ?? "", Self(reading: &rest)) })
        default: self = .null
        }
    }
}
