//! Functions that the compiler calls, for shared libraries that link with no system library. Their stores are volatile
//! to keep them from becoming calls to themselves.

const Block = [16]u8;

/// Zig's own copies byte by byte when a library is optimized for size.
pub fn memcpy(to: [*]volatile u8, from: [*]const u8, size: usize) callconv(.c) [*]volatile u8 {
    if (size < @sizeOf(Block)) {
        for (to, from[0..size]) |*place, byte| place.* = byte;
        return to;
    }
    const last = size - @sizeOf(Block);
    var at: usize = 0;
    while (at < last) : (at += @sizeOf(Block)) copyBlock(to + at, from + at);
    copyBlock(to + last, from + last);
    return to;
}

inline fn copyBlock(to: [*]volatile u8, from: [*]const u8) void {
    @as(*align(1) volatile @Vector(@sizeOf(Block), u8), @ptrCast(to)).* = from[0..@sizeOf(Block)].*;
}

test "memcpy copies each size, and no more" {
    const testing = @import("std").testing;
    const from = "Any text that is longer than three blocks of sixteen bytes.";
    for (0..from.len) |size| {
        var to: [from.len]u8 = @splat(0);
        _ = memcpy(&to, from, size);
        try testing.expectEqualStrings(from[0..size], to[0..size]);
        try testing.expectEqual(0, to[size]);
    }
}
