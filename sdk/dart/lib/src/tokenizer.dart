import 'dart:isolate';
import 'dart:typed_data';

import 'abi.dart' as abi;
import 'bundled_names.dart' as package;
import 'chat.dart';
import 'core.dart';
import 'decode_stream.dart';
import 'matcher.dart';
import 'message.dart';
import 'model_inputs.dart';
import 'parts.dart';
import 'reply_stream.dart';
import 'sources.dart';
import 'tok_exception.dart';
import 'token_bytes.dart';
import 'values.dart';

/// Turns text into a model's ids, and back.
///
/// Open one and keep it. It may be sent to other isolates, such as by
/// `Isolate.run`, and they then share its memory. Offsets are indices of the
/// string, and a lone surrogate is read as U+FFFD. Failures are
/// [TokException]s.
///
/// Where a method takes them, `addSpecialTokens` adds the tokens that the model
/// expects around a text, and `splitSpecialTokens` makes plain text of special
/// tokens that the text spells.
final class Tokenizer {
  /// Opens a copy of a `.tok`'s [bytes].
  ///
  /// [cacheSize] is the bytes of working memory for each call that runs at one
  /// time, or 0 for the default.
  Tokenizer.fromBytes(List<int> bytes, {int cacheSize = 0}) : _core = Core(bytes, cacheSize);

  /// Opens the `.tok` at [path].
  Tokenizer.fromFile(String path, {int cacheSize = 0}) : this.fromBytes(readFile(path), cacheSize: cacheSize);

  /// Opens one of [bundledNames], by default the first, from the package's
  /// folder: under `dart run` and in tests. An app uses [fromAssets].
  Tokenizer.bundled({String? name, int cacheSize = 0}) : this.fromBytes(readBundled(name), cacheSize: cacheSize);

  /// Opens one of [bundledNames], by default the first, in a Flutter app:
  /// `await Tokenizer.fromAssets(rootBundle.load)`. Another isolate does the work.
  static Future<Tokenizer> fromAssets(
    Future<ByteData> Function(String key) load, {
    String? name,
    int cacheSize = 0,
  }) async {
    final data = await load('packages/dottok/${modelPath(name)}');
    return _openAside(Uint8List.sublistView(data), cacheSize);
  }

  /// In a function of its own, the closure holds nothing that can't be sent.
  static Future<Tokenizer> _openAside(Uint8List bytes, int cacheSize) =>
      Isolate.run(() => Tokenizer.fromBytes(bytes, cacheSize: cacheSize));

  /// The package's models, in the order given to `dottok package`.
  static const bundledNames = package.bundledNames;

  final Core _core;

  /// Frees the memory now, or when the calls under way end, and not only when
  /// the tokenizer is collected. Later calls fail, in every isolate.
  void close() => _core.close();

  /// The ids of a [text], or of it and a [pair] as one input.
  ///
  /// There are at most [maxLength]. A [continuation] follows earlier ids, and
  /// so gets no special tokens and no leading space.
  Uint32List encode(
    String text, {
    String? pair,
    bool addSpecialTokens = true,
    bool splitSpecialTokens = false,
    int? maxLength,
    bool continuation = false,
  }) {
    final flags = _encodeFlags(addSpecialTokens, splitSpecialTokens, continuation);
    final texts = [text, if (pair != null) pair];
    if (maxLength == null) return _core.call(abi.callEncode, flags: flags, texts: texts).numbers;
    return _truncated(texts, flags | (pair == null ? 0 : abi.pairs), maxLength).numbers;
  }

  /// What [encode] gives for each of the [texts].
  List<Uint32List> encodeBatch(
    List<String> texts, {
    bool addSpecialTokens = true,
    bool splitSpecialTokens = false,
    int? maxLength,
    bool continuation = false,
  }) {
    final flags = _encodeFlags(addSpecialTokens, splitSpecialTokens, continuation);
    final reply =
        maxLength == null
            ? _core.call(abi.callEncodeBatch, flags: flags, texts: texts)
            : _truncated(texts, flags, maxLength);
    final Reply(:numbers, :words) = reply;
    return [for (final (at, end) in words.indexed) numbers.sublist(at == 0 ? 0 : words[at - 1], end)];
  }

