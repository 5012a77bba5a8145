//! Strings laid end to end.

const Strings = @This();
const Arena = @import("../base/Arena.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const Numbers = @import("../format/Numbers.zig");

/// One more than there are strings.
starts: []const u32,
bytes: [*]const u8,

pub inline fn count(strings: *const Strings) usize {
    return strings.starts.len - 1;
}

pub inline fn get(strings: *const Strings, index: usize) []const u8 {
    return strings.bytes[strings.starts[index]..strings.starts[index + 1]];
}

pub fn build(arena: *Arena, string_sizes: Numbers, bytes: []const u8) status.Error!Strings {
    var sizes = string_sizes;
    const starts = arena.planned(u32, sizes.count + 1, null);
    var end: u32 = 0;
    for (starts) |*start| {
        start.* = end;
        const size = sizes.next();
        if (size > limits.token_size_max) return error.LimitTokenSize;
        end += size;
        try status.must(end <= bytes.len);
    }
    try status.must(end == bytes.len);
    return .{ .starts = starts, .bytes = bytes.ptr };
}
