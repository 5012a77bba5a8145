//! The message that has been read so far, and the events that tell of it.

const Message = @This();
const Buffer = @import("Buffer.zig");

pub const Event = enum(u32) {
    content,
    reasoning,
    tool_call_start,
    tool_call_delta,
    tool_call_end,

    pub const c_prefix = "EVENT_";
};

pub const FinishReason = enum(u32) {
    none,
    stop,
    tool_calls,
    length,
    malformed,

    pub const c_prefix = "FINISH_";
};

/// Room for the words that a step's start with.
pub const head_size = 8;
/// Its strings lie end to end in `event_texts`.
pub const Record = extern struct { event: Event, index: u32, is_complete: u32, ends: [3]u32 };

/// The content, and the reasoning.
texts: [2]Buffer,
/// Items of JSON lists, each after a comma.
calls: Buffer,
broken_calls: Buffer,
event_texts: Buffer,
/// The head, and a `Record` for each event. Whoever takes them clears it.
event_words: Buffer,
/// Those of the call that events are about, if there is one.
call_count: u32 = 0,
name: []const u8 = "",
id: []const u8 = "",

pub noinline fn tell(message: *Message, event: Event, text: []const u8, is_complete: bool) void {
    const record: *Record = @ptrCast(@alignCast(message.event_words.extend(@sizeOf(Record)) orelse return));
    const is_call = @backingInt(event) >= @backingInt(Event.tool_call_start);
    const texts = &message.event_texts;
    record.event = event;
    record.index = if (is_call) message.call_count else 0;
    record.is_complete = @intFromBool(is_complete);
    for ([_][]const u8{ text, message.name, message.id }, &record.ends, 0..) |string, *end, index| {
        // A name and an id are valid UTF-8.
        if (index == 0) texts.addText(string, .plain) else if (is_call) texts.add(string);
        end.* = @truncate(texts.bytes.len);
    }
}

/// Tells of what `buffer` has gained, if anything.
pub noinline fn tellGain(message: *Message, event: Event, buffer: *Buffer) void {
    if (buffer.sent >= buffer.bytes.len) return;
    message.tell(event, buffer.bytes[buffer.sent..], false);
    buffer.sent = buffer.bytes.len;
}

pub fn addCall(message: *Message, arguments: []const u8) void {
    const calls = &message.calls;
    calls.addString(",{\"id\":", message.id);
    calls.addString(",\"type\":\"function\",\"function\":{\"name\":", message.name);
    calls.add(",\"arguments\":");
    calls.add(arguments);
    calls.add("}}");
}

/// The JSON of the message and the broken calls.
pub fn json(message: *Message, out: *Buffer) []const u8 {
    out.clear();
    out.addString("{\"message\":{\"role\":\"assistant\",\"content\":", message.texts[0].bytes);
    if (!message.texts[1].isEmpty()) out.addString(",\"reasoning_content\":", message.texts[1].bytes);
    if (!message.calls.isEmpty()) addList(out, ",\"tool_calls\":[", message.calls.bytes);
    addList(out, "},\"broken_calls\":[", message.broken_calls.bytes);
    out.addByte('}');
    return out.bytes;
}

noinline fn addList(out: *Buffer, before: []const u8, items: []const u8) void {
    out.add(before);
    out.add(items[@min(items.len, 1)..]);
    out.addByte(']');
}
