//! Ever larger parts of a text, from its start or from its end, each cut at a boundary.

const Excerpts = @This();
const Encoder = @import("../tokenizer/Encoder.zig");
const boundaries = @import("boundaries.zig");

/// More than ordinary text takes, so that the first part is nearly always enough.
const token_size_bytes = 6;

text: []const u8,
/// Null for the start. For the end, the kind of place where a part may begin.
tail: ?boundaries.Kind,
size: usize,
start: usize = 0,
end: usize = 0,
is_whole: bool = false,
is_last: bool = false,

/// For a caller that wants more than `limit` tokens.
pub inline fn init(text: []const u8, limit: u32, tail: ?boundaries.Kind) Excerpts {
    return .{ .text = text, .tail = tail, .size = token_size_bytes * @as(usize, @min(limit, 1 << 28)) + 64 };
}

/// Moves on to the next part. After the whole text there is none.
pub fn next(excerpts: *Excerpts, encoder: *const Encoder) error{NeedMoreText}!void {
    const text = excerpts.text;
    const continues = encoder.options.text_continues;
    if (excerpts.is_last) return error.NeedMoreText;
    const size = @min(excerpts.size, text.len);
    excerpts.size = 2 * size;
    excerpts.is_last = size == text.len;
    excerpts.end = text.len;
    if (excerpts.tail) |kind| {
        excerpts.start = boundaries.last(encoder.tokenizer, kind, text, 0, text.len - size);
        if (continues and excerpts.start == 0) return error.NeedMoreText;
    } else if (continues or size < text.len) {
        excerpts.end = boundaries.last(encoder.tokenizer, .any, text, 0, size);
    }
    excerpts.is_whole = !continues and excerpts.end - excerpts.start == text.len;
}
