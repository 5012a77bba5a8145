//! Undoes WordPiece: takes off the prefix of a token that continues a word, and puts a space before any other.

const JoinWord = @This();
const Writer = @import("../../base/Writer.zig");
const bytes = @import("../../base/bytes.zig");
const status = @import("../../base/status.zig");
const Arguments = @import("../Arguments.zig");

pub const feature = .decoder_steps;
pub const lists = .{.decoder};

prefix: ?[]const u8,

pub fn load(step: *JoinWord, arguments: *Arguments) status.Error!void {
    step.prefix = if (arguments.skipsNone()) null else try arguments.text();
}

pub fn apply(step: *const JoinWord, writer: *Writer) Writer.Error!void {
    const text = writer.source.bytes;
    if (step.prefix) |prefix| if (bytes.startsWith(text, prefix)) return writer.keepOnly(prefix.len, text.len);
    try writer.replace(0, 0, " ");
}
