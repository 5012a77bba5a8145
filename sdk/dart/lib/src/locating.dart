// Finds the library and the models, which each way of running puts elsewhere.

import 'dart:convert';
import 'dart:ffi';
import 'dart:io';
import 'dart:isolate';

import 'tok_exception.dart';

const _name = 'dottok_dart';

DynamicLibrary openLibrary() {
  final name = Platform.isWindows ? '$_name.dll' : 'lib$_name.${Platform.isMacOS ? 'dylib' : 'so'}';
  // As `--platforms` names it.
  final platform = '${Abi.current()}'.replaceFirst('_', '-').replaceFirst('x64', 'x86-64');
  var cause = '';
  try {
    if (Platform.isAndroid) return DynamicLibrary.open(name);
    // Flutter links it into an app for Apple's systems.
    if (Platform.isIOS || Platform.isMacOS) {
      final process = DynamicLibrary.process();
      if (process.providesSymbol('dottok_dart_attach')) return process;
    }
    final program = Uri.file(Platform.resolvedExecutable);
    final places = [
      packageFolder()?.resolve('native/$platform/$name'),
      program.resolve(name),
      program.resolve('lib/$name'),
    ];
    for (final file in places.nonNulls.map(File.fromUri)) {
      if (file.existsSync()) return DynamicLibrary.open(file.path);
    }
  } on ArgumentError catch (error) {
    cause = ' (${error.message})';
  }
  throw TokException(
    TokErrorKind.featureMissing,
    'the library for $platform is missing$cause: give dottok package that '
    'platform; and copy native/$platform/$name beside a compiled program',
  );
}

/// This package's own folder, or null in a compiled program or an app.
Uri? packageFolder() {
  if (Platform.environment['FLUTTER_TEST'] == 'true') return _folderInProject();
  try {
    return Isolate.resolvePackageUriSync(Uri.parse('package:dottok/dottok.dart'))?.resolve('..');
  } on UnsupportedError {
    return null;
  }
}

/// `flutter test` resolves no package's address, but runs in the project.
Uri? _folderInProject() {
  for (var folder = Directory.current; ; folder = folder.parent) {
    final file = File.fromUri(folder.uri.resolve('.dart_tool/package_config.json'));
    if (file.existsSync()) {
      final config = jsonDecode(file.readAsStringSync()) as Map<String, Object?>;
      for (final package in config['packages'] as List<Object?>) {
        if (package case {'name': 'dottok', 'rootUri': final String root}) {
          return file.uri.resolve(root.endsWith('/') ? root : '$root/');
        }
      }
    }
    if (folder.parent.path == folder.path) return null;
  }
}
