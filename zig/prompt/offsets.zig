//! Each token with its place in its text.

const Text = @import("../base/Text.zig");
const Error = @import("../base/status.zig").Error;
const Encoder = @import("../tokenizer/Encoder.zig");
const Item = @import("../tokenizer/Tokenizer.zig").Item;
const Sequence = @import("Sequence.zig");
const Unit = @import("units.zig").Unit;
const Windows = @import("Windows.zig");

/// Writes an id, a start and an end for each token of one text or two in their template, as far as there is room.
/// Returns how many there are.
pub fn encodeInTemplate(encoder: *Encoder, texts: []const Text, output: [][3]u32) Error!usize {
    const mark = encoder.work.scratch.top;
    var count: usize = 0;
    for (encoder.tokenizer.templates[texts.len - 1]) |item| {
        if (item.content >= Item.first_id) {
            if (encoder.options.no_special_tokens) continue;
            if (count < output.len) output[count] = .{ item.content - Item.first_id, 0, 0 };
            count +|= 1;
            continue;
        }
        const text, const unit = .{ texts[item.content].bytes, Unit.of(encoder.options) };
        var windows: Windows = .{ .encoder = encoder, .text = text, .tracking = .offsets, .unit = unit };
        const first = count;
        while (!windows.isDone()) : (encoder.work.scratch.top = mark) {
            try windows.next();
            const window: Sequence = .{ .words = windows.words, .is_tracked = true };
            for (0..window.tokens().len) |index| {
                if (count < output.len) output[count] = window.get(encoder, index, count == first);
                count +|= 1;
            }
        }
    }
    return count;
}
