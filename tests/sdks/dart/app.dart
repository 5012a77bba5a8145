// What the docs' chat loop leaves to an app.

import 'dart:io';
import 'dart:typed_data';

import 'package:dottok/dottok.dart';

final file = File(Platform.environment['HISTORY']!);
final model = Model();

void show(String text) => stdout.write(text.endsWith('.') ? '$text\n' : text);

/// Of the replies that it knows, it gives the first that the mask allows.
final class Model {
  final _tok = Tokenizer.bundled(name: 'qwen3');
  var _cache = <int>[];

  Stream<int> generate(List<int> prompt, {required int keep, required void Function(Float32List) mask}) async* {
    if (prompt.length > 1000 || (keep > 0) == _cache.isEmpty || !_startsWith(_cache, prompt.sublist(0, keep))) {
      throw StateError('keeping $keep of a prompt of ${prompt.length}');
    }
    const call = '<tool_call>\n{"name": "weather", "arguments": {"city": "Bern"}}\n</tool_call>';
    final replies = _cache.isEmpty ? ['Who knows?', call] : ['It stays dry.'];
    _cache = [...prompt];
    while (true) {
      final logits = Float32List(_tok.vocabSize + 64);
      mask(logits);
      final said = _cache.sublist(prompt.length);
      final fitting = replies.map((text) => _tok.encode('$text<|im_end|>')).where((ids) => _startsWith(ids, said));
      _cache.add(fitting.map((ids) => ids[said.length]).firstWhere((id) => logits[id] == 0));
      yield _cache.last;
    }
  }
}

bool _startsWith(List<int> ids, List<int> start) => ids.take(start.length).join(' ') == start.join(' ');