  /// The ids, each with its place in its own text. A special token that was
  /// added has 0 and 0.
  ({Uint32List ids, List<Span> offsets}) encodeWithOffsets(
    String text, {
    String? pair,
    bool addSpecialTokens = true,
    bool splitSpecialTokens = false,
  }) {
    final Reply(:numbers, :count) = _core.call(
      abi.callEncodeOffsets,
      flags: _encodeFlags(addSpecialTokens, splitSpecialTokens),
      texts: [text, if (pair != null) pair],
    );
    return (
      ids: Uint32List.fromList([for (var at = 0; at < count; at++) numbers[3 * at]]),
      offsets: _spans(numbers, 1, 3),
    );
  }

  /// The number of ids, or [limit] + 1 if there are more. It stops there.
  int count(String text, {int? limit, bool addSpecialTokens = true, bool splitSpecialTokens = false}) =>
      _core
          .call(
            abi.callCount,
            flags: _encodeFlags(addSpecialTokens, splitSpecialTokens),
            text: text,
            words: [word(limit ?? abi.none, 'limit')],
          )
          .count;

  /// What is left of the [text] when its [side] is cut off, so that it encodes
  /// to at most [maxTokens] ids.
  String truncate(
    String text,
    int maxTokens, {
    Side side = Side.right,
    bool addSpecialTokens = true,
    bool splitSpecialTokens = false,
  }) {
    final keepsEnd = side == Side.left;
    final flags = _encodeFlags(addSpecialTokens, splitSpecialTokens) | (keepsEnd ? abi.keepEnd : 0);
    final Reply(:count) = _core.call(abi.callTruncate, flags: flags, text: text, words: [word(maxTokens, 'maxTokens')]);
    return keepsEnd ? text.substring(text.length - count) : text.substring(0, count);
  }

  /// Cuts the [text], at paragraphs, sentences or words, into spans of at most
  /// [maxTokens] ids. Neighbours share at most [overlap] tokens.
  List<Span> chunks(
    String text,
    int maxTokens, {
    int overlap = 0,
    bool addSpecialTokens = true,
    bool splitSpecialTokens = false,
  }) {
    final reply = _core.call(
      abi.callChunks,
      flags: _encodeFlags(addSpecialTokens, splitSpecialTokens),
      text: text,
      words: [word(maxTokens, 'maxTokens'), word(overlap, 'overlap')],
    );
    return _spans(reply.numbers, 0, 2);
  }

  /// The [texts], each with the one at its index in [textPair], as the tensors
  /// that a model takes.
  ///
  /// Each text is a [String], or else each is a list of words. The options are
  /// those of Transformers, but [maxLength] alone does not truncate. Where one
  /// is null, the file decides.
  ModelInputs modelInputs(
    List<Object> texts, {
    List<Object>? textPair,
    bool addSpecialTokens = true,
    bool splitSpecialTokens = false,
    PaddingStrategy padding = PaddingStrategy.none,
    TruncationStrategy truncation = TruncationStrategy.none,
    int? maxLength,
    int? stride,
    Side? paddingSide,
    Side? truncationSide,
    int? padToMultipleOf,
    int? padTokenId,
    bool returnOverflowingTokens = false,
    bool? returnTokenTypeIds,
    bool returnOffsetsMapping = false,
    bool returnWordIds = false,
    bool returnSequenceIds = false,
    bool returnSpecialTokensMask = false,
  }) {
    final flags =
        _encodeFlags(addSpecialTokens, splitSpecialTokens) |
        switch (returnTokenTypeIds) {
          null => 0,
          true => abi.typeIds,
          false => abi.noTypeIds,
        } |
        (returnWordIds ? abi.wordIds : 0) |
        (returnSequenceIds ? abi.sequenceIds : 0) |
        (returnSpecialTokensMask ? abi.specialTokensMask : 0);
    // A dottok_inputs.
    final fields = [
      textPair == null ? 0 : 1,
      ...codesOf(padding, truncation),
      maxLength == null ? 0 : word(maxLength, 'maxLength', least: 1),
      word(stride ?? 0, 'stride'),
      paddingSide == null ? 0 : 1 + paddingSide.index,
      truncationSide == null ? 0 : 1 + truncationSide.index,
      padToMultipleOf == null ? 0 : word(padToMultipleOf, 'padToMultipleOf', least: 1),
      returnOverflowingTokens ? 1 : 0,
      returnOffsetsMapping ? 1 : 0,
      word(padTokenId ?? 0, 'padTokenId'),
      padTokenId == null ? 0 : 1,
    ];
    return modelInputsIn(_core, texts, textPair, flags, fields);
  }

