import 'dart:typed_data';

/// What went wrong, by what an app can do about it.
enum TokErrorKind {
  /// An argument is out of range, or doesn't go with another.
  invalidArgument,

  /// The file can't be read, is not a `.tok`, is damaged, or is too new.
  badFile,

  /// The package lacks something that the file, the call or this system needs.
  featureMissing,

  /// An id is not in the vocabulary.
  unknownId,

  /// The input or the result is past a limit.
  limit,

  /// The chat template is missing, or it refused the messages.
  chatTemplate,

  /// The system gave no more memory. The tokenizer still works.
  outOfMemory,

  /// The tokenizer has been closed.
  closed,
}

/// Any failure of dottok's.
final class TokException implements Exception {
  /// A failure of this [kind].
  const TokException(this.kind, this.message);

  /// What went wrong.
  final TokErrorKind kind;

  /// The cause and the cure.
  final String message;

  @override
  String toString() => 'TokException (${kind.name}): $message';
}

TokException invalid(String message) => TokException(TokErrorKind.invalidArgument, message);

/// The core's numbers have 32 bits, and a wider one must not wrap around.
int word(int value, String name, {int least = 0}) {
  if (value < least || value > 0xFFFFFFFF) {
    throw invalid('$name must be from $least to 4294967295, not $value');
  }
  return value;
}

/// An id that doesn't fit 32 bits becomes one that no vocabulary has.
int narrowId(int id) => id >>> 32 == 0 ? id : 0xFFFFFFFF;

Uint32List narrowIds(List<int> ids) {
  if (ids is Uint32List) return ids;
  final narrow = Uint32List(ids.length);
  for (var index = 0; index < narrow.length; index++) {
    narrow[index] = narrowId(ids[index]);
  }
  return narrow;
}
