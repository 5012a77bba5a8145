/// A piece of a reply. All but `type` and `text` are about a tool call.
public struct ReplyEvent: Hashable, Sendable {
    /// What an event tells of.
    public enum Kind: UInt32, Sendable {
        /// More of the answer.
        case content
        /// More of what the model thinks.
        case reasoning
        /// A call's name is known.
        case toolCallStart
        /// More of the JSON of a call's arguments.
        case toolCallDelta
        /// A call has ended. The text is all that JSON, or else the raw text of a call that is not complete.
        case toolCallEnd
    }

    /// What it tells of.
    public let type: Kind
    /// Whole characters, with none of the template's markers.
    public let text: String
    /// Which of the reply's calls it is, from 0.
    public let index: Int
    /// The tool's name, and the call's id.
    public let name, id: String
    /// At a call's end, whether it is in the message.
    public let complete: Bool
}

/// What ``ReplyStream/events(_:)`` gives.
public struct ReplyEvents<Ids: AsyncSequence>: AsyncSequence where Ids.Element == Int {
    let reply: ReplyStream
    let ids: Ids

    public func makeAsyncIterator() -> AsyncIterator { AsyncIterator(reply: reply, ids: ids.makeAsyncIterator()) }

    /// Takes an id only when it has no event left.
    public struct AsyncIterator: AsyncIteratorProtocol {
        fileprivate let reply: ReplyStream
        /// Nil once the reply is finished.
        fileprivate var ids: Ids.AsyncIterator?
        fileprivate var waiting: ArraySlice<ReplyEvent> = []

        public mutating func next() async throws -> ReplyEvent? {
            while waiting.isEmpty, ids != nil {
                if !reply.finished, let id = try await ids?.next() {
                    waiting = try reply.step(id)[...]
                } else {
                    (waiting, ids) = (try reply.finish()[...], nil)
                }
            }
            return waiting.popFirst()
        }
    }
}

extension ReplyEvents: Sendable where Ids: Sendable {}
