import CDottok
import Foundation

/// The length that rows are padded to.
public enum Padding: UInt32, Sendable {
    /// What the source file says, or else the longest row's.
    case stored = 1
    case longest
    case maxLength
}

/// Which text of a row is cut to fit.
public enum Truncation: UInt32, Sendable {
    /// What the source file says, or else the longer.
    case stored = 1
    case longestFirst
    case onlyFirst
    case onlySecond
}

/// One text of a row: a `String`, or a `[String]` of words that are split already.
public protocol TextOrWords {}

extension String: TextOrWords {}

extension [String]: TextOrWords {}

/// A matrix in the forms that inference engines take.
public struct InputTensor: Hashable, Sendable {
    /// Rows and width.
    public let shape: [Int]
    /// Row after row.
    public let values: [Int64]
    /// The bytes of ``values``, for ONNX Runtime's `ORTValue`.
    public var data: Data { values.withUnsafeBytes { Data($0) } }
    /// The values for Core ML's `MLShapedArray`, which has no 64-bit integers.
    public var int32Values: [Int32] { values.map(Int32.init(truncatingIfNeeded:)) }
}

/// A model's inputs. Each array is a matrix of ``shape``, row after row, unless it says otherwise.
public struct ModelInputs: Hashable, Sendable {
    /// One for each text, pair or overflow window.
    public let rows: Int
    /// The length of every row.
    public let width: Int
    /// The ids.
    public let inputIds: [Int64]
    /// 0 for padding, and 1 for the rest.
    public let attentionMask: [Int64]
    /// Which text of a pair each id belongs to, as the model counts them.
    public let tokenTypeIds: [Int64]?
    /// For each row, the index of its text.
    public let overflowToSampleMapping: [Int64]?
    /// Each id's part of its own text or word. Other tokens have an empty range at the start of the row's first.
    public let offsetMapping: [Range<String.Index>]?
    /// Each id's word in its own text, or -1.
    public let wordIds: [Int64]?
    /// 0 or 1 for the ids of the first or second text, or else -1.
    public let sequenceIds: [Int64]?
    /// 1 for the template's tokens and for padding.
    public let specialTokensMask: [Int64]?

    /// Rows and width.
    public var shape: [Int] { [rows, width] }

    /// What the model takes, under the names that exported models give their inputs.
    public var tensors: [String: InputTensor] {
        let matrices = ["input_ids": inputIds, "attention_mask": attentionMask, "token_type_ids": tokenTypeIds]
        return matrices.compactMapValues { $0.map { InputTensor(shape: shape, values: $0) } }
    }
}

