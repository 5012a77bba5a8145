//! Text that grows.

const Buffer = @This();
const utf8 = @import("../base/utf8.zig");
const Memory = @import("Memory.zig");

memory: *Memory,
bytes: []u8 = &.{},
capacity: usize = 0,
/// How much of it has gone out in events.
sent: usize = 0,

/// Room for `size` more bytes, aligned if the buffer was empty.
pub noinline fn extend(buffer: *Buffer, size: usize) ?[*]u8 {
    const old = buffer.bytes;
    if (size > buffer.capacity - old.len) {
        const capacity = 2 *| (old.len +| size) +| 64;
        buffer.bytes.ptr = buffer.memory.take(capacity) orelse return null;
        buffer.capacity = capacity;
        @memcpy(buffer.bytes.ptr, old);
    }
    buffer.bytes.len += size;
    return buffer.bytes.ptr + old.len;
}

pub noinline fn add(buffer: *Buffer, more: []const u8) void {
    // Most are a few bytes, for which a loop beats a call.
    for (buffer.extend(more.len) orelse return, more) |*place, byte| @as(*volatile u8, place).* = byte;
}

pub noinline fn addByte(buffer: *Buffer, byte: u8) void {
    (buffer.extend(1) orelse return)[0] = byte;
}

pub const Spelling = enum { plain, json };

/// Invalid UTF-8 becomes U+FFFD.
pub noinline fn addText(buffer: *Buffer, text: []const u8, spelling: Spelling) void {
    var rest = text;
    while (rest.len != 0) {
        var char = utf8.sequence(rest);
        const first = rest[0];
        if (spelling == .json and (first < ' ' or first == '"' or first == '\\')) {
            buffer.addByte('\\');
            if (first < ' ' and first != '\n') {
                buffer.add(&.{ 'u', '0', '0', '0' + (first >> 4), "0123456789abcdef"[first & 15] });
            } else buffer.addByte(if (first == '\n') 'n' else first);
        } else if (char.state == .whole) {
            while (char.size < rest.len and rest[char.size] -% 'a' <= 'z' - 'a') char.size += 1;
            buffer.add(rest[0..char.size]);
        } else buffer.add(utf8.replacement);
        rest = rest[char.size..];
    }
}

/// As a JSON string, after `before`.
pub noinline fn addString(buffer: *Buffer, before: []const u8, text: []const u8) void {
    buffer.add(before);
    buffer.addByte('"');
    buffer.addText(text, .json);
    buffer.addByte('"');
}

pub inline fn isEmpty(buffer: *const Buffer) bool {
    return buffer.bytes.len == 0;
}

pub inline fn clear(buffer: *Buffer) void {
    buffer.bytes.len = 0;
}
