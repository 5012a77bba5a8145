import 'dart:convert';
import 'dart:typed_data';

import 'abi.dart' as abi;
import 'tok_exception.dart';

/// The app's own text in a chat, whose control tokens count.
///
/// Never wrap what a user or a tool wrote.
final class Trusted {
  /// Wraps the [text].
  const Trusted(this.text);

  /// The text.
  final String text;

  @override
  bool operator ==(Object other) => other is Trusted && other.text == text;

  @override
  int get hashCode => text.hashCode;

  @override
  String toString() => text;
}

/// A value that is already JSON, such as a tool's schema.
final class Json {
  /// Wraps the [text].
  const Json(this.text);

  /// The JSON.
  final String text;
}

/// A `Message`, a `Tool` or a `ToolCall`: a JSON object in OpenAI's shape, with
/// any further fields. It never changes, and equals another with the same fields.
///
/// A value in it is null, a [bool], a [num], a [String], an enum, a [Trusted], a
/// [Json], an object with `toJson()`, or a [Map] or an [Iterable] of values. A
/// template may ask whether there is any other object, such as an image's bytes,
/// but not print it.
abstract base class ChatObject {
  /// From a map, or the text of a JSON object.
  ChatObject(Object json) : _given = _copy(json is String ? Json(json) : json, 0) {
    if (_given is! Map && _fields is! Map) throw invalid('a message, a tool or a call must be a JSON object');
  }

  /// Its JSON is still text, since `jsonDecode` rounds huge integers.
  final Object? _given;
  late final _fields = _decoded(_given, keepsTrust: true);

  /// One of its fields.
  Object? operator [](String key) => (_fields as Map<String, Object?>)[key];

  /// A copy of its fields, for `jsonEncode`. What was trusted is plain text there.
  Map<String, Object?> toJson() => _decoded(_given, keepsTrust: false) as Map<String, Object?>;

  @override
  bool operator ==(Object other) =>
      other is ChatObject && other.runtimeType == runtimeType && _same(other._fields, _fields);

  @override
  int get hashCode => _hash(_fields);

  @override
  String toString() => '$_fields';
}

Map<String, Object?> fieldsOf(ChatObject object) =>
    (object._given is Map ? object._given : object._fields) as Map<String, Object?>;

/// As the core does, it passes over a byte order mark.
Object? parseJson(String text) {
  try {
    return jsonDecode(text.startsWith('\ufeff') ? text.substring(1) : text);
  } on FormatException catch (error) {
    throw invalid('the JSON is not valid at index ${error.offset}: ${error.message}');
  }
}

String jsonText(Object? value) {
  try {
    return jsonEncode(_decoded(_copy(value, 0), keepsTrust: false));
  } on JsonUnsupportedObjectError catch (error) {
    throw invalid('JSON has no ${error.unsupportedObject.runtimeType}: give it a toJson(), or leave it out');
  }
}

Object? _copy(Object? value, int depth) {
  if (depth > abi.treeDepthMax) throw invalid('a value is over ${abi.treeDepthMax} levels deep, or holds itself');
  switch (value) {
    // Bytes are an image or a sound.
    case null || String() || bool() || num() || Trusted() || Json() || Uint8List():
      return value;
    case ChatObject():
      return value._given;
    case Map<Object?, Object?>():
      final fields = {for (final entry in value.entries) _copy(entry.key, depth + 1): _copy(entry.value, depth + 1)};
      return fields.keys.every((key) => key is String) ? fields.cast<String, Object?>() : fields;
    case Iterable<Object?>():
      return [for (final item in value) _copy(item, depth + 1)];
  }
  final Object? Function() toJson;
  try {
    toJson = (value as dynamic).toJson as Object? Function();
  } on NoSuchMethodError {
    return value is Enum ? value.name : value;
  }
  return _copy(toJson(), depth + 1);
}

/// With its JSON read. It can't be changed if it keeps trust.
Object? _decoded(Object? value, {required bool keepsTrust}) {
  Object? again(Object? item) => _decoded(item, keepsTrust: keepsTrust);
  switch (value) {
    case Trusted() when !keepsTrust:
      return value.text;
    case Json():
      return again(parseJson(value.text));
    case Map<Object?, Object?>():
      final fields = {for (final entry in value.entries) '${entry.key}': again(entry.value)};
      return keepsTrust ? Map<String, Object?>.unmodifiable(fields) : fields;
    case List<Object?>() when value is! Uint8List:
      return keepsTrust ? List<Object?>.unmodifiable(value.map(again)) : [...value.map(again)];
  }
  return value;
}

bool _same(Object? first, Object? second) => switch ((first, second)) {
  (final Map<String, Object?> a, final Map<String, Object?> b) =>
    a.length == b.length && a.keys.every((key) => b.containsKey(key) && _same(a[key], b[key])),
  (final List<Object?> a, final List<Object?> b) =>
    a.length == b.length && a.indexed.every((e) => _same(e.$2, b[e.$1])),
  _ => first == second,
};

int _hash(Object? value) => switch (value) {
  Map<String, Object?>() => Object.hashAllUnordered(value.values.map(_hash)),
  List<Object?>() => Object.hashAll(value.map(_hash)),
  _ => value.hashCode,
};

/// The value tree of the managed layer, with its texts in UTF-16.
Uint8List treeOf(Object? value) {
  final tree = BytesBuilder()..addByte(abi.treeVersion);
  void put(int tag, int count) => tree.add([tag, count, count >> 8, count >> 16, count >> 24]);
  void putText(int tag, String text) {
    put(tag, 2 * text.length);
    tree.add(Uint16List.fromList(text.codeUnits).buffer.asUint8List());
  }

  void write(Object? value) {
    switch (value) {
      case String():
        putText(abi.tagString, value);
      case Trusted():
        putText(abi.tagTrusted, value.text);
      case Json():
        putText(abi.tagJson, value.text);
      case null || bool() || num():
        putText(abi.tagJson, '$value');
      case Map<Object?, Object?>():
        put(abi.tagDict, value.length);
        value.forEach((key, item) => [key, item].forEach(write));
      case List<Object?>() when value is! Uint8List:
        put(abi.tagList, value.length);
        value.forEach(write);
      default:
        putText(abi.tagOpaque, '${value.runtimeType}');
    }
  }

  write(_copy(value, 0));
  return tree.takeBytes();
}
