//! Counting and truncating to a number of tokens. Both read only an excerpt of the text that has enough of them.

const Error = @import("../base/status.zig").Error;
const Encoder = @import("../tokenizer/Encoder.zig");
const Tokenizer = @import("../tokenizer/Tokenizer.zig");
const Excerpts = @import("Excerpts.zig");
const Sequence = @import("Sequence.zig");
const Unit = @import("units.zig").Unit;
const Windows = @import("Windows.zig");
const boundaries = @import("boundaries.zig");

/// A part of the text can take fewer tokens by itself than it does in the whole, as "\n\n" does before a word.
const shrinkage_max = 8;

/// The number of ids of `text[start..end]` by itself, in its template.
pub fn countAll(encoder: *Encoder, text: []const u8, start: usize, end: usize) Error!usize {
    encoder.work.output.sendTo(&.{});
    try encoder.encodeInTemplate(&.{try encoder.validText(text[start..end], start)});
    return encoder.work.output.count();
}

/// How many ids the call adds with this template.
pub fn addedCount(encoder: *const Encoder, template_index: usize) u32 {
    if (encoder.options.no_special_tokens) return 0;
    return Tokenizer.addedCount(encoder.tokenizer.templates[template_index]);
}

/// The number of ids of the first excerpt that has more than `limit`, or else of the whole text.
fn countEnough(encoder: *Encoder, text: []const u8, limit: u32, tail: ?boundaries.Kind) Error!usize {
    var excerpts: Excerpts = .init(text, limit, tail);
    while (true) {
        try excerpts.next(encoder);
        const found = try countAll(encoder, text, excerpts.start, excerpts.end);
        if (excerpts.is_whole or found > limit) return found;
    }
}

pub fn count(encoder: *Encoder, text: []const u8, limit: u32) Error!usize {
    return @min(try countEnough(encoder, text, limit, null), limit +| 1);
}

/// The length, in the call's unit, of the longest prefix or suffix that fits.
pub fn truncate(encoder: *Encoder, text: []const u8, tokens_max: u32) Error!usize {
    const added_count = addedCount(encoder, 0);
    if (tokens_max < added_count) return error.BudgetTooSmall;
    const keeps_end = encoder.options.keep_end;
    // Any boundary will do for a suffix, as it is counted again. Where that is no restart, the tokens can differ from
    // the whole text's only next to it, which the limit leaves out, or between Unigram paths whose scores tie.
    const tail: ?boundaries.Kind = if (keeps_end) .any else null;
    const limit = tokens_max +| 2 * shrinkage_max;
    const unit: Unit = .of(encoder.options);
    if (try countEnough(encoder, text, limit, tail) <= tokens_max) return unit.length(text);
    var windows: Windows = .{ .encoder = encoder, .text = text, .tracking = .coverage, .unit = .bytes };
    var sequence: Sequence = undefined;
    try sequence.collect(&windows, limit, tail);
    const tokens = sequence.tokens();
    var kept = @min(tokens.len, tokens_max - added_count +| shrinkage_max);
    while (kept > 0) : (kept -= 1) {
        // The cut lies before this token. Tokens that share a character overlap.
        const cut = if (keeps_end) tokens.len - kept else kept;
        if (kept < tokens.len and tokens[cut].span.start < tokens[cut - 1].span.end) continue;
        const start, const end = if (keeps_end)
            [2]usize{ tokens[cut].span.start, text.len }
        else
            [2]usize{ 0, tokens[cut - 1].span.end };
        try encoder.work.fuel.spend(end - start);
        if (try countAll(encoder, text, start, end) <= tokens_max) return unit.length(text[start..end]);
    }
    return 0;
}
