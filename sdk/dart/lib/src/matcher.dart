import 'dart:typed_data';

import 'abi.dart' as abi;
import 'core.dart';
import 'tok_exception.dart';
import 'values.dart';

/// Says which tokens may come next. It stays in the isolate that made it.
final class Matcher {
  Matcher._(this._core, this._object);

  final Core _core;
  final NativeObject _object;

  /// Whether the output may end here.
  bool get isComplete => _core.call(abi.callMatcherAccept, object: _object).words[0] != 0;

  /// Makes the logit of each id that is not allowed minus infinity. There may
  /// be more [logits] than tokens.
  void maskLogits(Float32List logits) => _core.call(abi.callMatcherMaskLogits, object: _object, buffer: logits);

  /// Sets bit `id % 32` of `words[id ~/ 32]` for each allowed id, and clears the others.
  void fillMask(Uint32List words) => _core.call(abi.callMatcherFillMask, object: _object, buffer: words);

  /// Moves past a token, if the mask allows it. Otherwise nothing changes.
  bool accept(int id) => _core.call(abi.callMatcherAccept, object: _object, ids: [id]).count == 1;

  /// Takes back the last [count] accepted ids.
  void rollback([int count = 1]) => _core.call(abi.callMatcherRollback, object: _object, words: [word(count, 'count')]);

  /// Ids that must come next, and so need no sampling. Pass each to [accept].
  Uint32List forcedIds() => _core.call(abi.callMatcherForcedIds, object: _object).numbers;

  /// Another matcher at the same place, which goes its own way.
  Matcher copy() => Matcher._(_core, _core.call(abi.callMatcherCopy, object: _object).object);

  /// Frees the memory now, and not only when this is collected.
  void close() => _object.close();
}

Matcher makeMatcher(Core core, int call, Uint8List tree, [List<int> promptIds = const []]) =>
    Matcher._(core, core.call(call, tree: tree, ids: promptIds).object);

void follow(Matcher matcher, List<int> ids) =>
    matcher._core.call(abi.callMatcherFollow, object: matcher._object, ids: ids);

/// A string is a schema's text.
Object? schemaOf(Object? schema) => schema is String ? Json(schema) : schema;
