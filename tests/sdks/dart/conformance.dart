// Runs the conformance suite by mirrors, as conformance_file.py describes.

import 'dart:convert';
import 'dart:io';
import 'dart:mirrors';
import 'dart:typed_data';

import 'package:dottok/dottok.dart';

typedef Fields = Map<String, Object?>;

void main(List<String> arguments) {
  final opened = <Object?, Tokenizer>{};
  for (final step in File(arguments[0]).readAsLinesSync().map(jsonDecode).cast<Fields>()) {
    final tok = opened[step['model']] ??= Tokenizer.bundled(name: step['model'] as String);
    print(jsonEncode([...results(reflect(tok), step)]));
  }
}

Iterable<Object?> results(InstanceMirror target, Fields step) sync* {
  final Object? found;
  try {
    found = step.containsKey('get') ? target.getField(Symbol('${step['get']}')).reflectee : call(target, step);
  } on TokException catch (error) {
    yield {r'$error': error.kind.name};
    return;
  }
  yield step.containsKey('then') ? null : written(found);
  for (final next in step['then'] as List? ?? const []) {
    yield* results(reflect(found), next as Fields);
  }
}

Object? call(InstanceMirror target, Fields step) {
  final name = Symbol('${step['call']}');
  // Dart tells words from texts by their type.
  final given = {...step['arguments'] as Fields, ...step['options'] as Fields}..remove('isSplitIntoWords');
  final positional = <Object?>[], named = <Symbol, Object?>{};
  final method = target.type.instanceMembers[name]!;
  for (final parameter in method.parameters) {
    final key = MirrorSystem.getName(parameter.simpleName);
    if (!given.containsKey(key)) continue;
    final value = typed(parameter.type, given.remove(key));
    parameter.isNamed ? named[parameter.simpleName] = value : positional.add(value);
  }
  if (given.isNotEmpty) throw ArgumentError('$name takes no ${given.keys}');
  final Object? found = target.invoke(name, positional, named).reflectee;
  Iterable<int> below(int count) => Iterable.generate(count);
  return switch (positional.firstOrNull) {
    final Float32List logits => [...below(logits.length).where((id) => logits[id] == 0)],
    final Uint32List words => [...below(32 * words.length).where((id) => words[id >> 5] >> (id & 31) & 1 != 0)],
    _ => method.returnType == currentMirrorSystem().voidType ? null : found,
  };
}

Object? typed(TypeMirror? type, Object? value) {
  bool isA(Type other) => type?.simpleName == reflectType(other).simpleName;
  if (isA(List) && value is String) return [value];
  if (value is List) {
    final inner = isA(List) ? type!.typeArguments.single : null;
    final items = value.map((item) => typed(inner, item));
    return inner == null ? [...items] : (type as ClassMirror).newInstance(#from, [items]).reflectee;
  }
  if (value is String && type is ClassMirror && type.isEnum) {
    return (type.getField(#values).reflectee as List<Enum>).singleWhere((one) => written(one) == value);
  }
  return switch (value) {
    String() when isA(Part) => Part.text(value),
    {r'$repeat': [final String text, final int count]} => text * count,
    {r'$trusted': final String text} => isA(Part) ? Part.trusted(text) : Trusted(text),
    {r'$run': [final int id, final int count]} => Part.run(id, count),
    {r'$json': final String text} => isA(Message) ? Message.fromJson(text) : Json(text),
    {r'$time': final List<Object?> numbers} => Function.apply(DateTime.new, numbers),
    {r'$logits': final int count} => Float32List(count),
    {r'$mask': final int count} => Uint32List(count),
    Fields() when isA(Message) => Message.fromJson(typed(null, value)!),
    Fields() => value.map((key, item) => MapEntry(key, typed(null, item))),
    _ => value,
  };
}

Object? written(Object? value) => switch (value) {
  null || String() || num() || bool() || ChatObject() => value,
  Enum() => value.name.replaceAllMapped(RegExp('[A-Z]'), (letter) => '_${letter[0]!.toLowerCase()}'),
  List<int>() when value.length > 1000 => {r'$checksum': value.fold(0, (sum, next) => (31 * sum + next) % 1000000007)},
  List<Object?>() when value is! TokenBytes => [...value.map(written)],
  Fields() => value.map((key, item) => MapEntry(key, written(item))),
  _ => {for (final name in fieldNames(value)) name: written(reflect(value).getField(Symbol(name)).reflectee)},
};

/// Mirrors don't list a record's fields, but the name of its type does.
Iterable<String> fieldNames(Object value) {
  if (value is Record) {
    final outer = '${value.runtimeType}'.replaceAll(RegExp('<.*?>'), '');
    return RegExp(r'(\w+)[,}]').allMatches(outer).map((field) => field[1]!);
  }
  final members = reflect(value).type.declarations.values.where((member) => !member.isPrivate);
  final fields = members.where((member) => member is VariableMirror || member is MethodMirror && member.isGetter);
  return fields.map((field) => MirrorSystem.getName(field.simpleName));
}
