//! Counting, truncating and chunking to a number of tokens.

const core = @import("../../abi/budgets.zig");
const Call = @import("../Call.zig");
const texts = @import("../texts.zig");

/// A text, or an excerpt. Words: the limit, or DOTTOK_NONE. Count: the number of ids.
pub fn count(call: *Call) Call.Error!void {
    const limit = call.word(0);
    try prepareExcerpt(call, limit, false);
    return call.finish(core.count(call.encoder, call.text.ptr, call.text.len, call.flags, limit, &call.result));
}

/// A text, or an excerpt. Words: the most tokens. Count: the length of what fits.
pub fn truncate(call: *Call) Call.Error!void {
    const budget = call.word(0);
    try prepareExcerpt(call, budget, call.flags.keep_end);
    return call.finish(core.truncate(call.encoder, call.text.ptr, call.text.len, call.flags, budget, &call.result));
}

noinline fn prepareExcerpt(call: *Call, budget: u32, keeps_end: bool) Call.Error!void {
    try texts.takeExcerpts(call, 1, budget, keeps_end);
    return call.prepare(0, 0, readSize(call, budget));
}

/// About how much of the text is encoded at once.
inline fn readSize(call: *const Call, budget: usize) usize {
    return if (Call.guesses_scratch) @min(call.text.len, 16 * budget + 256) else 0;
}

/// A text. Words: the most tokens, and the overlap. Data: a dottok_span for each chunk.
pub fn chunks(call: *Call) Call.Error!void {
    try texts.take(call, 1);
    const budget, const overlap = .{ call.word(0), call.word(1) };
    try call.prepare(@sizeOf(core.Span), call.text.len / (budget -% overlap | 1) *% 2 +% 8, readSize(call, budget));
    return call.finish(core.chunks(
        call.encoder,
        call.text.ptr,
        call.text.len,
        call.flags,
        budget,
        overlap,
        call.output(core.Span),
        call.capacity(),
        &call.result,
    ));
}

/// A text in UTF-8, cut anywhere. Count: that of dottok_last_restart.
pub fn last_restart(call: *Call) Call.Error!void {
    try texts.take(call, 1);
    return call.finish(core.last_restart(call.encoder, call.text.ptr, call.text.len, &call.result));
}
