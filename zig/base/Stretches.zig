//! Which bytes of a prompt are trusted. Stretches of trusted and of untrusted text alternate; the first is trusted, and
//! is the only one that may be empty.

const Stretches = @This();
const Text = @import("Text.zig");

/// Positions count from here.
origin: [*]const u8,
ends: []const u32,

pub inline fn isTrusted(index: usize) bool {
    return index % 2 == 0;
}

/// The stretch that holds the byte at `position`; the last one for a position past the end.
pub fn indexAt(stretches: *const Stretches, position: usize) usize {
    var low: usize = 0;
    var high = stretches.ends.len - 1;
    while (low < high) {
        const middle = (low + high) / 2;
        if (stretches.ends[middle] > position) high = middle else low = middle + 1;
    }
    return low;
}

/// Where `text.bytes[start..end]` came from. A text without spans must be a part of the prompt itself.
pub fn place(stretches: *const Stretches, text: *const Text, start: usize, end: usize) Text.Range {
    if (text.tracked() != null) return text.span(start, end);
    const offset = text.bytes.ptr - stretches.origin;
    return .{ .start = @intCast(offset + start), .end = @intCast(offset + end) };
}

pub fn touchesUntrusted(stretches: *const Stretches, text: *const Text, start: usize, end: usize) bool {
    const range = stretches.place(text, start, end);
    const index = stretches.indexAt(range.start);
    return !isTrusted(index) or range.end > stretches.ends[index];
}

test "a range is untrusted if any of its bytes is" {
    const expectEqual = @import("std").testing.expectEqual;
    const text: Text = .{ .bytes = "uuTTTuTT" };
    const stretches: Stretches = .{ .origin = text.bytes.ptr, .ends = &.{ 0, 2, 5, 6, 8 } };
    for (0..text.bytes.len) |start| for (start + 1..text.bytes.len + 1) |end| {
        const expected = @import("std").mem.findScalar(u8, text.bytes[start..end], 'u') != null;
        try expectEqual(expected, stretches.touchesUntrusted(&text.slice(start, end), 0, end - start));
    };
}
