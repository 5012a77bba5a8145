import 'dart:convert';
import 'dart:ffi';
import 'dart:typed_data';

import 'abi.dart' as abi;
import 'bindings.dart';
import 'tok_exception.dart';

/// A copy of a `dottok_reply`.
final class Reply {
  Reply._(this._data, this.count, this.words);

  final Object? _data;
  final int count;
  final Uint32List words;

  String get text => _data as String;
  Uint8List get bytes => _data as Uint8List;
  Uint32List get numbers => _data as Uint32List;
  Int64List get matrices => _data as Int64List;
}

/// An opened file in native memory, and the only way to it.
///
/// Being deeply immutable, it is shared with other isolates and never copied.
/// Being [Finalizable], it lives to the end of each call.
@pragma('vm:deeply-immutable')
final class Core implements Finalizable {
  factory Core(List<int> file, int cacheSize) {
    final _Exchange(:settings, :error) = _exchange;
    final size = file.length;
    final copy = _allocate(size);
    try {
      copy.cast<Uint8>().asTypedList(size).setRange(0, size, file);
      settings.ref.cacheSize = word(cacheSize, 'cacheSize');
      final address = managedOpen(copy, size, settings, error);
      if (address == nullptr) throw _failure(error.ref);
      final core = Core._(address);
      dartAttach(NativeApi.initializeApiDLData, core, address, size + cacheSize + _usualSize);
      return core;
    } finally {
      dartFree(copy);
    }
  }

  Core._(this._address);

  final Address _address;

  void close() => managedClose(_address);

  int? setting(int key) {
    final value = call(abi.callGet, words: [key]).count;
    return value == abi.none ? null : value;
  }

  /// dottok_managed.h says what each call takes. With [texts], [goesOn] has the
  /// indices of those that are not the last word of their text.
  Reply call(
    int call, {
    int flags = 0,
    String? text,
    List<String>? texts,
    List<int> goesOn = const [],
    List<int> ids = const [],
    List<int> words = const [],
  }) => _call(call, flags, text, texts, goesOn, ids, words)!;

  /// Null for what is not found.
  Reply? find(int call, {String? text, List<int> words = const []}) =>
      _call(call, 0, text, null, const [], const [], words);

  Reply? _call(
    int call,
    int flags,
    String? text,
    List<String>? texts,
    List<int> goesOn,
    List<int> ids,
    List<int> words,
  ) {
    // A caller's own kind of list might call back in while the block is in use.
    final each = text != null ? [text] : [...?texts];
    final checkedIds = _checked(ids);
    var textSize = 0;
    for (final one in each) {
      textSize += one.length;
    }
    // The top bit of an end is a mark, and the core takes no more anyway.
    if (texts != null && textSize > 1 << 30) {
      throw const TokException(TokErrorKind.limit, 'the texts are over 1 GiB: pass less at a time');
    }

    final exchange = _exchange;
    final wordCount = each.length + checkedIds.length + words.length;
    final size = 4 * wordCount + 2 * textSize;
    final block = size <= _keptSize ? exchange.block : _allocate(size);
    try {
      final ends = block.cast<Uint32>();
      final request =
          exchange.request.ref
            ..call = call
            ..flags = flags | abi.textUtf16
            ..text = text == null && texts == null ? nullptr : (ends + wordCount).cast()
            ..textSize = textSize
            ..textEnds = texts == null ? nullptr : ends
            ..textCount = each.length
            ..ids = ends + each.length
            ..idCount = checkedIds.length
            ..words = ends + each.length + checkedIds.length
            ..wordCount = words.length;
      for (var index = 0, end = 0; index < each.length; index++) {
        _putText(request.text + end, each[index]);
        ends[index] = end += each[index].length;
      }
      for (final index in goesOn) {
        ends[index] |= abi.goesOn;
      }
      _putWords(request.ids, checkedIds);
      _putWords(request.words, words);

      final status = managedCall(_address, exchange.request, exchange.reply, exchange.error);
      if (status == abi.notFound) return null;
      if (status != 0) throw _failure(exchange.error.ref);
      try {
        return _copy(call, exchange.reply.ref);
      } finally {
        managedRelease(exchange.reply);
      }
    } finally {
      if (size > _keptSize) dartFree(block);
    }
  }
}

