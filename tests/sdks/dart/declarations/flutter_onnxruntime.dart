/// Stands in for the class of package:flutter_onnxruntime.
class OrtValue {
  OrtValue._(this.shape);

  final List<int> shape;

  static Future<OrtValue> fromList(dynamic data, List<int> shape) async {
    if ((data as List<int>).length != shape.reduce((a, b) => a * b)) throw ArgumentError('wrong shape');
    return OrtValue._(shape);
  }
}
