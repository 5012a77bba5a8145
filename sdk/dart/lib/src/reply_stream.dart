import 'dart:async';
import 'dart:collection';
import 'dart:convert';
import 'dart:typed_data';

import 'abi.dart' as abi;
import 'core.dart';
import 'matcher.dart';
import 'message.dart';
import 'reply_event.dart';
import 'tok_exception.dart';

/// Turns a model's ids into events and a message, and masks its logits. It
/// stays in the isolate that made it.
final class ReplyStream extends StreamTransformerBase<int, ReplyEvent> {
  ReplyStream._(this._core, this._promptIds, this._options)
    : _object = _core.call(abi.callReplyNew, ids: _promptIds, tree: _options).object;

  final Core _core;
  final Uint32List _promptIds;
  final Uint8List _options;
  final NativeObject _object;
  final _ids = <int>[];
  FinishReason? _finishReason;

  /// Made for the first mask, so that a stream that never masks pays nothing.
  Matcher? _matcher;
  var _followedCount = 0;

  /// The ids that it was given, up to the one that ended it.
  List<int> get ids => UnmodifiableListView(_ids);

  /// Whether the reply has ended. Later ids are ignored.
  bool get finished => _finishReason != null;

  /// Why the reply has ended, if it has.
  FinishReason? get finishReason => _finishReason;

  /// The assistant's message so far.
  Message get message => Message.fromJson(_result['message']!);

  /// The raw text of each call that was cut or malformed.
  List<String> get brokenCalls => [...(_result['broken_calls'] as List<Object?>).cast()];

  /// The events that this [id] completes.
  List<ReplyEvent> step(int id) => _feed([id], 0);

  /// [step] for several ids.
  List<ReplyEvent> extend(List<int> ids) => _feed(ids, 0);

  /// Says that no more ids come, and gives the last events.
  List<ReplyEvent> finish() => _feed(const [], abi.flush);

  /// All the events of a [stream] of ids, with those of [finish].
  ///
  /// At the reply's end it cancels its subscription, so that the model can end its work.
  @override
  Stream<ReplyEvent> bind(Stream<int> stream) async* {
    await for (final id in stream) {
      for (final event in step(id)) {
        yield event;
      }
      if (finished) break;
    }
    yield* Stream.fromIterable(finish());
  }

  /// As [Matcher.maskLogits], for the id after the last [step].
  void maskLogits(Float32List logits) => _followingMatcher().maskLogits(logits);

  /// As [Matcher.fillMask], for the id after the last [step].
  void fillMask(Uint32List words) => _followingMatcher().fillMask(words);

  /// Frees the memory now, and not only when this is collected.
  void close() {
    _object.close();
    _matcher?.close();
  }

  Map<String, Object?> get _result =>
      jsonDecode(_core.call(abi.callReplyMessage, object: _object).text) as Map<String, Object?>;

  Matcher _followingMatcher() {
    _object.checkOpen();
    final matcher = _matcher ??= makeMatcher(_core, abi.callReplyMatcherNew, _options, _promptIds);
    follow(matcher, _ids.sublist(_followedCount));
    _followedCount = _ids.length;
    return matcher;
  }

  List<ReplyEvent> _feed(List<int> ids, int flags) {
    final Reply(:bytes, :words) = _core.call(abi.callReplyStep, flags: flags, ids: ids, object: _object);
    if (words[0] != abi.finishNone) _finishReason = FinishReason.values[words[0] - abi.finishStop];
    _ids.addAll(ids.take(words[1]));
    // The decoder would drop a U+FEFF at the very start.
    String text(int start, int end) => start == end ? '' : utf8.decode([32, ...bytes.sublist(start, end)]).substring(1);
    return [
      for (var at = 2, start = 0; at < words.length; start = words[at + 5], at += 6)
        ReplyEvent(
          ReplyEventType.values[words[at]],
          text(start, words[at + 3]),
          index: words[at + 1],
          name: text(words[at + 3], words[at + 4]),
          id: text(words[at + 4], words[at + 5]),
          complete: words[at + 2] != 0,
        ),
    ];
  }
}

ReplyStream startReply(Core core, List<int> promptIds, Uint8List options) =>
    ReplyStream._(core, narrowIds(promptIds).sublist(0), options);
