//! Budgets
//!
//! These read only as much of the text as they need. A host that must convert its text first can pass the start of it
//! with DOTTOK_TEXT_CONTINUES, and a longer start each time that the status is DOTTOK_NEED_MORE_TEXT.

const Options = @import("../base/options.zig").Options;
const Code = @import("../base/status.zig").Code;
const budgets = @import("../prompt/budgets.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const call = @import("call.zig");
const slice = call.slice;

pub const needs = .{ .count = .budgets, .truncate = .budgets };

/// The number of ids, or limit + 1 if there are more than `limit`. DOTTOK_NONE means no limit.
pub fn count(
    encoder: *Encoder,
    text: ?[*]const u8,
    size: usize,
    flags: Options,
    limit: u32,
    result: *usize,
) callconv(.c) Code {
    encoder.begin(slice(u8, text, size), flags) catch |err| return call.failure(encoder, err, result);
    return call.finishNumber(encoder, budgets.count(encoder, slice(u8, text, size), limit), result);
}

/// The length of the longest prefix that ends on a token and a character boundary and encodes to at most `max_tokens`
/// ids.
pub fn truncate(
    encoder: *Encoder,
    text: ?[*]const u8,
    size: usize,
    flags: Options,
    max_tokens: u32,
    result: *usize,
) callconv(.c) Code {
    encoder.begin(slice(u8, text, size), flags) catch |err| return call.failure(encoder, err, result);
    return call.finishNumber(encoder, budgets.truncate(encoder, slice(u8, text, size), max_tokens), result);
}
