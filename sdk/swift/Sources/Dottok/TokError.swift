import CDottok
import Foundation

/// Every failure. Unless it is closed, the tokenizer still works afterwards.
public struct TokError: Error, Hashable, Sendable, CustomStringConvertible, LocalizedError {
    /// Failures by what an app can do about them.
    public enum Kind: Int32, Sendable {
        /// An argument is out of range, or doesn't suit the others.
        case invalidArgument
        /// The file can't be read, is no `.tok`, or is damaged.
        case badFile
        /// The package was made without what this file or call needs.
        case featureMissing
        /// An id is not in the vocabulary.
        case unknownId
        /// The input is over one of the limits on size and work.
        case limit
        /// There is no such chat template, or it refused the conversation.
        case chatTemplate
        /// The system had no memory for the call.
        case outOfMemory
        /// The tokenizer has been closed.
        case closed
    }

    /// What went wrong.
    public let kind: Kind
    /// One line that names the cause and the cure.
    public let message: String
    let status: dottok_status

    public var description: String { message }
    public var errorDescription: String? { message }

    init(_ kind: Kind, _ message: String) {
        (self.kind, self.message, status) = (kind, message, dottok_status(DOTTOK_BAD_ARGUMENT))
    }

    init(_ error: UnsafePointer<dottok_error>) {
        message = withUnsafeBytes(of: error.pointee.message) {
            String(decoding: $0.prefix(Int(error.pointee.message_size)), as: UTF8.self)
        }
        (kind, status) = (Kind(rawValue: error.pointee.kind) ?? .invalidArgument, error.pointee.status)
    }
}
