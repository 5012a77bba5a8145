//! What offsets and lengths count.

const Options = @import("../base/options.zig").Options;
const utf8 = @import("../base/utf8.zig");

pub const Unit = enum {
    bytes,
    chars,
    utf16,

    pub fn of(options: Options) Unit {
        return if (options.unit_utf16) .utf16 else if (options.unit_chars) .chars else .bytes;
    }

    /// How many the character that starts with `byte` takes; 0 for a continuation byte.
    pub fn startingAt(unit: Unit, byte: u8) u32 {
        if (utf8.continues(byte)) return 0;
        return if (unit == .bytes) @max(@clz(~byte), 1) else if (unit == .utf16 and byte >= 0xF0) 2 else 1;
    }

    pub fn length(unit: Unit, text: []const u8) u32 {
        if (unit == .bytes) return @intCast(text.len);
        var count: u32 = 0;
        for (text) |byte| count += @call(.always_inline, startingAt, .{ unit, byte });
        return count;
    }
};

test "lengths in each unit" {
    const expectEqual = @import("std").testing.expectEqual;
    for ([_]Unit{ .bytes, .chars, .utf16 }, [_]u32{ 10, 4, 5 }) |unit, expected| {
        try expectEqual(expected, unit.length("aé中😀"));
    }
}
