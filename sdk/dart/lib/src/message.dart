import 'tok_exception.dart';
import 'values.dart';

/// One turn of a chat. Its strings never give a control token, unless they are [Trusted].
final class Message extends ChatObject {
  /// The [content] is usually a string, or else a list of parts. Further
  /// [fields] are such as `name`.
  Message(String role, Object? content, [Map<String, Object?> fields = const {}])
    : super({'role': role, 'content': content, ...fields});

  /// The instructions for the model.
  Message.system(Object content) : this('system', content);

  /// What the user said.
  Message.user(Object content) : this('user', content);

  /// What the model said.
  Message.assistant(Object? content, [Map<String, Object?> fields = const {}]) : this('assistant', content, fields);

  /// What a tool answered.
  Message.tool(Object content, [Map<String, Object?> fields = const {}]) : this('tool', content, fields);

  /// The answer to a [call]. A [result] that is not text goes in as its JSON.
  Message.toolResult(ToolCall call, Object? result)
    : super({
        'role': 'tool',
        'name': call.name,
        'content': result is String || result is Trusted ? result : jsonText(result),
        if (call.id != null) 'tool_call_id': call.id,
      });

  /// A message with just these fields.
  Message.fromMap(Map<String, Object?> super.json);

  /// From what [toJson] gave, or the text of a JSON object.
  Message.fromJson(super.json);

  /// Reads what `jsonEncode` made of a list of messages.
  static List<Message> listFromJson(String json) => switch (parseJson(json)) {
    final List<Object?> items when items.every((item) => item is Map) => [...items.nonNulls.map(Message.fromJson)],
    _ => throw invalid('the JSON is not a list of objects: use fromJson for one object'),
  };

  /// This message with other values for some fields.
  Message copyWith({Object? content, String? reasoningContent, List<ToolCall>? toolCalls}) => Message.fromMap({
    ...fieldsOf(this),
    if (content != null) 'content': content,
    if (reasoningContent != null) 'reasoning_content': reasoningContent,
    if (toolCalls != null) 'tool_calls': toolCalls,
  });

  /// `system`, `user`, `assistant` or `tool`, as a rule.
  String get role => _text(this['role']) ?? '';

  /// The text to show: the content, or its text parts joined.
  String get content => _text(this['content']) ?? _maps(this['content']).map((part) => part['text'] ?? '').join();

  /// What the model thought before it answered.
  String? get reasoningContent => _text(this['reasoning_content']);

  /// The calls that the model asks for.
  List<ToolCall> get toolCalls => [..._maps(this['tool_calls']).map(ToolCall.fromJson)];

  /// The id of the call that a tool's message answers.
  String? get toolCallId => _text(this['tool_call_id']);
}

/// A function that the model may call.
final class Tool extends ChatObject {
  /// [parameters] is the JSON schema of the arguments, as a [Map] or a [Json].
  Tool({required String name, String? description, required Object parameters})
    : super({
        'type': 'function',
        'function': {'name': name, if (description != null) 'description': description, 'parameters': parameters},
      });

  /// From what [toJson] gave, or the text of a JSON object.
  Tool.fromJson(super.json);

  /// What the model calls it.
  String get name => _text(_ofFunction(this, 'name')) ?? '';

  /// What it does, for the model to read.
  String get description => _text(_ofFunction(this, 'description')) ?? '';

  /// The JSON schema of its arguments.
  Map<String, Object?> get parameters => _map(_ofFunction(this, 'parameters'));
}

/// A call that the model asks for.
final class ToolCall extends ChatObject {
  /// [arguments] is a [Map], a [Json] or an object with `toJson()`.
  ToolCall({String? id, required String name, required Object arguments})
    : super({
        if (id != null) 'id': id,
        'type': 'function',
        'function': {'name': name, 'arguments': arguments},
      });

  /// From what [toJson] gave, or the text of a JSON object.
  ToolCall.fromJson(super.json);

  /// What its result refers to.
  String? get id => _text(this['id']);

  /// The tool's name.
  String get name => _text(_ofFunction(this, 'name')) ?? '';

  /// The arguments, by name.
  Map<String, Object?> get arguments => switch (_ofFunction(this, 'arguments')) {
    final String json => ToolCall.fromJson(json).toJson(),
    final other => _map(other),
  };
}

String? _text(Object? value) => value is String || value is Trusted ? '$value' : null;

Map<String, Object?> _map(Object? value) => value is Map<String, Object?> ? value : const {};

Iterable<Map<String, Object?>> _maps(Object? value) => value is List<Object?> ? value.whereType() : const [];

Object? _ofFunction(ChatObject object, String key) => _map(object['function'])[key] ?? object[key];
