//! Replaces every match of a literal or a regex.

const Replace = @This();
const Writer = @import("../../base/Writer.zig");
const status = @import("../../base/status.zig");
const Matcher = @import("../../tables/Matcher.zig");
const Arguments = @import("../Arguments.zig");

pub const feature = .replace;
pub const lists = .{ .normalizer, .pre_tokenizer, .decoder };

matcher: Matcher,
text: []const u8,

pub fn load(step: *Replace, arguments: *Arguments) status.Error!void {
    try arguments.matcher(&step.matcher);
    step.text = try arguments.text();
}

pub fn apply(step: *const Replace, writer: *Writer) Writer.Error!void {
    var cursor: Matcher.Cursor = null;
    while (try step.matcher.next(writer.work, writer.source.bytes, &cursor)) |match| {
        try writer.replace(match.start, match.end, step.text);
        try writer.work.fuel.spend(step.text.len);
    }
}

/// The most that `size` bytes can become.
pub fn grown(step: *const Replace, size: u64) u64 {
    return @max(size, size * step.text.len / @max(step.matcher.literal.len, 1));
}
