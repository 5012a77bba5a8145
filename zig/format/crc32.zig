//! CRC-32 as in zlib, several bytes at a time. The tables are built on the stack, because stored ones would be a fifth
//! of the module.

const features = @import("../features.zig");
const bytes = @import("../base/bytes.zig");

const stride = if (bytes.lavish) 16 else if (features.fast) 8 else 4;
const Tables = [stride * 256]u32;

/// The checksum of `first` followed by `second`.
pub fn ofBoth(first: []const u8, second: []const u8) u32 {
    var tables: Tables = undefined;
    for (&tables, 0..) |*entry, index| {
        // Each table takes the one before it a byte further.
        var crc: u32 = if (index < 256) @intCast(index) else tables[index - 256];
        if (bytes.lavish and index >= 256) {
            crc = crc >> 8 ^ tables[crc & 0xFF];
        } else for (0..8) |_| crc = crc >> 1 ^ (crc & 1) * 0xEDB88320;
        entry.* = crc;
    }
    return ~update(&tables, update(&tables, 0xFFFFFFFF, first), second);
}

noinline fn update(tables: *const Tables, start: u32, data: []const u8) u32 {
    var crc = start;
    var at: usize = 0;
    while (at + stride <= data.len) : (at += stride) {
        const mixed = crc ^ bytes.load(u32, data.ptr + at);
        crc = 0;
        inline for (4..stride) |index| crc ^= tables[(stride - 1 - index) * 256 + @as(usize, data[at + index])];
        inline for (0..4) |index| crc ^= tables[(stride - 1 - index) * 256 + (mixed >> 8 * index & 0xFF)];
    }
    for (data[at..]) |byte| crc = crc >> 8 ^ tables[(crc ^ byte) & 0xFF];
    return crc;
}

test "the check value of CRC-32" {
    const std = @import("std");
    try std.testing.expectEqual(0xCBF43926, ofBoth("", "123456789"));
    try std.testing.expectEqual(0xCBF43926, ofBoth("1234", "56789"));
}
