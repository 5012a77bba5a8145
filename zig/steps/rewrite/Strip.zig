//! Removes some characters from each end.

const Strip = @This();
const Writer = @import("../../base/Writer.zig");
const status = @import("../../base/status.zig");
const CharTable = @import("../../tables/CharTable.zig");
const Arguments = @import("../Arguments.zig");

pub const feature = .strip;
pub const lists = .{ .normalizer, .pre_tokenizer, .decoder };

chars: *const CharTable,
left_max: u32,
right_max: u32,

pub fn load(step: *Strip, arguments: *Arguments) status.Error!void {
    step.chars = try arguments.chars();
    step.left_max = arguments.next();
    step.right_max = arguments.next();
}

pub fn apply(step: *const Strip, writer: *Writer) Writer.Error!void {
    const text = writer.source.bytes;
    const start = step.chars.leading(text, CharTable.any_value, step.left_max).size;
    writer.keepOnly(start, start + step.chars.trailingStart(text[start..], CharTable.any_value, step.right_max));
}
