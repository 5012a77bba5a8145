import CDottok

/// The flags of dottok.h.
struct Flags: OptionSet, Sendable {
    let rawValue: UInt32

    static func encoding(_ addSpecialTokens: Bool, _ splitSpecialTokens: Bool, continuation: Bool = false) -> Flags {
        Flags().with(DOTTOK_NO_SPECIAL_TOKENS, if: !addSpecialTokens || continuation)
            .with(DOTTOK_SPLIT_SPECIAL_TOKENS, if: splitSpecialTokens).with(DOTTOK_NO_PREFIX_SPACE, if: continuation)
    }

    static func decoding(_ skipSpecialTokens: Bool, _ skipUnknownIds: Bool) -> Flags {
        Flags().with(DOTTOK_SKIP_SPECIAL_TOKENS, if: skipSpecialTokens).with(
            DOTTOK_SKIP_UNKNOWN_IDS, if: skipUnknownIds)
    }

    func with(_ flag: Int, if wanted: Bool = true) -> Flags {
        wanted ? Flags(rawValue: rawValue | UInt32(flag)) : self
    }
}

/// Texts laid end to end. Past 4 GiB the ends are wrong, but such input is refused before they are read.
struct Texts: Sendable {
    private(set) var bytes: [UInt8] = []
    private(set) var ends: [UInt32] = []

    init(_ texts: [String] = []) {
        for text in texts { append(text) }
    }

    /// `goesOn` marks a word that is not the last of its text.
    mutating func append(_ text: String, goesOn: Bool = false) {
        bytes.append(contentsOf: text.utf8)
        ends.append(UInt32(truncatingIfNeeded: bytes.count) | (goesOn ? 1 << 31 : 0))
    }
}

extension UInt32 {
    /// A number that is out of range becomes an id that no vocabulary has.
    init(id: Int) { self = UInt32(exactly: id) ?? .max }

    /// A count or a length. One that is too large is as good as unlimited.
    init(_ value: Int, named name: String, least: Int = 0) throws {
        guard value >= least else {
            throw TokError(.invalidArgument, "\(name) must be at least \(least), not \(value)")
        }
        self = Swift.min(UInt32(clamping: value), .max - 1)
    }
}

/// Turns UTF-8 offsets into a string's indices. It goes on from the last one, because a string that came from
/// Objective-C has to be walked.
struct IndexFinder {
    private let bytes: String.UTF8View
    private var index: String.Index
    private var offset = 0

    init(_ text: String) { (bytes, index) = (text.utf8, text.startIndex) }

    mutating func range(_ start: Int, _ end: Int) -> Range<String.Index> {
        let lower = move(to: start)
        return lower..<move(to: max(start, end))
    }

    private mutating func move(to target: Int) -> String.Index {
        guard
            let found = bytes.index(
                index, offsetBy: target - offset, limitedBy: target < offset ? bytes.startIndex : bytes.endIndex)
        else { return bytes.endIndex }
        (index, offset) = (found, target)
        return found
    }
}
