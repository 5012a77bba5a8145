//! Reads GPT-2's characters back as bytes. A token with any other character stays as it is.

const CharsToBytes = @This();
const Writer = @import("../../base/Writer.zig");
const byte_chars = @import("../../base/byte_chars.zig");
const utf8 = @import("../../base/utf8.zig");

pub const feature = .byte_chars;
pub const lists = .{.decoder};

pub fn apply(_: *const CharsToBytes, writer: *Writer) Writer.Error!void {
    if (!try read(writer, false)) writer.keepOnly(0, writer.source.bytes.len);
}

/// Returns whether every character spells a byte.
pub fn read(writer: *Writer, latin1: bool) Writer.Error!bool {
    const text = writer.source.bytes;
    while (writer.done < text.len) {
        const char = utf8.char(text, writer.done);
        if (latin1 and char.point > 0xFF) return false;
        const byte: u8 = if (latin1) @intCast(char.point) else byte_chars.toByte(char.point) orelse return false;
        try writer.replace(writer.done, writer.done + char.size, &.{byte});
    }
    return true;
}
