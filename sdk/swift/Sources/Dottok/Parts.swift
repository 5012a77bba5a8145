import CDottok

/// A piece of a prompt. A string literal is ``text(_:)``.
public enum Part: Hashable, Sendable, ExpressibleByStringInterpolation {
    /// Text that never gives a control token, such as what a user typed.
    case text(String)
    /// Your own text, which may spell control tokens.
    case trusted(String)
    /// One id, `count` times, such as the rows of an image.
    case run(id: Int, count: Int)

    public init(stringLiteral text: String) { self = .text(text) }
}

extension Tokenizer {
    /// The ids of the parts as one text, with no template, and where each run stands among them.
    public func encodeParts(_ parts: [Part]) throws -> (ids: [Int], runSpans: [Range<Int>]) {
        var texts = Texts()
        var records: [UInt32] = []
        for part in parts {
            switch part {
            case .text(let text):
                texts.append(text)
                records += [UInt32(DOTTOK_PART_UNTRUSTED), 0, 0, 0]
            case .trusted(let text):
                texts.append(text)
                records += [UInt32(DOTTOK_PART_TRUSTED), 0, 0, 0]
            case .run(let id, let count):
                texts.append("")
                records += [UInt32(DOTTOK_PART_RUN), try UInt32(count, named: "a run's count"), UInt32(id: id), 0]
            }
        }
        return try core.call(DOTTOK_CALL_ENCODE_PARTS, texts: texts, words: records) { reply in
            let runs = reply.words.withMemoryRebound(to: dottok_part.self) { $0.filter { $0.kind == DOTTOK_PART_RUN } }
            return (reply.ids, runs.map { Int($0.start)..<Int($0.start) + Int($0.size) })
        }
    }

    /// Repeats each image or video placeholder by the next of `counts`.
    ///
    /// - Parameters:
    ///   - ids: A prompt, with one placeholder for each image or video.
    ///   - counts: How many rows the vision encoder gives for each.
    ///   - imageTokenId: The placeholder for images, in place of the file's.
    ///   - videoTokenId: The placeholder for videos, in place of the file's.
    ///   - strict: Throws unless there are as many counts as placeholders.
    public func expandMedia(
        _ ids: [Int], counts: [Int], imageTokenId: Int? = nil, videoTokenId: Int? = nil, strict: Bool = true
    ) throws -> [Int] {
        let image = try UInt32(imageTokenId ?? 0, named: "imageTokenId")
        let media = [image, try UInt32(videoTokenId ?? 0, named: "videoTokenId"), 0, strict ? 1 : 0]
        let words = media + (try counts.map { try UInt32($0, named: "a count") })
        return try core.call(DOTTOK_CALL_EXPAND_MEDIA, ids: ids, words: words, read: \.ids)
    }
}
