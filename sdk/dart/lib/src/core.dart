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

  Reply? get found => count == abi.none ? null : this;
  String get text => _data as String;
  Uint8List get bytes => _data as Uint8List;
  Uint32List get numbers => _data as Uint32List;
  NativeObject get object => _data as NativeObject;
}

/// An object of the managed layer. It is freed when it is collected, or when its isolate ends.
final class NativeObject implements Finalizable {
  NativeObject._(this._address) {
    _finalizer.attach(this, _address, detach: this, externalSize: _usualObjectSize);
  }

  static final _finalizer = NativeFinalizer(managedDropAddress);
  Address _address;

  void checkOpen() {
    if (_address == nullptr) throw const TokException(TokErrorKind.closed, 'this object is closed: make another');
  }

  void close() {
    if (_address == nullptr) return;
    _finalizer.detach(this);
    managedDrop(_address);
    _address = nullptr;
  }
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

  int? setting(int key) => call(abi.callGet, words: [key]).found?.count;

  /// dottok_managed.h says what each call takes. With [texts], [goesOn] has the
  /// indices of those that are not the last word of their text. What is not
  /// found has a count of [abi.none].
  Reply call(
    int call, {
    int flags = 0,
    String? text,
    List<String>? texts,
    List<int> goesOn = const [],
    List<int> ids = const [],
    List<int> words = const [],
    Uint8List? tree,
    TypedData? buffer,
    NativeObject? object,
    bool isUtf8 = false,
  }) {
    // A caller's own kind of list might call back in while the block is in use.
    final each = text != null ? [text] : [...?texts];
    final checkedIds = ids.isEmpty ? _noWords : narrowIds(ids);
    final state = buffer == null ? null : Uint8List.sublistView(buffer);
    object?.checkOpen();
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
    final bufferSize = state?.length ?? 0, treeSize = tree?.length ?? 0;
    final size = bufferSize + 4 * wordCount + 2 * textSize + treeSize;
    final block = size <= _keptSize ? exchange.block : _allocate(size);
    try {
      final ends = (block.cast<Uint8>() + bufferSize).cast<Uint32>();
      final request =
          exchange.request.ref
            ..call = call
            ..flags = isUtf8 ? flags : flags | abi.textUtf16
            ..text = text == null && texts == null ? nullptr : (ends + wordCount).cast()
            ..textSize = textSize
            ..textEnds = texts == null ? nullptr : ends
            ..textCount = each.length
            ..ids = ends + each.length
            ..idCount = checkedIds.length
            ..words = ends + each.length + checkedIds.length
            ..wordCount = words.length
            ..value = tree == null ? nullptr : (block.cast<Uint8>() + (size - treeSize)).cast()
            ..valueSize = treeSize
            ..buffer = state == null ? nullptr : block.cast()
            ..bufferSize = bufferSize
            ..handle = object?._address ?? nullptr;
      if (tree != null) request.value.cast<Uint8>().asTypedList(treeSize).setRange(0, treeSize, tree);
      if (state != null) request.buffer.cast<Uint8>().asTypedList(bufferSize).setRange(0, bufferSize, state);
      for (var index = 0, end = 0; index < each.length; index++) {
        _putText(request.text.cast<Uint16>() + end, each[index]);
        ends[index] = end += each[index].length;
      }
      for (final index in goesOn) {
        ends[index] |= abi.goesOn;
      }
      _putWords(request.ids, checkedIds);
      _putWords(request.words, words);

      final status = managedCall(_address, exchange.request, exchange.reply, exchange.error);
      if (status == abi.notFound) return Reply._(null, abi.none, _noWords);
      if (status != 0) throw _failure(exchange.error.ref);
      try {
        state?.setRange(0, bufferSize, request.buffer.cast<Uint8>().asTypedList(bufferSize));
        return _copy(exchange.reply.ref);
      } finally {
        managedRelease(exchange.reply);
      }
    } finally {
      if (size > _keptSize) dartFree(block);
    }
  }
}

/// Roughly what a tokenizer and an object take. They only tell the garbage collector how much each weighs.
const _usualSize = 4 << 20, _usualObjectSize = 256 << 10;

/// Requests up to this size, such as any model's logits, need no new memory. Untouched pages cost nothing.
const _keptSize = 2 << 20;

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

  static const _structSizeMax = 1024;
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

Reply _copy(NativeReply reply) {
  final NativeReply(:data, :count, :itemSize, :words, :wordCount, :handle) = reply;
  final Object? copy = switch (itemSize) {
    0 => handle == nullptr ? null : NativeObject._(handle),
    1 => Uint8List.fromList(data.cast<Uint8>().asTypedList(count)),
    2 => String.fromCharCodes(data.cast<Uint16>().asTypedList(count)),
    _ => Uint32List.fromList(data.cast<Uint32>().asTypedList(count * itemSize ~/ 4)),
  };
  return Reply._(copy, count, wordCount == 0 ? _noWords : Uint32List.fromList(words.asTypedList(wordCount)));
}

TokException _failure(NativeError error) {
  final bytes = [for (var at = 0; at < error.messageSize; at++) error.message[at]];
  return TokException(TokErrorKind.values[error.kind], utf8.decode(bytes, allowMalformed: true));
}