  /// Encodes the [parts] as one text, adding no special tokens, and says where
  /// each run stands. No control token comes from untrusted text.
  ({Uint32List ids, List<Span> runSpans}) encodeParts(List<Part> parts) => encodePartsIn(_core, parts);

  /// Repeats each image or video placeholder by the next of [counts]. If
  /// [strict], there must be as many of both.
  Uint32List expandMedia(List<int> ids, List<int> counts, {int? imageTokenId, int? videoTokenId, bool strict = true}) {
    final words = [
      word(imageTokenId ?? 0, 'imageTokenId'),
      word(videoTokenId ?? 0, 'videoTokenId'),
      0,
      strict ? 1 : 0,
      for (final count in counts) word(count, 'a count'),
    ];
    return _core.call(abi.callExpandMedia, ids: ids, words: words).numbers;
  }

  /// The prompt for an app's next turn. No message can forge a control token.
  ///
  /// Over [maxTokens], the oldest turns are dropped. [cachedIds] are those that
  /// the model has seen: the last prompt and its reply. Each of the [tools] is a
  /// [Tool], a [Json] or a map. The generation prompt is added unless
  /// [continueFinalMessage] is true, or a field's name such as
  /// `reasoning_content`. [variables] is what else the template reads, such as
  /// `enable_thinking`. [chatTemplate] names one, where the file has several.
  /// [now] is for a template that writes the date.
  PreparedChat prepareChat(
    List<Message> messages, {
    int? maxTokens,
    List<int> cachedIds = const [],
    List<Object>? tools,
    bool? addGenerationPrompt,
    Object continueFinalMessage = false,
    Object? variables,
    String? chatTemplate,
    DateTime? now,
  }) {
    final value = chatRequest(messages, tools, addGenerationPrompt, continueFinalMessage, variables, chatTemplate, now);
    final reply = _core.call(abi.callPrepareChat, ids: cachedIds, tree: treeOf({...value, 'max_tokens': maxTokens}));
    return (ids: reply.numbers, reused: reply.words[0], dropped: reply.words[1]);
  }

  /// What the model's chat template can show. With no template, it is nothing.
  ChatFeatures get chatFeatures => chatFeaturesOf(_core.call(abi.callChatFeatures).text);

  /// Reads the model's reply to the [promptIds] as its ids come. It ends at the
  /// model's stop ids, or at one of the [stop] strings.
  ///
  /// The rest is for its mask. [toolChoice] is `auto`, `none`, `required`, or the
  /// [Tool] to call, or its name. [jsonSchema] holds the content, and it and
  /// [anyOrder] are as for [matcher].
  ReplyStream replyStream(
    List<int> promptIds, {
    List<Object>? tools,
    List<String> stop = const [],
    Object toolChoice = 'auto',
    Object? jsonSchema,
    bool anyOrder = false,
  }) {
    final forMask = {'tool_choice': toolChoice, 'json_schema': schemaOf(jsonSchema), 'any_order': anyOrder};
    return startReply(_core, promptIds, treeOf({'tools': tools, 'stop': stop, ...forMask}));
  }

  /// The message that a whole reply's [ids] hold. [prefix] is the prompt that they answer.
  Message parseResponse(List<int> ids, {List<int> prefix = const [], List<Object>? tools}) {
    final reply = replyStream(prefix, tools: tools);
    try {
      reply.extend(ids);
      reply.finish();
      return reply.message;
    } finally {
      reply.close();
    }
  }

