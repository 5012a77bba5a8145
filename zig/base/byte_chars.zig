//! GPT-2's spelling of bytes as printable characters: printable Latin-1 stands for itself, the rest from U+0100 on.

pub fn toChar(byte: u8) u32 {
    if (byte <= 0x20) return @as(u32, byte) + 0x100;
    if (byte >= 0x7F and byte <= 0xA0) return @as(u32, byte) + (0x121 - 0x7F);
    return if (byte == 0xAD) 0x143 else byte;
}

pub fn toByte(point: u32) ?u8 {
    const byte: u8 = @truncate(if (point <= 0x120) point else if (point < 0x143) point - (0x121 - 0x7F) else 0xAD);
    return if (toChar(byte) == point) byte else null;
}

test "every byte has its own character" {
    const std = @import("std");
    for (0..256) |byte| try std.testing.expectEqual(@as(u8, @intCast(byte)), toByte(toChar(@intCast(byte))));
    try std.testing.expectEqual('Ġ', toChar(' '));
    try std.testing.expectEqual('Ń', toChar(0xAD));
    try std.testing.expectEqual(null, toByte(' '));
}
