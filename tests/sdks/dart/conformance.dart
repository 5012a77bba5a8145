// Runs the conformance suite through the Dart API.

import 'dart:convert';
import 'dart:io';

import 'package:dottok/dottok.dart';

typedef Results = Map<String, Object?>;

/// Prints each failure, and how many cases passed.
void main(List<String> arguments) {
  final opened = <String, Tokenizer>{};
  var passed = 0;
  for (final (index, line) in File(arguments.single).readAsLinesSync().indexed) {
    if (line.startsWith('#')) continue;
    final [model, call, ...fields] = line.split('\t');
    final c = Case(fields);
    Map<String, String> found;
    try {
      final all = results(opened[model] ??= Tokenizer.bundled(name: model), call, c);
      found = {for (final key in c.wanted.keys) key: spelled(all[key])};
    } on TokException catch (error) {
      found = {'error': c.wanted.containsKey('error') ? spelled(error.kind.name) : error.message};
    }
    if ('$found' == '${c.wanted}') {
      passed++;
    } else {
      print('line ${index + 1}, $call: ${'$found'.padRight(300).substring(0, 300)}');
    }
  }
  print('$passed cases passed');
}

class Case {
  Case(List<String> fields) {
    for (final field in fields) {
      final key = field.substring(0, field.indexOf('='));
      (key.startsWith('want.') ? wanted : _arguments)[key.replaceFirst('want.', '')] = field.substring(key.length + 1);
    }
  }

  final wanted = <String, String>{};
  final _arguments = <String, String>{};

  List<T>? list<T>(String key) =>
      _arguments[key]?.split(',').where((item) => item.isNotEmpty).map((item) => _read(item) as T).toList();

  T? one<T>(String key) => list<T>(key)?.single;

  bool flag(String key) => one(key) ?? false;

  T? choice<T extends Enum>(String key, List<T> values) => switch (one<String>(key)) {
    null => null,
    final name => values.singleWhere((value) => value.name.toLowerCase() == name.replaceAll('_', '')),
  };

  String get text => one<String>('text')! * (one('repeat') ?? 1);

  static Object? _read(String item) =>
      item.startsWith("'")
          ? item
              .substring(1, item.length - 1)
              .replaceAllMapped(RegExp('%(....)'), (escape) => String.fromCharCode(int.parse(escape[1]!, radix: 16)))
          : jsonDecode(item);
}

