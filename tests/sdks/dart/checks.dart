// What the conformance suite can't say. The first argument names a check, which throws if it fails.

import 'dart:convert';
import 'dart:io';
import 'dart:isolate';
import 'dart:typed_data';

import 'package:dottok/dottok.dart';

const cacheSizeMin = 327680;

/// The models' folder comes second, because a compiled program can't find it.
Future<void> main(List<String> arguments) async {
  final [check, models, ...rest] = arguments;
  Tokenizer open(String name) => Tokenizer.fromFile('$models/$name.tok');
  switch (check) {
    case 'isolates':
      await isolates('$models/qwen3.tok');
    case 'leaks':
      await leaks(File(rest[0]).readAsBytesSync());
    case 'memory':
      memory(open('gpt2'), '$models/gpt2.tok');
    case 'opening':
      opening(File('$models/gpt2.tok').readAsBytesSync());
    case 'errors':
      errors(open('qwen3'));
    case 'values':
      await values(open('qwen3'), open('bert-uncased'));
    case 'objects':
      objects(open('qwen3'));
    case 'replies':
      await replies(open('qwen3'));
    case 'floats':
      print(
        withTool(open('qwen3'), {
          'floats': [
            ...Int64List.fromList([...rest.map(int.parse)]).buffer.asFloat64List(),
          ],
        }),
      );
    case 'bundled':
      expect([15496, 995], Tokenizer.bundled().encode('Hello world'));
    case 'unloadable':
      expectError(TokErrorKind.featureMissing, 'beside a compiled program', () => open('gpt2'));
    default:
      throw ArgumentError.value(check);
  }
  print('done');
}

final texts = [for (var n = 0; n < 40; n++) 'Text $n, Привет 😀 ' * (1 + n)];

String work(Tokenizer tok, String text) =>
    '${tok.applyChatTemplate([Message.user(text)])}${tok.decode(tok.encode(text))}';

Future<void> workUntilClosed(Tokenizer tok, List<String> expected, int first, SendPort warmed) => Isolate.run(() {
  expectError(TokErrorKind.closed, 'closed', () {
    for (var round = 0; ; round++) {
      final index = (first + round) % texts.length;
      expect(expected[index], work(tok, texts[index]));
      if (round == 100) warmed.send(null);
    }
  });
});

Future<Tokenizer> openElsewhere(String path) => Isolate.run(() => Tokenizer.fromFile(path));

/// Eight isolates get what one does, and a close in their midst is an error for each. The isolate that opened the
/// tokenizer has ended by then.
Future<void> isolates(String path) async {
  final tok = await openElsewhere(path);
  final expected = [for (final text in texts) work(tok, text)];
  final warmed = ReceivePort();
  await Future.wait([
    for (var n = 0; n < 8; n++) workUntilClosed(tok, expected, 5 * n, warmed.sendPort),
    warmed.take(8).drain<void>().then((_) => tok.close()),
  ], eagerError: true);
}

int bytesOf(String name) =>
    1024 * int.parse(RegExp('$name:\\s*(\\d+)').firstMatch(File('/proc/self/status').readAsStringSync())![1]!);

Future<void> leaks(Uint8List file) async {
  void rounds(int count, {required bool closes}) {
    for (var round = 0; round < count; round++) {
      final tok = Tokenizer.fromBytes(file, cacheSize: cacheSizeMin);
      tok.decodeStream(promptIds: tok.encode('hello ' * 100), stop: ['never']).flush();
      if (closes) tok.close();
    }
  }

  // Native memory comes in pages, so any leak would be 40 MB. Dart's own heap moves by a few.
  const growthMax = 16 << 20;
  rounds(500, closes: true);
  final resident = bytesOf('VmRSS');
  rounds(10000, closes: true);
  expectBelow(growthMax, bytesOf('VmRSS') - resident);

  // Those that an app forgets are collected, and so is what an isolate needs for its calls.
  final mapped = bytesOf('VmSize');
  rounds(2000, closes: false);
  expectBelow(200 * cacheSizeMin, bytesOf('VmSize') - mapped);
  final tok = Tokenizer.fromBytes(file);
  for (var round = 0; round < 200; round++) {
    await countElsewhere(tok);
  }
  expectBelow(4 * growthMax, bytesOf('VmRSS') - resident);
}

Future<int> countElsewhere(Tokenizer tok) => Isolate.run(() => tok.count('hello ' * 80000, limit: 1));

void memory(Tokenizer tok, String path) {
  expect(0, Process.runSync('prlimit', ['--pid=$pid', '--as=${bytesOf('VmSize') + (512 << 20)}']).exitCode);
  expectError(TokErrorKind.outOfMemory, 'memory', () => tok.encodeParts([const Part.run(1, 200000000)]));
  expectError(TokErrorKind.outOfMemory, 'memory', () => Tokenizer.fromFile(path, cacheSize: 1 << 30));
  expect([15496, 995], tok.encode('Hello world'));
}

