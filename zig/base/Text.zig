//! A stretch of text on its way to the model, and where it came from.

const Text = @This();
const features = @import("../features.zig");

pub const Range = extern struct { start: u32, end: u32 };
const no_spans = if (features.tracking) null else {};

bytes: []const u8,
/// For each byte, its place in the original text; only in calls that ask.
spans: if (features.tracking) ?[*]const Range else void = no_spans,
/// How many bytes come from the first character of the original text.
origin_size: usize = 0,

pub inline fn slice(text: *const Text, start: usize, end: usize) Text {
    return .{
        .bytes = text.bytes[start..end],
        .spans = if (text.tracked()) |spans| spans + start else no_spans,
        .origin_size = if (features.has(.prepend)) text.origin_size -| start else 0,
    };
}

pub inline fn tracked(text: *const Text) ?[*]const Range {
    return if (features.tracking) text.spans else null;
}

/// The place of `text.bytes[start..end]` in the original text. A fallback byte of a prefix can lie past the end.
pub fn span(text: *const Text, start: usize, end: usize) Range {
    const spans = text.tracked().?;
    const last = text.bytes.len - 1;
    return .{ .start = spans[@min(start, last)].start, .end = spans[@min(end -| 1, last)].end };
}
