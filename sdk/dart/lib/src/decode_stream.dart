import 'abi.dart' as abi;
import 'core.dart';
import 'tok_exception.dart';

/// Turns ids into text as they come, in whole characters. It needs no closing.
final class DecodeStream {
  DecodeStream._(this._core, this._flags, this._stop, this._words);

  final Core _core;
  final int _flags;
  final List<String> _stop;

  /// A dottok_stream, and then the stop ids.
  List<int> _words;

  /// Whether a stop string or a stop id has come. No text follows that.
  bool get stopped => _words[abi.streamStopped] != 0;

  /// Takes an id, and gives the text that later ids can't change, if any.
  String step(int id) => _feed([id], 0);

  /// Gives the text that was held back. Further ids start a new text.
  String flush() => _feed(const [], abi.flush);

  /// The text of a stream of [ids], in pieces that are not empty.
  ///
  /// At a stop it cancels its subscription, so that the model can end its work.
  Stream<String> bind(Stream<int> ids) async* {
    await for (final id in ids) {
      if (step(id) case final text when text.isNotEmpty) yield text;
      if (stopped) break;
    }
    if (flush() case final text when text.isNotEmpty) yield text;
  }

  String _feed(List<int> ids, int flush) {
    final reply = _core.call(abi.callDecodeUntil, flags: _flags | flush, texts: _stop, ids: ids, words: _words);
    _words = reply.words;
    return reply.text;
  }
}

DecodeStream startStream(Core core, int flags, List<int> promptIds, List<String> stop, List<int> stopIds) {
  if (stop.contains('')) throw invalid('a stop string is empty: leave it out');
  final state = core.call(abi.callDecodeStream, flags: flags, ids: promptIds).words;
  return DecodeStream._(core, flags, [...stop], [...state, ...stopIds.map(narrowId)]);
}