extension Tokenizer {
    /// A model's inputs for a batch. The options are those of `transformers`, but `maxLength` alone does not truncate.
    /// Once padding or truncation is asked for, what is left out comes from the source file.
    public func modelInputs<Text: TextOrWords>(
        _ texts: [Text], textPair: [Text]? = nil, padding: Padding? = nil, truncation: Truncation? = nil,
        maxLength: Int? = nil, stride: Int = 0, paddingSide: Side? = nil, truncationSide: Side? = nil,
        padToMultipleOf: Int? = nil, padTokenId: Int? = nil, returnOverflowingTokens: Bool = false,
        returnTokenTypeIds: Bool? = nil, returnOffsetsMapping: Bool = false, returnWordIds: Bool = false,
        returnSequenceIds: Bool = false, returnSpecialTokensMask: Bool = false, addSpecialTokens: Bool = true,
        splitSpecialTokens: Bool = false
    ) throws -> ModelInputs {
        let batch = try Batch(texts, textPair)
        let request = dottok_inputs(
            pairs: textPair == nil ? 0 : 1, padding: padding?.rawValue ?? 0, truncation: truncation?.rawValue ?? 0,
            max_length: try maxLength.map { try UInt32($0, named: "maxLength", least: 1) } ?? 0,
            stride: try UInt32(stride, named: "stride"),
            padding_side: paddingSide?.rawValue ?? 0, truncation_side: truncationSide?.rawValue ?? 0,
            pad_to_multiple_of: try padToMultipleOf.map { try UInt32($0, named: "padToMultipleOf", least: 1) } ?? 0,
            overflow: returnOverflowingTokens ? 1 : 0, offsets: returnOffsetsMapping ? 1 : 0,
            pad_id: try UInt32(padTokenId ?? 0, named: "padTokenId"), has_pad_id: padTokenId == nil ? 0 : 1,
            rows: 0, width: 0)
        // An offset becomes an index only with its string, which these two name.
        let needsWordIds = returnWordIds || (returnOffsetsMapping && batch.isSplit)
        let needsSequenceIds = returnSequenceIds || returnOffsetsMapping
        let flags = Flags.encoding(addSpecialTokens, splitSpecialTokens).with(
            DOTTOK_SPLIT_INTO_WORDS, if: batch.isSplit
        )
        .with(DOTTOK_WORD_IDS, if: needsWordIds).with(DOTTOK_SEQUENCE_IDS, if: needsSequenceIds)
        .with(DOTTOK_SPECIAL_TOKENS_MASK, if: returnSpecialTokensMask)
        let words = withUnsafeBytes(of: request) { Array($0.bindMemory(to: UInt32.self)) }

        return try handle.call(DOTTOK_CALL_MODEL_INPUTS, flags, texts: batch.texts, words: words) { reply in
            let done = UnsafeRawBufferPointer(reply.words).load(as: dottok_inputs.self)
            let (rows, cells) = (Int(done.rows), Int(done.rows) * Int(done.width))
            var rest = reply.data(of: Int64.self)[...]
            func take(_ count: Int) -> [Int64] {
                defer { rest = rest.dropFirst(count) }
                return Array(UnsafeBufferPointer(rebasing: rest.prefix(count)))
            }
            let (ids, typeIds, mask, samples) = (take(cells), take(cells), take(cells), take(rows))
            let offsets = returnOffsetsMapping ? take(2 * cells) : nil
            let wordIds = needsWordIds ? take(cells) : nil
            let sequenceIds = needsSequenceIds ? take(cells) : []
            // With no post-processor, the reference's sequence ids are wrong in overflow rows, and its type ids right.
            let sequences = hasPostProcessor ? sequenceIds : zip(typeIds, mask).map { $0 * $1 }
            return ModelInputs(
                rows: rows, width: Int(done.width), inputIds: ids, attentionMask: mask,
                tokenTypeIds: returnTokenTypeIds ?? usesTypeIds ? typeIds : nil,
                overflowToSampleMapping: returnOverflowingTokens ? samples : nil,
                offsetMapping: offsets.map {
                    batch.ranges($0, samples: samples, sequences: sequences, words: wordIds)
                },
                wordIds: returnWordIds ? wordIds : nil, sequenceIds: returnSequenceIds ? sequenceIds : nil,
                specialTokensMask: returnSpecialTokensMask ? take(cells) : nil)
        }
    }
}

/// The texts of a batch in the core's order, in which those of a pair follow each other.
private struct Batch {
    let isSplit: Bool
    private let textsInRow: Int
    private let pieces: [[String]]

    init<Text: TextOrWords>(_ firsts: [Text], _ seconds: [Text]?) throws {
        if let seconds, seconds.count != firsts.count {
            throw TokError(
                .invalidArgument, "there are \(firsts.count) texts and \(seconds.count) pairs: give one for each")
        }
        isSplit = Text.self != String.self
        textsInRow = seconds == nil ? 1 : 2
        let texts = seconds.map { zip(firsts, $0).flatMap { [$0, $1] } } ?? firsts
        pieces = try texts.map(Self.pieces(of:))
    }

    /// The words, or the whole text alone. There is always one.
    private static func pieces(of text: some TextOrWords) throws -> [String] {
        if let whole = text as? String { return [whole] }
        guard let words = text as? [String] else {
            throw TokError(.invalidArgument, "a text must be a String or a [String], not \(type(of: text))")
        }
        return words.isEmpty ? [""] : words
    }

    var texts: Texts {
        var texts = Texts()
        for words in pieces {
            for (index, word) in words.enumerated() { texts.append(word, goesOn: index < words.count - 1) }
        }
        return texts
    }

    func ranges(_ offsets: [Int64], samples: [Int64], sequences: [Int64], words: [Int64]?) -> [Range<String.Index>] {
        var finders = pieces.map { $0.map(IndexFinder.init) }
        return sequences.indices.map { cell in
            let text =
                Int(samples[cell / (sequences.count / samples.count)]) * textsInRow + Int(max(sequences[cell], 0))
            let word = isSplit ? Int(max(words?[cell] ?? 0, 0)) : 0
            return finders[text][word].range(Int(offsets[2 * cell]), Int(offsets[2 * cell + 1]))
        }
    }
}