/// Roughly what the tables and a cache take. It only tells the garbage collector how much a tokenizer weighs.
const _usualSize = 4 << 20;

/// Requests up to this size need no new memory. Untouched pages cost nothing.
const _keptSize = 1 << 20;

final _noWords = Uint32List(0);

/// Each isolate has its own.
final _exchange = _Exchange(_allocate(_Exchange.size).cast());

/// The native memory through which an isolate makes its calls.
final class _Exchange implements Finalizable {
  _Exchange(Pointer<Uint8> memory)
    : request = memory.cast(),
      reply = (memory + _structSizeMax).cast(),
      error = (memory + 2 * _structSizeMax).cast(),
      settings = (memory + 3 * _structSizeMax).cast(),
      block = (memory + 4 * _structSizeMax).cast() {
    memory.asTypedList(4 * _structSizeMax).fillRange(0, 4 * _structSizeMax, 0);
    _finalizer.attach(this, memory.cast());
  }

  static const _structSizeMax = 512;
  static const size = 4 * _structSizeMax + _keptSize;
  static final _finalizer = NativeFinalizer(dartFreeAddress);

  final Pointer<NativeRequest> request;
  final Pointer<NativeReply> reply;
  final Pointer<NativeError> error;
  final Pointer<NativeSettings> settings;
  final Address block;
}

Address _allocate(int size) {
  // A size_t may have only 32 bits.
  final block = size > 0xFFFFFFFF ? nullptr : dartAllocate(size);
  if (block == nullptr) {
    throw const TokException(TokErrorKind.outOfMemory, 'out of memory: pass less at a time');
  }
  return block;
}

Uint32List _checked(List<int> ids) {
  if (ids is Uint32List) return ids;
  if (ids.isEmpty) return _noWords;
  final checked = Uint32List(ids.length);
  for (var index = 0; index < checked.length; index++) {
    checked[index] = narrowId(ids[index]);
  }
  return checked;
}

/// Dart has no bulk copy out of a string, and unrolls no loop by itself.
void _putText(Pointer<Uint16> units, String text) {
  var index = 0;
  for (; index + 4 <= text.length; index += 4) {
    units[index] = text.codeUnitAt(index);
    units[index + 1] = text.codeUnitAt(index + 1);
    units[index + 2] = text.codeUnitAt(index + 2);
    units[index + 3] = text.codeUnitAt(index + 3);
  }
  for (; index < text.length; index++) {
    units[index] = text.codeUnitAt(index);
  }
}

void _putWords(Pointer<Uint32> place, List<int> words) {
  if (words.isNotEmpty) place.asTypedList(words.length).setRange(0, words.length, words);
}

Reply _copy(int call, NativeReply reply) {
  final NativeReply(:data, :count, :itemSize, :words, :wordCount) = reply;
  final Object? copy = switch (itemSize) {
    0 => null,
    1 => Uint8List.fromList(data.cast<Uint8>().asTypedList(count)),
    2 => String.fromCharCodes(data.cast<Uint16>().asTypedList(count)),
    _ when call == abi.callModelInputs => Int64List.fromList(data.cast<Int64>().asTypedList(count)),
    _ => Uint32List.fromList(data.cast<Uint32>().asTypedList(count * itemSize ~/ 4)),
  };
  return Reply._(copy, count, wordCount == 0 ? _noWords : Uint32List.fromList(words.asTypedList(wordCount)));
}

TokException _failure(NativeError error) {
  final bytes = [for (var at = 0; at < error.messageSize; at++) error.message[at]];
  return TokException(TokErrorKind.values[error.kind], utf8.decode(bytes, allowMalformed: true));
}
