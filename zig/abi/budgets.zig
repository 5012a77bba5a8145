//! Budgets
//!
//! Counting and truncating read only as much of the text as they need. A host that must convert its text first can pass
//! the side that is kept with DOTTOK_TEXT_CONTINUES, and more of it each time that the status is DOTTOK_NEED_MORE_TEXT.

const Text = @import("../base/Text.zig");
const Options = @import("../base/options.zig").Options;
const Code = @import("../base/status.zig").Code;
const boundaries = @import("../prompt/boundaries.zig");
const budgets = @import("../prompt/budgets.zig");
const chunking = @import("../prompt/chunks.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const call = @import("call.zig");
const slice = call.slice;

pub const needs = .{ .count = .budgets, .truncate = .budgets, .chunks = .budgets, .last_restart = .budgets };

/// The number of ids, or limit + 1 if there are more than `limit`. DOTTOK_NONE means no limit.
pub fn count(
    encoder: *Encoder,
    text: ?[*]const u8,
    size: usize,
    flags: Options,
    limit: u32,
    result: *usize,
) callconv(.c) Code {
    const utf8 = call.beginUnchecked(encoder, slice(u8, text, size), flags) catch |err|
        return call.failure(encoder, err, result);
    return call.finishNumber(encoder, budgets.count(encoder, utf8, limit), result);
}

/// The length of the longest prefix that ends on a token and a character boundary and encodes to at most `max_tokens`
/// ids. With DOTTOK_KEEP_END, that of the longest such suffix.
pub fn truncate(
    encoder: *Encoder,
    text: ?[*]const u8,
    size: usize,
    flags: Options,
    max_tokens: u32,
    result: *usize,
) callconv(.c) Code {
    const utf8 = call.beginUnchecked(encoder, slice(u8, text, size), flags) catch |err|
        return call.failure(encoder, err, result);
    return call.finishNumber(encoder, budgets.truncate(encoder, utf8, max_tokens), result);
}

pub const Span = extern struct { start: u32, end: u32 };

/// Cuts the text into chunks that cover it in order, and that each encode to at most `max_tokens` ids. One ends at a
/// paragraph, else a sentence, else a word, in the last half of that budget. Neighbours share at most `overlap` tokens.
pub fn chunks(
    encoder: *Encoder,
    text: ?[*]const u8,
    size: usize,
    flags: Options,
    max_tokens: u32,
    overlap: u32,
    spans: ?[*]Span,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    var storage: [2]Text = undefined;
    const texts = call.beginTexts(encoder, slice(u8, text, size), null, flags, &storage) catch |err|
        return call.failure(encoder, err, result);
    const output = slice(Text.Range, @ptrCast(spans), capacity);
    const span_count = chunking.cut(encoder, texts[0].bytes, max_tokens, overlap, output) catch |err|
        return call.failure(encoder, err, result);
    return call.sized(span_count, capacity, result);
}

/// For encoding a stream of UTF-8 in parts: the offset of the text's last restart, or 0 if it has none. Whatever
/// follows the text, its ids up to there stand. The rest are the ids of the text from one character earlier, less as
/// many as that character gives alone.
pub fn last_restart(encoder: *Encoder, text: ?[*]const u8, size: usize, result: *usize) callconv(.c) Code {
    result.* = boundaries.last(encoder.tokenizer, .restart, slice(u8, text, size), 0, size);
    return 0;
}
