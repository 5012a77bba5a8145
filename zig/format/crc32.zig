//! CRC-32 as in zlib, by XORing whole blocks.
//!
//! Its polynomial divides x^300 + x^155 + x^117 + x^89 + 1, and so also that sum with x^(bits of a block) for x, which
//! is a square taken several times. So a block can be cleared and XORed into four later ones without changing the
//! checksum. Only the last 300 are then left to go through the usual table.

const bytes = @import("../base/bytes.zig");

const Block = if (bytes.simd) @Vector(2, u64) else u64;
const span = 300;
const distances = .{ span - 155, span - 117, span - 89, span };
/// It is built on the stack, because a stored one would be a twelfth of a small module.
const Table = [256]u32;

/// The checksum of `first` followed by `second`.
pub fn ofBoth(first: []const u8, second: []const u8) u32 {
    var table: Table = undefined;
    for (&table, 0..) |*entry, byte| {
        var crc: u32 = @intCast(byte);
        for (0..8) |_| crc = crc >> 1 ^ (crc & 1) * 0xEDB88320;
        entry.* = crc;
    }
    return ~byBlocks(&table, byBytes(&table, 0xFFFFFFFF, first), second);
}

noinline fn byBytes(table: *const Table, start: u32, data: []const u8) u32 {
    var crc = start;
    for (data) |byte| crc = crc >> 8 ^ table[(crc ^ byte) & 0xFF];
    return crc;
}

noinline fn byBlocks(table: *const Table, start: u32, data: []const u8) u32 {
    const count = data.len / @sizeOf(Block);
    // The latest blocks that were cleared. The checksum so far goes into the first block as if it were one of them.
    var cleared: [512]Block align(64) = undefined;
    bytes.fillLines(@ptrCast(&cleared), @sizeOf(@TypeOf(cleared)), 0);
    bytes.store(u32, @ptrCast(&cleared[cleared.len - span]), start);
    var crc = if (count == 0) start else 0;
    for (0..count) |index| {
        var block = bytes.load(Block, data.ptr + index * @sizeOf(Block));
        inline for (distances) |distance| block ^= cleared[(index -% distance) % cleared.len];
        const place = &cleared[index % cleared.len];
        place.* = block;
        if (index + span < count) continue;
        crc = byBytes(table, crc, @as(*const [@sizeOf(Block)]u8, @ptrCast(place)));
        place.* ^= block;
    }
    return byBytes(table, crc, data[count * @sizeOf(Block) ..]);
}

test "any size gives what the standard library does" {
    const std = @import("std");
    var data: [40_000]u8 = undefined;
    var prng: std.Random.DefaultPrng = .init(1);
    prng.random().bytes(&data);
    var size: usize = 12;
    while (size < data.len) : (size += 1 + size / 50) {
        try std.testing.expectEqual(std.hash.Crc32.hash(data[0..size]), ofBoth(data[0..12], data[12..size]));
    }
}
