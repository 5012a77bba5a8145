//! Replies

const raw = @import("../../base/bytes.zig");
const decoding = @import("../../abi/decoding.zig");
const Prepared = @import("../../abi/encoding.zig").Prepared;
const Message = @import("../../reply/Message.zig");
const Parser = @import("../../reply/Parser.zig");
const Object = @import("../Object.zig");

pub const is_native_only = true;
pub const needs = .{ .reply_prepared = .chat };

pub const Event = Message.Event;
pub const Finish = Message.FinishReason;

/// DOTTOK_CALL_REPLY_STEP for one id, for hosts in which a request takes time. Returns 0 if there is no event. If the one
/// event is a piece of text, that goes in the place of the prepared call's ids, and it returns four times its size plus
/// the event. After -1, make the request with the id; after -2, with none.
pub fn reply_prepared(prepared: *const Prepared, handle: *anyopaque, id: u32) callconv(.c) isize {
    const object: *Object = @ptrCast(@alignCast(handle));
    if (!object.enter()) return -1;
    defer object.leave();
    const parser = object.state(Parser);
    const room = @as([*]u8, @ptrCast(prepared.ids.?))[0 .. @sizeOf(u32) * prepared.capacity];
    var end: [1]u32 = undefined;
    var size: usize = undefined;
    if (parser.finish_reason != .none) return -1;
    if (!parser.pushAgain(id)) {
        if (decoding.token_bytes(prepared.encoder, id, 1, &end, room.ptr, room.len, &size) != 0) return -1;
        parser.push(id, room[0..size]);
    }
    parser.beginStep();
    parser.read(false);
    parser.tellGains();
    if (parser.finish_reason != .none or parser.memory.has_failed) return -2;
    const events = parser.message.event_words.bytes[Message.head_size..];
    var result: isize = 0;
    if (events.len != 0) {
        const record = raw.load(Message.Record, events.ptr);
        const is_text = record.event != .tool_call_start and record.event != .tool_call_end;
        if (events.len != @sizeOf(Message.Record) or !is_text or record.ends[0] > room.len) return -2;
        for (room[0..record.ends[0]], parser.message.event_texts.bytes.ptr) |*place, byte| place.* = byte;
        result = @intCast(4 * record.ends[0] + @backingInt(record.event));
    }
    parser.message.event_words.clear();
    return result;
}
