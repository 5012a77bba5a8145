//! Counting, truncating and chunking to a number of tokens.

const core = @import("../../abi/budgets.zig");
const Call = @import("../Call.zig");
const texts = @import("../texts.zig");

/// A text, or an excerpt. Words: the limit, or DOTTOK_NONE. Count: the number of ids.
pub fn count(call: *Call) Call.Error!void {
    call.flags.keep_end = false;
    return measure(call, core.count);
}

/// A text, or an excerpt. Words: the most tokens. Count: the length of what fits.
pub fn truncate(call: *Call) Call.Error!void {
    return measure(call, core.truncate);
}

noinline fn measure(call: *Call, function: *const @TypeOf(core.count)) Call.Error!void {
    var text: texts.Texts = undefined;
    const budget = call.word(0);
    try texts.takeExcerpts(call, &text, 1, budget, call.flags.keep_end);
    const encoder = try call.encoder(@min(text.bytes.len, @abs(call.reach)));
    return call.finish(function(encoder, text.bytes.ptr, text.bytes.len, call.flags, budget, &call.result));
}

/// A text. Words: the most tokens, and the overlap. Data: a dottok_span for each chunk.
pub fn chunks(call: *Call) Call.Error!void {
    var text: texts.Texts = undefined;
    try texts.take(call, &text, 1);
    const bytes, const budget, const overlap = .{ text.bytes, call.word(0), call.word(1) };
    const spans = try call.output(core.Span, 2 * bytes.len / @max(budget -| overlap, 1) + 8);
    const encoder = try call.encoder(@min(bytes.len, 16 *| budget));
    return call.finish(
        core.chunks(encoder, bytes.ptr, bytes.len, call.flags, budget, overlap, spans.ptr, spans.len, &call.result),
    );
}

/// A text in UTF-8, cut anywhere. Count: that of dottok_last_restart.
pub fn last_restart(call: *Call) Call.Error!void {
    var text: texts.Texts = undefined;
    try texts.take(call, &text, 1);
    return call.finish(core.last_restart(call.worker.encoder.?, text.bytes.ptr, text.bytes.len, &call.result));
}