void opening(Uint8List gpt2) {
  final opened = [
    Tokenizer.fromBytes(gpt2),
    Tokenizer.fromBytes([...gpt2], cacheSize: 8 << 20),
  ];
  expectError(TokErrorKind.badFile, '', () => Tokenizer.fromBytes(gpt2.sublist(0, 1000)));
  gpt2.fillRange(0, gpt2.length, 0);
  for (final tok in opened) {
    expect([15496, 995], tok.encode('Hello world'));
  }

  File('weights.gguf').openSync(mode: FileMode.write)
    ..truncateSync(5 << 30)
    ..closeSync();
  expectError(TokErrorKind.badFile, 'dottok convert', () => Tokenizer.fromFile('weights.gguf'));
  File('weights.gguf').deleteSync();
  expectError(TokErrorKind.badFile, 'JSON', () => Tokenizer.fromBytes(utf8.encode('{"model": {}}')));
  expectError(TokErrorKind.badFile, '', () => Tokenizer.fromBytes([]));
  expectError(TokErrorKind.badFile, 'missing.tok', () => Tokenizer.fromFile('missing.tok'));
  expectError(TokErrorKind.badFile, 'fromAssets', Tokenizer.bundled);
  expectError(TokErrorKind.invalidArgument, 'gpt2, llama3', () => Tokenizer.bundled(name: '../gpt2'));
  expectError(TokErrorKind.invalidArgument, 'cacheSize', () => Tokenizer.fromBytes(gpt2, cacheSize: -1));
}

void errors(Tokenizer tok) {
  const invalid = TokErrorKind.invalidArgument;
  expectError(TokErrorKind.unknownId, 'index 1', () => tok.decode([1, -1]));
  expectError(TokErrorKind.unknownId, 'index 0', () => tok.decode([1 << 32]));
  expect('a', tok.decode([-100, 64], skipUnknownIds: true));
  expect(null, tok.idToToken(1 << 32));
  expectError(invalid, 'maxTokens', () => tok.truncate('a', -1));
  expectError(invalid, 'maxLength', () => tok.encode('a', maxLength: 0));
  expectError(invalid, 'stop', () => tok.decodeStream(stop: ['']));
  expectError(
    invalid,
    'lists of words',
    () => tok.modelInputs([
      'a',
      ['b'],
    ]),
  );
  expectError(TokErrorKind.limit, '', () => tok.encodeBatch(List.filled(3000, 'a' * (1 << 20))));
  expectError(invalid, 'JSON', () => withTool(tok, const Json('{}, {}')));
  final cycle = <Object>[];
  expectError(invalid, 'deep', () => withTool(tok, cycle..add(cycle)));
  expectError(TokErrorKind.chatTemplate, '', () => withTool(tok, {'image': Uint8List(4)}));
  expect([], tok.encodeBatch([]));
  expect(0, tok.modelInputs([]).rows);
  // Past the memory that an isolate keeps for its requests.
  expect(true, tok.decode(tok.encode('😀 ' * 400000)) == '😀 ' * 400000);

  final stream = tok.decodeStream();
  tok
    ..close()
    ..close();
  expectError(TokErrorKind.closed, 'closed', () => tok.encode('a'));
  expectError(TokErrorKind.closed, 'closed', () => stream.step(1));
  expectError(TokErrorKind.closed, 'closed', () => tok.vocabSize);
}

/// Dart's values give the prompt that their JSON does.
Future<void> values(Tokenizer tok, Tokenizer bert) async {
  const json = r'{"z": [1, true, 2.0, null, "é\n"], "a": [[-3], [], {"y": 1e-07}]}';
  final tool = {
    'z': [1, true, 2.0, null, 'é\n'],
    'a': [
      Int32List.fromList([-3]),
      <int>{},
      const Json('{"y": 1e-7}'),
    ],
  };
  expect(withTool(tok, const Json(json)), withTool(tok, tool));
  expect(true, withTool(tok, tool).contains(json));

  const words = [
    ['a', 'b'],
    <String>[],
  ];
  final inputs = bert.modelInputs(words, textPair: words, padding: PaddingStrategy.longest, returnWordIds: true);
  expect([-1, 0, 1, -1, 0, 1, ...List.filled(8, -1)], inputs.wordIds);

  // The ids never end, so this ends only if the stop cancels them.
  final ids = tok.encode('One 😀 two. ');
  final endless = Stream.periodic(Duration.zero, (count) => ids[count % ids.length]);
  expect('One 😀', await tok.decodeStream(stop: [' two']).bind(endless).join());
}

enum Unit { celsius }

final class Query {
  Map<String, Object?> toJson() => {'zone': '\ufeffBern', 'days': 2.0, 'unit': Unit.celsius};
}

