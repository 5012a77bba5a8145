// Reads the bytes of a `.tok` from a file or from the package.

import 'dart:io';
import 'dart:typed_data';

import 'bundled_names.dart';
import 'locating.dart';
import 'tok_exception.dart';

const _fileSizeMax = 1 << 28;

Uint8List readFile(String path) {
  try {
    if (File(path).lengthSync() <= _fileSizeMax) return File(path).readAsBytesSync();
  } on FileSystemException catch (error) {
    throw TokException(TokErrorKind.badFile, 'could not read $path: ${error.osError?.message ?? error.message}');
  }
  throw TokException(TokErrorKind.badFile, '$path is too large for a .tok: run dottok convert on it');
}

/// Where a bundled model is, within the package.
String modelPath(String? name) {
  name ??= bundledNames.first;
  if (!bundledNames.contains(name)) {
    throw invalid('the package has no model named "$name": give one of $bundledNames');
  }
  return 'models/$name.tok';
}

Uint8List readBundled(String? name) {
  final path = modelPath(name);
  final folder = packageFolder();
  if (folder == null) {
    throw TokException(
      TokErrorKind.badFile,
      'a compiled program has no package folder: in Flutter use '
      'Tokenizer.fromAssets(rootBundle.load), or else ship $path for Tokenizer.fromFile',
    );
  }
  return readFile(folder.resolve(path).toFilePath());
}
