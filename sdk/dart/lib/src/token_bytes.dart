import 'dart:collection';
import 'dart:typed_data';

/// The bytes of every id, in one array. As a list, it has a view of each id's.
final class TokenBytes extends ListBase<Uint8List> {
  /// From the two arrays.
  TokenBytes(this.bytes, this.starts);

  /// All ids' bytes, end to end.
  final Uint8List bytes;

  /// Where each id's start, and then where the last one's end.
  final Uint32List starts;

  @override
  int get length => starts.length - 1;

  @override
  Uint8List operator [](int id) => Uint8List.sublistView(bytes, starts[id], starts[id + 1]);

  @override
  set length(int length) => throw UnsupportedError("the tokens can't be changed");

  @override
  void operator []=(int id, Uint8List token) => length = 0;
}
