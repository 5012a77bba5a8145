//! Adds a text in front, or behind.

const Prepend = @This();
const Writer = @import("../../base/Writer.zig");
const bytes = @import("../../base/bytes.zig");
const status = @import("../../base/status.zig");
const Arguments = @import("../Arguments.zig");

pub const feature = .prepend;
pub const lists = .{ .normalizer, .pre_tokenizer };

text: []const u8,
flags: packed struct(u3) { if_absent: bool, at_origin: bool, behind: bool },

pub fn load(step: *Prepend, arguments: *Arguments) status.Error!void {
    step.text = try arguments.text();
    step.flags = try arguments.take(@TypeOf(step.flags));
}

pub fn apply(step: *const Prepend, writer: *Writer) Writer.Error!void {
    const text = writer.source.bytes;
    const flags = step.flags;
    if (flags.at_origin and writer.source.origin_size == 0) return;
    if (!flags.behind and writer.work.continues(writer.source)) return;
    const place = if (flags.behind) text[text.len -| step.text.len..] else text;
    if (flags.if_absent and bytes.startsWith(place, step.text)) return;
    if (flags.behind) try writer.replace(text.len, text.len, step.text) else try writer.put(step.text, 0, 0, 1);
}
