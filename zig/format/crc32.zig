//! CRC-32 as in zlib, eight bytes at a time. The tables are built on the stack, because stored ones would be a fifth
//! of the module.

const bytes = @import("../base/bytes.zig");

const Tables = [8][256]u32;

/// The checksum of `first` followed by `second`.
pub fn ofBoth(first: []const u8, second: []const u8) u32 {
    var tables: Tables = undefined;
    for (&tables[0], 0..) |*entry, byte| {
        var crc: u32 = @intCast(byte);
        for (0..8) |_| crc = crc >> 1 ^ (crc & 1) * 0xEDB88320;
        entry.* = crc;
    }
    for (tables[1..], tables[0..7]) |*table, *previous| {
        for (table, previous) |*entry, crc| entry.* = crc >> 8 ^ tables[0][crc & 0xFF];
    }
    return ~update(&tables, update(&tables, 0xFFFFFFFF, first), second);
}

noinline fn update(tables: *const Tables, start: u32, data: []const u8) u32 {
    var crc = start;
    var at: usize = 0;
    while (at + 8 <= data.len) : (at += 8) {
        const mixed = crc ^ bytes.load(u32, data.ptr + at);
        crc = 0;
        inline for (4..8) |index| crc ^= tables[7 - index][data[at + index]];
        inline for (0..4) |index| crc ^= tables[7 - index][mixed >> 8 * index & 0xFF];
    }
    for (data[at..]) |byte| crc = crc >> 8 ^ tables[0][(crc ^ byte) & 0xFF];
    return crc;
}

test "the check value of CRC-32" {
    const std = @import("std");
    try std.testing.expectEqual(0xCBF43926, ofBoth("", "123456789"));
    try std.testing.expectEqual(0xCBF43926, ofBoth("1234", "56789"));
}