/// Messages, tools and calls can be shown, compared and saved, and an app's own values go in as they are.
void objects(Tokenizer tok) {
  final call = ToolCall(id: 'c1', name: 'weather', arguments: Query());
  final schema = {'z': 1.0, 'a': 2};
  final tool = Tool(name: 'weather', description: 'Sky', parameters: schema);
  schema.clear();
  final asking = Message.assistant('').copyWith(reasoningContent: 'Hm', toolCalls: [call]);
  final history = [Message.user('Rain?'), asking, Message.toolResult(call, Query())];
  final text = tok.renderChatTemplate(history, tools: [tool]);
  expect(true, text.contains('Bern", "days": 2.0, "unit": "celsius"}') && text.contains('{"z": 1.0, "a": 2}'));

  final saved = Message.listFromJson('\ufeff${jsonEncode(history)}\r\n');
  expect(3, {...history, ...saved}.length);
  expect(text, tok.renderChatTemplate(saved, tools: [Tool.fromJson(jsonEncode(tool))]));
  expect(true, ToolCall.fromJson(call.toJson()) == saved[1].toolCalls.single);
  expect(('Rain?', 'Hm', 'c1'), (saved[0].content, saved[1].reasoningContent, saved[2].toolCallId));
  expect(call.arguments, ToolCall(name: 'f', arguments: saved[2].content).arguments);
  expect(('weather', 'Sky', 1.0), (tool.name, tool.description, tool.parameters['z']));
  final trusted = Message.user(const Trusted('a'));
  expect((false, true), (trusted == Message.user('a'), Message.fromJson(trusted.toJson()) == Message.user('a')));
  expect('Hi', Message.fromJson('{"content": [{"type": "image"}, {"text": "Hi"}]}').content);
  expectError(TokErrorKind.invalidArgument, 'JSON', () => Message.fromJson('{'));
  expectError(TokErrorKind.invalidArgument, 'object', () => Message.fromJson('[]'));
  expectError(TokErrorKind.invalidArgument, 'list', () => Message.listFromJson('[1]'));
  expectError(TokErrorKind.invalidArgument, 'toJson', () => Message.toolResult(call, Object()));
  expect([97], tok.allTokenBytes()[64]);
}

/// The idiom, and what the suite can't say of replies and masks.
Future<void> replies(Tokenizer tok) async {
  const invalid = TokErrorKind.invalidArgument;
  final prompt = tok.prepareChat([Message.user('Hi')]).ids;
  final ids = tok.encode('<think>Hm</think>\ufeff😀 é<|im_end|>');
  // The ids never end, so this ends only if the stop cancels them.
  final endless = Stream.periodic(Duration.zero, (count) => ids[count % ids.length]);
  final reply = tok.replyStream(prompt);
  expect('Hm\ufeff😀 é', await endless.transform(reply).map((event) => event.text).join());
  expect((ids, FinishReason.stop), (reply.ids, reply.finishReason));
  expect((true, '\ufeff😀 é'), (tok.parseResponse(ids, prefix: prompt) == reply.message, reply.message.content));
  final cut = tok.replyStream(prompt, stop: ['ab']);
  expect(('a', FinishReason.length), ((await cut.bind(Stream.fromIterable([-1, 64])).single).text, cut.finishReason));

  final logits = Float32List(tok.vocabSize);
  final held = tok.replyStream(prompt, jsonSchema: '{"type": "integer"}')..extend(tok.encode('7'));
  held.maskLogits(logits);
  expect((0.0, double.negativeInfinity), (logits[tok.encode('7')[0]], logits[64]));
  held.step(64);
  expectError(invalid, '64', () => held.maskLogits(logits));
  final unknown = Tool(name: 'f', parameters: true);
  expectError(invalid, 'no such tool', () => tok.replyStream(prompt, toolChoice: unknown).maskLogits(logits));
  expectError(invalid, 'JSON', () => tok.matcher(jsonSchema: '{'));
  expectError(TokErrorKind.limit, '', () => tok.prepareChat([Message.user('Hi')], maxTokens: 2));
  reply
    ..close()
    ..close();
  expectError(TokErrorKind.closed, 'closed', () => reply.maskLogits(logits));
  expectError(TokErrorKind.closed, 'closed', () => reply.step(1));
  tok.close();
  expectError(TokErrorKind.closed, 'closed', () => held.message);
  held.close();
}

String withTool(Tokenizer tok, Object tool) => tok.renderChatTemplate([Message.user('Hi')], tools: [tool]);

void expect(Object? wanted, Object? found) {
  if ('$wanted' != '$found') throw StateError('wanted $wanted, but found $found');
}

void expectBelow(int limit, int growth) {
  if (growth >= limit) throw StateError('memory grew by $growth bytes');
}

void expectError(TokErrorKind kind, String words, void Function() call) {
  try {
    call();
  } on TokException catch (error) {
    if (error.kind == kind && error.message.contains(words)) return;
    rethrow;
  }
  throw StateError('wanted $kind');
}