  /// Holds a model's output to exactly one of a [jsonSchema], as a map or as its
  /// text, a [regex] and [choices].
  ///
  /// Keys come in the schema's order, unless [anyOrder]. [maxWhitespace] bounds
  /// the whitespace between JSON's tokens. [stopIds] may end a complete output,
  /// and are by default [stopTokenIds].
  Matcher matcher({
    Object? jsonSchema,
    String? regex,
    List<String>? choices,
    bool anyOrder = false,
    int? maxWhitespace,
    List<int>? stopIds,
  }) {
    final constraint = {'json_schema': schemaOf(jsonSchema), 'regex': regex, 'choices': choices};
    final options = {'any_order': anyOrder, 'max_whitespace': maxWhitespace, 'stop_ids': stopIds};
    return makeMatcher(_core, abi.callMatcherNew, treeOf({...constraint, ...options}));
  }

  /// The ids of a conversation exactly as `transformers` gives them. The options
  /// are those of [prepareChat], which suits an app better.
  Uint32List applyChatTemplate(
    List<Message> messages, {
    List<Object>? tools,
    bool addGenerationPrompt = false,
    Object continueFinalMessage = false,
    Object? variables,
    String? chatTemplate,
    DateTime? now,
  }) {
    final value = chatRequest(messages, tools, addGenerationPrompt, continueFinalMessage, variables, chatTemplate, now);
    return _core.call(abi.callChat, tree: treeOf(value)).numbers;
  }

  /// The prompt of [applyChatTemplate] as text, to look at. Encoding it would
  /// trust what the messages say.
  String renderChatTemplate(
    List<Message> messages, {
    List<Object>? tools,
    bool addGenerationPrompt = false,
    Object continueFinalMessage = false,
    Object? variables,
    String? chatTemplate,
    DateTime? now,
  }) {
    final value = chatRequest(messages, tools, addGenerationPrompt, continueFinalMessage, variables, chatTemplate, now);
    return _core.call(abi.callChatText, tree: treeOf({...value, 'tokenize': false})).text;
  }

  /// The ids of [applyChatTemplate], and 1 for each that is the assistant's.
  ({Uint32List ids, Uint8List mask}) applyChatTemplateWithMask(
    List<Message> messages, {
    List<Object>? tools,
    bool addGenerationPrompt = false,
    Object continueFinalMessage = false,
    Object? variables,
    String? chatTemplate,
    DateTime? now,
  }) {
    final value = chatRequest(messages, tools, addGenerationPrompt, continueFinalMessage, variables, chatTemplate, now);
    final reply = _core.call(abi.callChatMask, tree: treeOf({...value, 'return_assistant_tokens_mask': true}));
    return (ids: reply.numbers, mask: Uint8List.fromList(reply.words));
  }

  /// The text of the [ids]. One that is not in the vocabulary is an error,
  /// unless [skipUnknownIds].
  String decode(List<int> ids, {bool skipSpecialTokens = false, bool skipUnknownIds = false}) =>
      _core.call(abi.callDecode, flags: _decodeFlags(skipSpecialTokens, skipUnknownIds), ids: ids).text;

  /// Decodes ids as a model gives them, after the [promptIds].
  ///
  /// It ends before the first of the [stop] strings or the [stopIds], such as
  /// [stopTokenIds].
  DecodeStream decodeStream({
    List<int> promptIds = const [],
    List<String> stop = const [],
    List<int> stopIds = const [],
    bool skipSpecialTokens = false,
    bool skipUnknownIds = false,
  }) => startStream(_core, _decodeFlags(skipSpecialTokens, skipUnknownIds), promptIds, stop, stopIds);

  /// The id of a [token], named as in the source file; or null.
  int? tokenToId(String token) => _core.call(abi.callTokenToId, text: token).found?.count;

  /// The name of an [id]; or null.
  String? idToToken(int id) => _core.call(abi.callIdToToken, words: [narrowId(id)]).found?.text;

