/// What a [ReplyEvent] tells of.
enum ReplyEventType {
  /// More of the answer.
  content,

  /// More of what the model thinks.
  reasoning,

  /// A call's name is known.
  toolCallStart,

  /// More of the JSON of a call's arguments.
  toolCallDelta,

  /// A call has ended. The text is all that JSON, or else the raw text of a
  /// call that is not complete.
  toolCallEnd,
}

/// Why a reply has ended.
enum FinishReason {
  /// At a stop id or a stop string.
  stop,

  /// The same, and the message has calls.
  toolCalls,

  /// The ids ended before the model did.
  length,

  /// A call could not be read.
  malformed,
}

/// A piece of a reply. All but [type] and [text] are about a tool call.
final class ReplyEvent {
  /// An event with these fields.
  const ReplyEvent(this.type, this.text, {this.index = 0, this.name = '', this.id = '', this.complete = false});

  /// What it tells of.
  final ReplyEventType type;

  /// Whole characters, with none of the template's markers.
  final String text;

  /// Which of the reply's calls it is, from 0.
  final int index;

  /// The tool's name.
  final String name;

  /// The call's id.
  final String id;

  /// At a call's end, whether it is in the message.
  final bool complete;

  @override
  String toString() => '${type.name}${name.isEmpty ? '' : ' $name'}: $text';
}
