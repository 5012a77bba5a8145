// ONNX Runtime's bindings are in Objective-C. This declares as much of them as the docs' snippets use.

import Foundation

public enum ORTTensorElementDataType { case int64 }

public final class ORTValue {
    public init(tensorData: NSMutableData, elementType: ORTTensorElementDataType, shape: [NSNumber]) throws {
        precondition(tensorData.length == shape.reduce(8) { $0 * $1.intValue })
    }
}