  /// The bytes that an [id] adds in the middle of a text. They need not be
  /// whole characters.
  Uint8List tokenBytes(int id) => _core.call(abi.callTokenBytes, words: [narrowId(id), 1]).bytes;

  /// [tokenBytes] of every id, as constrained decoding needs. A gap in the
  /// vocabulary has none.
  TokenBytes allTokenBytes() {
    final reply = _core.call(abi.callTokenBytes, words: [0, vocabSize]);
    return TokenBytes(reply.bytes, Uint32List(1 + reply.words.length)..setAll(1, reply.words));
  }

  /// The file's metadata, as the text of a JSON object.
  String metadata() => _core.call(abi.callMetadata).text;

  /// The highest id plus one.
  int get vocabSize => _core.setting(abi.vocabSize)!;

  /// The most ids that the model takes, if the file says.
  int? get modelMaxLength => _core.setting(abi.modelMaxLength);

  /// The ids that `skipSpecialTokens` skips, in ascending order.
  Uint32List get specialTokenIds => _idsOf(abi.idsSpecial);

  /// The ids that untrusted text never gives, in ascending order.
  Uint32List get controlTokenIds => _idsOf(abi.idsControl);

  /// The ids that end a generation, in ascending order.
  Uint32List get stopTokenIds => _idsOf(abi.idsStop);

  /// The ids of the added tokens, in ascending order.
  Uint32List get addedTokenIds => _idsOf(abi.idsAdded);

  /// The id that starts a text, if there is one.
  int? get bosTokenId => _core.setting(abi.bosId);

  /// The name of [bosTokenId].
  String? get bosToken => _nameOf(bosTokenId);

  /// The id that ends a text, if there is one.
  int? get eosTokenId => _core.setting(abi.eosId);

  /// The name of [eosTokenId].
  String? get eosToken => _nameOf(eosTokenId);

  /// The id that pads a row, if there is one.
  int? get padTokenId => _core.setting(abi.padId);

  /// The name of [padTokenId].
  String? get padToken => _nameOf(padTokenId);

  /// The id that stands for what the vocabulary lacks, if there is one.
  int? get unkTokenId => _core.setting(abi.unkId);

  /// The name of [unkTokenId].
  String? get unkToken => _nameOf(unkTokenId);

  /// The id that stands for the whole input, if there is one.
  int? get clsTokenId => _core.setting(abi.clsId);

  /// The name of [clsTokenId].
  String? get clsToken => _nameOf(clsTokenId);

  /// The id that parts the texts of a pair, if there is one.
  int? get sepTokenId => _core.setting(abi.sepId);

  /// The name of [sepTokenId].
  String? get sepToken => _nameOf(sepTokenId);

  /// The id that hides a word, if there is one.
  int? get maskTokenId => _core.setting(abi.maskId);

  /// The name of [maskTokenId].
  String? get maskToken => _nameOf(maskTokenId);

  Uint32List _idsOf(int kind) => _core.call(abi.callTokenIds, words: [kind]).numbers;

  String? _nameOf(int? id) => id == null ? null : idToToken(id);

  Reply _truncated(List<String> texts, int flags, int maxLength) =>
      _core.call(abi.callEncodeTruncated, flags: flags, texts: texts, words: [word(maxLength, 'maxLength', least: 1)]);
}

int _encodeFlags(bool adds, bool splits, [bool continues = false]) =>
    (adds ? 0 : abi.noSpecialTokens) |
    (splits ? abi.splitSpecialTokens : 0) |
    (continues ? abi.noSpecialTokens | abi.noPrefixSpace : 0);

int _decodeFlags(bool skipsSpecial, bool skipsUnknown) =>
    (skipsSpecial ? abi.skipSpecialTokens : 0) | (skipsUnknown ? abi.skipUnknownIds : 0);

/// From records of [size] numbers, each with a start and an end at [first].
List<Span> _spans(Uint32List records, int first, int size) => [
  for (var at = first; at < records.length; at += size) (start: records[at], end: records[at + 1]),
];
