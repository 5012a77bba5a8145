import CDottok
import Foundation

/// The length that rows are padded to.
public enum Padding: UInt32, Sendable {
    case longest = 2
    case maxLength
}

/// Which text of a row is cut to fit.
public enum Truncation: UInt32, Sendable {
    case longestFirst = 2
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
    /// Rows and width.
    public let shape: [Int]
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

    /// One for each text, pair or overflow window.
    public var rows: Int { shape[0] }
    /// The length of every row.
    public var width: Int { shape[1] }

    /// What the model takes, under the names that exported models give their inputs.
    public var tensors: [String: InputTensor] {
        let matrices = ["input_ids": inputIds, "attention_mask": attentionMask, "token_type_ids": tokenTypeIds]
        return matrices.compactMapValues { $0.map { InputTensor(shape: shape, values: $0) } }
    }
}

extension Tokenizer {
    /// A model's inputs for a batch. The options are those of `transformers`, but `maxLength` alone does not truncate.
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
        // An offset becomes an index only with its string, which these name. With no post-processor, the reference's
        // sequence ids are wrong in overflow rows, and its type ids right.
        let needsTypeIds = returnOffsetsMapping && !hasPostProcessor
        let flags = Flags.encoding(addSpecialTokens, splitSpecialTokens)
            .with(DOTTOK_SPLIT_INTO_WORDS, if: batch.isSplit)
            .with(DOTTOK_WORD_IDS, if: returnWordIds || (returnOffsetsMapping && batch.isSplit))
            .with(DOTTOK_SEQUENCE_IDS, if: returnSequenceIds || returnOffsetsMapping)
            .with(DOTTOK_TYPE_IDS, if: returnTokenTypeIds == true || needsTypeIds)
            .with(DOTTOK_NO_TYPE_IDS, if: returnTokenTypeIds == false && !needsTypeIds)
            .with(DOTTOK_SPECIAL_TOKENS_MASK, if: returnSpecialTokensMask)
        let words = withUnsafeBytes(of: request) { Array($0.bindMemory(to: UInt32.self)) }

        return try core.call(DOTTOK_CALL_MODEL_INPUTS, flags, texts: batch.texts, words: words) { reply in
            let layout = reply.words
            func matrix(_ name: Int) -> [Int64]? {
                Swift.stride(from: 2, to: layout.count, by: 3).first { layout[$0] == name }.map {
                    Array(reply.data(of: Int64.self, from: layout[$0 + 1], to: layout[$0 + 2]))
                }
            }
            let (rows, mask) = (Int(layout[0]), matrix(DOTTOK_MATRIX_ATTENTION_MASK) ?? [])
            let (typeIds, wordIds) = (matrix(DOTTOK_MATRIX_TOKEN_TYPE_IDS), matrix(DOTTOK_MATRIX_WORD_IDS))
            let samples = matrix(DOTTOK_MATRIX_OVERFLOW_TO_SAMPLE_MAPPING)
            let sequenceIds = matrix(DOTTOK_MATRIX_SEQUENCE_IDS)
            let offsets = matrix(DOTTOK_MATRIX_OFFSET_MAPPING).map {
                let sequences = needsTypeIds ? zip(typeIds ?? [], mask).map(*) : sequenceIds ?? []
                return batch.ranges(
                    $0, samples: samples ?? Array(0..<Int64(rows)), sequences: sequences, words: wordIds)
            }
            return ModelInputs(
                shape: [rows, Int(layout[1])], inputIds: matrix(DOTTOK_MATRIX_INPUT_IDS) ?? [], attentionMask: mask,
                tokenTypeIds: needsTypeIds && !(returnTokenTypeIds ?? usesTypeIds) ? nil : typeIds,
                overflowToSampleMapping: samples, offsetMapping: offsets, wordIds: returnWordIds ? wordIds : nil,
                sequenceIds: returnSequenceIds ? sequenceIds : nil,
                specialTokensMask: matrix(DOTTOK_MATRIX_SPECIAL_TOKENS_MASK))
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
