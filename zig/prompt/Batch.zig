//! Texts laid end to end.

const Batch = @This();
const Text = @import("../base/Text.zig");
const Error = @import("../base/status.zig").Error;
const Encoder = @import("../tokenizer/Encoder.zig");

bytes: []const u8,
ends: []const u32,

pub fn text(batch: Batch, encoder: *Encoder, index: usize) Error!Text {
    const start = if (index == 0) 0 else batch.ends[index - 1];
    const end = batch.ends[index];
    if (start > end or end > batch.bytes.len) return error.BadArgument;
    return encoder.inputText(batch.bytes[start..end], start);
}

pub fn encode(batch: Batch, encoder: *Encoder, id_ends: [*]u32) Error!void {
    for (0..batch.ends.len) |index| {
        const mark = encoder.work.scratch.top;
        defer encoder.work.scratch.top = mark;
        try encoder.encodeInTemplate(&.{try batch.text(encoder, index)});
        if (encoder.work.output.count() > 0xFFFFFFFF) return error.LimitOutputSize;
        id_ends[index] = @intCast(encoder.work.output.count());
    }
}