String spelled(Object? value) => switch (value) {
  null => 'none',
  String() => "'${value.replaceAllMapped(RegExp("[^ -~]|[%,']"), (unit) => '%${_hex(unit[0]!.codeUnitAt(0))}')}'",
  Iterable<Object?>() => value.map(spelled).where((item) => item.isNotEmpty).join(','),
  Span(:final start, :final end) => '$start,$end',
  _ => '$value',
};

String _hex(int unit) => unit.toRadixString(16).toUpperCase().padLeft(4, '0');

int checksum(Iterable<int> numbers) => numbers.fold(0, (total, number) => (31 * total + number) % 1000000007);

Results results(Tokenizer tok, String call, Case c) {
  final adds = c.one<bool>('addSpecialTokens') ?? true;
  final ids = c.list<int>('ids') ?? [];
  switch (call) {
    case 'properties':
      return properties(tok);
    case 'encode':
      final ids = tok.encode(
        c.text,
        pair: c.one('pair'),
        addSpecialTokens: adds,
        splitSpecialTokens: c.flag('splitSpecialTokens'),
        maxLength: c.one('maxLength'),
        continuation: c.flag('continuation'),
      );
      return {'ids': ids, 'checksum': checksum(ids)};
    case 'encodeBatch':
      final rows = tok.encodeBatch(c.list('texts')!, maxLength: c.one('maxLength'));
      return {'ids': rows, 'lengths': rows.map((row) => row.length)};
    case 'encodeWithOffsets':
      final (:ids, :offsets) = tok.encodeWithOffsets(c.text, pair: c.one('pair'));
      return {'ids': ids, 'offsets': offsets};
    case 'count':
      return {'count': tok.count(c.text, limit: c.one('limit'), addSpecialTokens: adds)};
    case 'truncate':
      return {'text': tok.truncate(c.text, c.one('maxTokens')!, side: c.choice('side', Side.values) ?? Side.right)};
    case 'chunks':
      return {'spans': tok.chunks(c.text, c.one('maxTokens')!, overlap: c.one('overlap') ?? 0)};
    case 'modelInputs':
      return modelInputs(tok, c, adds);
    case 'encodeParts':
      final texts = c.list<String>('texts')!;
      final found = tok.encodeParts([
        for (final (at, kind) in c.list<String>('kinds')!.indexed)
          switch (kind) {
            'run' => Part.run(ids[at], c.list<int>('counts')![at]),
            'trusted' => Part.trusted(texts[at]),
            _ => Part.text(texts[at]),
          },
      ]);
      return {'ids': found.ids, 'runSpans': found.runSpans};
    case 'expandMedia':
      return {
        'ids': tok.expandMedia(
          ids,
          c.list('counts')!,
          imageTokenId: c.one('imageTokenId'),
          videoTokenId: c.one('videoTokenId'),
          strict: c.one('strict') ?? true,
        ),
      };
    case 'decode':
      return {
        'text': tok.decode(
          ids,
          skipSpecialTokens: c.flag('skipSpecialTokens'),
          skipUnknownIds: c.flag('skipUnknownIds'),
        ),
      };
    case 'decodeStream':
      final stream = tok.decodeStream(
        promptIds: c.list('promptIds') ?? [],
        stop: c.list('stop') ?? [],
        stopIds: c.list('stopIds') ?? [],
        skipSpecialTokens: c.flag('skipSpecialTokens'),
      );
      return {'text': ids.map(stream.step).join() + stream.flush(), 'stopped': stream.stopped};
    case 'tokenToId':
      return {'id': tok.tokenToId(c.one('token')!)};
    case 'idToToken':
      return {'token': tok.idToToken(c.one('id')!)};
    case 'tokenBytes':
      return {'bytes': tok.tokenBytes(c.one('id')!)};
    case 'allTokenBytes':
      final every = tok.allTokenBytes();
      final bytes = every.expand((token) => token);
      return {'count': every.length, 'size': bytes.length, 'checksum': checksum(bytes)};
    case 'applyChatTemplate':
      return chat(tok, c);
  }
  throw ArgumentError.value(call);
}

Results properties(Tokenizer tok) => {
  'vocabSize': tok.vocabSize,
  'modelMaxLength': tok.modelMaxLength,
  'hasChatTemplate': (jsonDecode(tok.metadata()) as Results).containsKey('chat_templates'),
  'specialTokenIds': tok.specialTokenIds,
  'controlTokenIds': tok.controlTokenIds,
  'stopTokenIds': tok.stopTokenIds,
  'addedTokenIds': tok.addedTokenIds,
  'bosToken': tok.bosToken,
  'bosTokenId': tok.bosTokenId,
  'eosToken': tok.eosToken,
  'eosTokenId': tok.eosTokenId,
  'padToken': tok.padToken,
  'padTokenId': tok.padTokenId,
  'unkToken': tok.unkToken,
  'unkTokenId': tok.unkTokenId,
  'clsToken': tok.clsToken,
  'clsTokenId': tok.clsTokenId,
  'sepToken': tok.sepToken,
  'sepTokenId': tok.sepTokenId,
  'maskToken': tok.maskToken,
  'maskTokenId': tok.maskTokenId,
};

Results modelInputs(Tokenizer tok, Case c, bool adds) {
  final texts = c.list<String>('texts')!;
  var end = 0;
  final words = c.list<int>('wordCounts')?.map((count) => texts.sublist(end, end += count)).toList();
  final found = tok.modelInputs(
    words ?? texts,
    textPair: c.list<String>('textPairs'),
    addSpecialTokens: adds,
    padding: c.choice('padding', PaddingStrategy.values) ?? PaddingStrategy.none,
    truncation: c.choice('truncation', TruncationStrategy.values) ?? TruncationStrategy.none,
    maxLength: c.one('maxLength'),
    stride: c.one('stride'),
    paddingSide: c.choice('paddingSide', Side.values),
    truncationSide: c.choice('truncationSide', Side.values),
    padToMultipleOf: c.one('padToMultipleOf'),
    padTokenId: c.one('padTokenId'),
    returnOverflowingTokens: c.flag('returnOverflowingTokens'),
    returnTokenTypeIds: c.one('returnTokenTypeIds'),
    returnOffsetsMapping: c.flag('returnOffsetsMapping'),
    returnWordIds: c.flag('returnWordIds'),
    returnSequenceIds: c.flag('returnSequenceIds'),
    returnSpecialTokensMask: c.flag('returnSpecialTokensMask'),
  );
  return {
    ...found.tensors,
    'dims': found.shape,
    'overflow_to_sample_mapping': found.overflowToSampleMapping,
    'offset_mapping': found.offsetMapping,
    'word_ids': found.wordIds,
    'sequence_ids': found.sequenceIds,
    'special_tokens_mask': found.specialTokensMask,
  };
}

Results chat(Tokenizer tok, Case c) {
  final contents = c.list<String>('contents') ?? [], trusted = c.list<int>('trusted') ?? [];
  final messages = [
    ...?c.list<String>('messages')?.map(Message.fromJson),
    for (final (at, role) in (c.list<String>('roles') ?? []).indexed)
      Message(role, trusted.contains(at) ? Trusted(contents[at]) : contents[at]),
  ];
  final options = {
    #tools: c.list<String>('tools')?.map(Json.new).toList(),
    #addGenerationPrompt: c.flag('addGenerationPrompt'),
    #continueFinalMessage: c.flag('continueFinalMessage'),
    #variables: c.list<String>('variables')?.map(Json.new).single,
    #chatTemplate: c.one<String>('chatTemplate'),
    if (c.list<int>('now') case final now?) #now: Function.apply(DateTime.new, now),
  };
  Object? applied(Function method) => Function.apply(method, [messages], options);
  if (!c.wanted.containsKey('mask'))
    return {'ids': applied(tok.applyChatTemplate), 'text': applied(tok.renderChatTemplate)};
  final (:ids, :mask) = applied(tok.applyChatTemplateWithMask) as ({List<int> ids, List<int> mask});
  return {'ids': ids, 'mask': mask};
}
