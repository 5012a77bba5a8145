import 'dart:io';
import 'dart:isolate';
import 'dart:typed_data';

/// Stands in for that of package:flutter/services.dart.
final rootBundle = AssetBundle();

class AssetBundle {
  /// Serves only what a package's pubspec lists, as a view into a larger buffer.
  Future<ByteData> load(String key) async {
    final [_, package, ...path] = key.split('/');
    final folder = Isolate.resolvePackageUriSync(Uri.parse('package:$package/'))!.resolve('..');
    final pubspec = File.fromUri(folder.resolve('pubspec.yaml')).readAsStringSync();
    if (!key.startsWith('packages/') || !pubspec.contains('- ${path.join('/')}\n')) throw ArgumentError.value(key);
    final bytes = await File.fromUri(folder.resolve(path.join('/'))).readAsBytes();
    return (Uint8List(bytes.length + 6)..setAll(3, bytes)).buffer.asByteData(3, bytes.length);
  }
}
