import 'dart:io';

import 'package:dottok/dottok.dart';

void main(List<String> paths) {
  final file = File(paths[0]).readAsBytesSync();
  final texts = [for (final path in paths.skip(1)) File(path).readAsStringSync().split('\x00')..removeLast()];

  for (var line = stdin.readLineSync(); line != null; line = stdin.readLineSync()) {
    final task = line.split(' ');
    final clock = Stopwatch()..start();
    final tok = Tokenizer.fromBytes(file);
    var idCount = 0;
    if (task[0] == 'encode') {
      clock.reset();
      for (final document in texts[int.parse(task[1])]) {
        idCount += tok.encode(document).length;
      }
    }
    final time = 1000 * clock.elapsedMicroseconds;
    tok.close();
    print('$time $idCount');
  }
}
