import 'dart:async';
import 'dart:typed_data';

import 'abi.dart' as abi;
import 'core.dart';
import 'tok_exception.dart';

/// Turns ids into text as they come, in whole characters. It needs no closing.
final class DecodeStream extends StreamTransformerBase<int, String> {
  DecodeStream._(this._core, this._state);

  final Core _core;
  final Uint8List _state;
  var _stopped = false;

  /// Whether a stop string or a stop id has come. No text follows that.
  bool get stopped => _stopped;

  /// Takes an id, and gives the text that later ids can't change, if any.
  String step(int id) => _feed([id], 0);

  /// [step] for several ids.
  String extend(List<int> ids) => _feed(ids, 0);

  /// Gives the text that was held back. Further ids start a new text.
  String flush() => _feed(const [], abi.flush);

  /// The text of a [stream] of ids, in pieces that are not empty.
  ///
  /// At a stop it cancels its subscription, so that the model can end its work.
  @override
  Stream<String> bind(Stream<int> stream) async* {
    await for (final id in stream) {
      if (step(id) case final text when text.isNotEmpty) yield text;
      if (stopped) break;
    }
    if (flush() case final text when text.isNotEmpty) yield text;
  }

  String _feed(List<int> ids, int flags) {
    final reply = _core.call(abi.callDecodeStream, flags: flags, ids: ids, buffer: _state);
    _stopped = reply.words[0] != 0;
    return reply.text;
  }
}

DecodeStream startStream(Core core, int flags, List<int> promptIds, List<String> stop, List<int> stopIds) {
  final reply = core.call(abi.callStartStream, flags: flags, texts: stop, ids: promptIds, words: narrowIds(stopIds));
  return DecodeStream._(core, reply.bytes);
}
