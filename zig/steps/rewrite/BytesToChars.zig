//! Spells each byte as GPT-2's character for it.

const BytesToChars = @This();
const Writer = @import("../../base/Writer.zig");
const byte_chars = @import("../../base/byte_chars.zig");
const utf8 = @import("../../base/utf8.zig");

pub const feature = .byte_chars;
pub const lists = .{ .normalizer, .pre_tokenizer, .decoder };

pub fn apply(_: *const BytesToChars, writer: *Writer) Writer.Error!void {
    return spell(writer, false);
}

pub fn grown(_: *const BytesToChars, size: u64) u64 {
    return 2 * size;
}

/// With `latin1`, each byte is its own code point.
pub fn spell(writer: *Writer, latin1: bool) Writer.Error!void {
    var buffer: [4]u8 = undefined;
    for (writer.source.bytes, 0..) |byte, at| {
        const point = if (latin1) byte else byte_chars.toChar(byte);
        if (point >= 0x80) try writer.replace(at, at + 1, utf8.encode(point, &buffer));
    }
}
