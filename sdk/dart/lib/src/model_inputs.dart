import 'dart:typed_data';

import 'abi.dart' as abi;
import 'core.dart';
import 'tok_exception.dart';

/// The side of a text that is cut off, or padded.
enum Side {
  /// The end.
  right,

  /// The start.
  left,
}

/// How far `Tokenizer.modelInputs` pads each row.
enum PaddingStrategy {
  /// Not at all, so the rows must be equally long.
  none(abi.padOff),

  /// To the longest row.
  longest(abi.padLongest),

  /// To the maximum length.
  maxLength(abi.padMaxLength);

  const PaddingStrategy(this._code);
  final int _code;
}

/// Which text `Tokenizer.modelInputs` cuts when a row is too long.
enum TruncationStrategy {
  /// Neither.
  none(abi.truncateOff),

  /// The longer of a pair.
  longestFirst(abi.truncateLongestFirst),

  /// The first of a pair.
  onlyFirst(abi.truncateOnlyFirst),

  /// The second of a pair.
  onlySecond(abi.truncateOnlySecond);

  const TruncationStrategy(this._code);
  final int _code;
}

List<int> codesOf(PaddingStrategy padding, TruncationStrategy truncation) => [padding._code, truncation._code];

/// Matrices of [shape], each flat, row after row.
final class ModelInputs {
  ModelInputs._(this.rows, this.width, this._matrices);

  final Map<int, Int64List> _matrices;

  /// The number of rows.
  final int rows;

  /// The length of each row.
  final int width;

  /// The ids.
  Int64List get inputIds => _matrices[abi.matrixInputIds]!;

  /// Each token's type, if the model takes them or they were asked for.
  Int64List? get tokenTypeIds => _matrices[abi.matrixTokenTypeIds];

  /// 1 for a token, and 0 for padding.
  Int64List get attentionMask => _matrices[abi.matrixAttentionMask]!;

  /// For each row, the index of its text; if overflowing tokens were asked for.
  Int64List? get overflowToSampleMapping => _matrices[abi.matrixOverflowToSampleMapping];

  /// Each token's start and end in its text, if asked for.
  Int64List? get offsetMapping => _matrices[abi.matrixOffsetMapping];

  /// The index of each token's word, or -1; if asked for.
  Int64List? get wordIds => _matrices[abi.matrixWordIds];

  /// 0 for a token of the first text, 1 of the second, else -1; if asked for.
  Int64List? get sequenceIds => _matrices[abi.matrixSequenceIds];

  /// 1 for padding and for a special token that was added, if asked for.
  Int64List? get specialTokensMask => _matrices[abi.matrixSpecialTokensMask];

  /// The rows and the width, as ONNX Runtime takes a shape.
  List<int> get shape => [rows, width];

  /// What a model takes, under the names that its ONNX export has.
  Map<String, Int64List> get tensors => {
    'input_ids': inputIds,
    'attention_mask': attentionMask,
    if (tokenTypeIds case final ids?) 'token_type_ids': ids,
  };
}

/// [texts] and [pairs] hold strings, or else lists of words.
ModelInputs modelInputsIn(Core core, List<Object> texts, List<Object>? pairs, int flags, List<int> fields) {
  if (pairs != null && pairs.length != texts.length) {
    throw invalid('there are ${texts.length} texts, but ${pairs.length} pairs');
  }
  final isSplit = texts.firstOrNull is List;
  final flat = <String>[];
  final goesOn = <int>[];
  for (final (index, first) in texts.indexed) {
    for (final text in [first, if (pairs != null) pairs[index]]) {
      if (!isSplit && text is String) {
        flat.add(text);
      } else if (isSplit && text is List && text.every((word) => word is String)) {
        goesOn.addAll([for (var at = 0; at < text.length - 1; at++) flat.length + at]);
        flat.addAll(text.isEmpty ? const [''] : text.cast());
      } else {
        throw invalid('the texts must all be strings, or all be lists of words');
      }
    }
  }

  final Reply(:numbers, :words) = core.call(
    abi.callModelInputs,
    flags: flags | (isSplit ? abi.splitIntoWords : 0),
    texts: flat,
    goesOn: goesOn,
    words: fields,
  );
  // Copies, because a runtime may take a list's whole buffer.
  final data = numbers.buffer.asInt64List();
  return ModelInputs._(words[0], words[1], {
    for (var at = 2; at < words.length; at += 3) words[at]: data.sublist(words[at + 1], words[at + 2]),
  });
}
