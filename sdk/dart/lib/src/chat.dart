import 'dart:typed_data';

import 'abi.dart' as abi;
import 'core.dart';
import 'tok_exception.dart';

/// The app's own text in a chat, whose control tokens count.
///
/// Never wrap what a user or a tool wrote.
final class Trusted {
  /// Wraps the [text].
  const Trusted(this.text);

  /// The text.
  final String text;
}

/// A value in a chat that is already JSON, such as a tool's schema.
final class Json {
  /// Wraps the [text].
  const Json(this.text);

  /// The JSON.
  final String text;
}

/// One turn of a chat.
///
/// A value in a chat is null, a [bool], a [num], a [String], a [Trusted], a
/// [Json], or a [Map] or an [Iterable] of values. A template may ask whether
/// there is any other object, such as an image's bytes, but not print it.
final class Message {
  /// The [content] is usually a string, or else a list of parts. Further
  /// [fields] are such as `tool_calls` and `name`.
  Message(String role, Object? content, [Map<String, Object?> fields = const {}])
    : _value = {'role': role, 'content': content, ...fields};

  /// The instructions for the model.
  Message.system(Object content) : this('system', content);

  /// What the user said.
  Message.user(Object content) : this('user', content);

  /// What the model said.
  Message.assistant(Object? content, [Map<String, Object?> fields = const {}]) : this('assistant', content, fields);

  /// What a tool answered.
  Message.tool(Object content, [Map<String, Object?> fields = const {}]) : this('tool', content, fields);

  /// A message with just these [fields].
  Message.fromMap(Map<String, Object?> fields) : _value = {...fields};

  /// A message that is the text of a JSON object.
  Message.fromJson(String json) : _value = Json(json);

  final Object _value;
}

/// Makes one of the three chat calls.
Reply chatIn(
  Core core,
  int call,
  List<Message> messages,
  List<Object>? tools,
  bool addGenerationPrompt,
  bool continueFinalMessage,
  Object? variables,
  String? chatTemplate,
  DateTime? now,
) {
  now ??= DateTime.now();
  final writer =
      _ValueWriter()..write({
        'messages': messages,
        'tools': tools,
        'variables': variables,
        'add_generation_prompt': addGenerationPrompt,
        'continue_final_message': continueFinalMessage,
        'chat_template': chatTemplate,
        'now': [
          now.year,
          now.month,
          now.day,
          now.hour,
          now.minute,
          now.second,
          1000 * now.millisecond + now.microsecond,
        ],
        'tokenize': call != abi.callChatText,
        'return_assistant_tokens_mask': call == abi.callChatMask,
      }, 0);
  return core.call(call, texts: writer.texts, words: writer.words);
}

/// Writes values as the words and texts that dottok_managed.h describes.
final class _ValueWriter {
  static const _depthMax = 200;

  final texts = <String>[];
  final words = <int>[];

  void write(Object? value, int depth) {
    if (depth > _depthMax) {
      throw invalid('a value in the chat is over $_depthMax levels deep, or holds itself');
    }
    switch (value) {
      case String():
        _putText(abi.valueString, value);
      case Trusted():
        _putText(abi.valueTrusted, value.text);
      case Json():
        _putText(abi.valueJson, value.text);
      case null || bool() || num():
        _putText(abi.valueJson, '$value');
      case Message():
        write(value._value, depth);
      case Map<Object?, Object?>():
        words.add(abi.valueDict | value.length << abi.valueBits);
        for (final entry in value.entries) {
          write(entry.key, depth + 1);
          write(entry.value, depth + 1);
        }
      // Bytes are an image or a sound.
      case Iterable<Object?>() when value is! Uint8List:
        final items = value.toList();
        words.add(abi.valueList | items.length << abi.valueBits);
        for (final item in items) {
          write(item, depth + 1);
        }
      default:
        _putText(abi.valueOpaque, '${value.runtimeType}');
    }
  }

  void _putText(int kind, String text) {
    words.add(kind);
    texts.add(text);
  }
}
