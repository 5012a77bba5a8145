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
  none,

  /// As the source file said, or else to the longest row.
  stored,

  /// To the longest row.
  longest,

  /// To the maximum length.
  maxLength,
}

/// Which text `Tokenizer.modelInputs` cuts when a row is too long.
enum TruncationStrategy {
  /// Neither.
  none,

  /// As the source file said, or else the longer.
  stored,

  /// The longer of a pair.
  longestFirst,

  /// The first of a pair.
  onlyFirst,

  /// The second of a pair.
  onlySecond,
}

/// Matrices of [shape], each flat, row after row.
final class ModelInputs {
  ModelInputs._(
    this.rows,
    this.width, {
    required this.inputIds,
    required this.tokenTypeIds,
    required this.attentionMask,
    required this.overflowToSampleMapping,
    required this.offsetMapping,
    required this.wordIds,
    required this.sequenceIds,
    required this.specialTokensMask,
  });

  /// The number of rows.
  final int rows;

  /// The length of each row.
  final int width;

  /// The ids.
  final Int64List inputIds;

  /// Each token's type, if the model takes them or they were asked for.
  final Int64List? tokenTypeIds;

  /// 1 for a token, and 0 for padding.
  final Int64List attentionMask;

  /// For each row, the index of its text; if overflowing tokens were asked for.
  final Int64List? overflowToSampleMapping;

  /// Each token's start and end in its text, if asked for.
  final Int64List? offsetMapping;

  /// The index of each token's word, or -1; if asked for.
  final Int64List? wordIds;

  /// 0 for a token of the first text, 1 of the second, else -1; if asked for.
  final Int64List? sequenceIds;

  /// 1 for padding and for a special token that was added, if asked for.
  final Int64List? specialTokensMask;

  /// The rows and the width, as ONNX Runtime takes a shape.
  List<int> get shape => [rows, width];

  /// What a model takes, under the names that its ONNX export has.
  Map<String, Int64List> get tensors => {
    'input_ids': inputIds,
    'attention_mask': attentionMask,
    if (tokenTypeIds case final ids?) 'token_type_ids': ids,
  };
}

/// The places in a dottok_inputs of the fields that decide what it gives.
const _overflow = 8, _offsets = 9, _rows = 12, _width = 13;

/// [texts] and [pairs] hold strings, or else lists of words.
ModelInputs modelInputsIn(
  Core core,
  List<Object> texts,
  List<Object>? pairs,
  int flags,
  List<int> fields,
  bool? withTypeIds,
) {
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

  final Reply(:matrices, :words) = core.call(
    abi.callModelInputs,
    flags: flags | (isSplit ? abi.splitIntoWords : 0),
    texts: flat,
    goesOn: goesOn,
    words: fields,
  );
  final rows = words[_rows], cells = rows * words[_width];
  var end = 0;
  // Copies, because a runtime may take a list's whole buffer.
  Int64List next(int count) => matrices.sublist(end, end += count);
  Int64List? keptIf(bool isWanted, Int64List matrix) => isWanted ? matrix : null;
  return ModelInputs._(
    rows,
    words[_width],
    inputIds: next(cells),
    tokenTypeIds: keptIf(withTypeIds ?? core.setting(abi.usesTypeIds) == 1, next(cells)),
    attentionMask: next(cells),
    overflowToSampleMapping: keptIf(words[_overflow] != 0, next(rows)),
    offsetMapping: words[_offsets] != 0 ? next(2 * cells) : null,
    wordIds: flags & abi.wordIds != 0 ? next(cells) : null,
    sequenceIds: flags & abi.sequenceIds != 0 ? next(cells) : null,
    specialTokensMask: flags & abi.specialTokensMask != 0 ? next(cells) : null,
  );
}
