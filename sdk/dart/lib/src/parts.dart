import 'dart:typed_data';

import 'abi.dart' as abi;
import 'core.dart';
import 'tok_exception.dart';

/// The indices from `start` up to, and without, `end`.
typedef Span = ({int start, int end});

/// A piece of a prompt, for `Tokenizer.encodeParts`.
final class Part {
  /// Text from anyone: what looks like a control token stays plain text.
  const Part.text(String text) : this._(abi.partUntrusted, text, 0, 0);

  /// The app's own text, whose control tokens count.
  const Part.trusted(String text) : this._(abi.partTrusted, text, 0, 0);

  /// One [id], [count] times, such as the room for an image.
  const Part.run(int id, int count) : this._(abi.partRun, '', id, count);

  const Part._(this._kind, this._text, this._id, this._count);

  final int _kind;
  final String _text;
  final int _id;
  final int _count;
}

({Uint32List ids, List<Span> runSpans}) encodePartsIn(Core core, List<Part> parts) {
  // Each is a dottok_part: the kind, the size, the id and the start.
  final Reply(:numbers, :words) = core.call(
    abi.callEncodeParts,
    texts: [for (final part in parts) part._text],
    words: [
      for (final part in parts) ...[part._kind, word(part._count, 'count'), narrowId(part._id), 0],
    ],
  );
  return (
    ids: numbers,
    runSpans: [
      for (var at = 0; at < words.length; at += 4)
        if (words[at] == abi.partRun) (start: words[at + 3], end: words[at + 3] + words[at + 1]),
    ],
  );
}
