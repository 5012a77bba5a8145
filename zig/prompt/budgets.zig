//! Counting and truncating to a number of tokens. Both work on ever longer starts of the text, each ending at a
//! boundary of the file: a place where the ids so far are those of the whole text.

const utf8 = @import("../base/utf8.zig");
const Error = @import("../base/status.zig").Error;
const Encoder = @import("../tokenizer/Encoder.zig");
const Tokenizer = @import("../tokenizer/Tokenizer.zig");
const offsets = @import("offsets.zig");

/// A start of the text can take fewer tokens by itself than it does in the whole, as "\n\n" does before a word.
const shrinkage_max = 8;

fn countAll(encoder: *Encoder, text: []const u8) Error!usize {
    encoder.work.output.sendTo(&.{});
    try encoder.encodeInTemplate(&.{try encoder.validText(text, 0)});
    return encoder.work.output.count();
}

/// The last boundary in `text`, or 0.
fn lastBoundary(tokenizer: *const Tokenizer, text: []const u8) usize {
    const classes = tokenizer.boundaries orelse return 0;
    var follower: u32 = 0;
    var end = utf8.validSize(text);
    while (end > 0) {
        const start = utf8.previous(text, end);
        const class = classes.lookUp(text, start).value;
        if (class & follower >> 8 != 0) break;
        follower = class;
        end = start;
    }
    return end;
}

/// A start of the text with more than `limit` tokens, or else all of it.
fn enough(encoder: *Encoder, text: []const u8, limit: u64) Error!struct { text: []const u8, count: usize } {
    const continues = encoder.options.text_continues;
    var size = 5 * limit + 64;
    while (size < text.len or continues) : (size *= 2) {
        const start = text[0..lastBoundary(encoder.tokenizer, text[0..@intCast(@min(size, text.len))])];
        const found = try countAll(encoder, start);
        if (found > limit) return .{ .text = start, .count = found };
        if (size >= text.len) return error.NeedMoreText;
    }
    return .{ .text = text, .count = try countAll(encoder, text) };
}

pub fn count(encoder: *Encoder, text: []const u8, limit: u32) Error!usize {
    return @min((try enough(encoder, text, limit)).count, limit +| 1);
}

/// The length, in the call's unit, of the longest prefix that fits.
pub fn truncate(encoder: *Encoder, whole: []const u8, tokens_max: u32) Error!usize {
    const added_count = if (encoder.options.no_special_tokens)
        0
    else
        Tokenizer.addedCount(encoder.tokenizer.templates[0]);
    if (tokens_max < added_count) return error.BudgetTooSmall;
    const start = try enough(encoder, whole, @as(u64, tokens_max) + shrinkage_max + 1);
    const size = if (start.count <= tokens_max)
        whole.len
    else
        try fittingSize(encoder, start.text, tokens_max, added_count);
    var length: usize = 0;
    for (whole[0..size]) |byte| length += offsets.unitCount(encoder.options, byte);
    return length;
}

fn fittingSize(encoder: *Encoder, text: []const u8, tokens_max: u32, added_count: u32) Error!usize {
    const tokens = (try offsets.collect(encoder, try encoder.validText(text, 0), .coverage, .{})).tokens();
    var kept = @min(tokens.len, @as(usize, tokens_max - added_count) +| shrinkage_max);
    while (kept > 0) : (kept -= 1) {
        const end = tokens[kept - 1].span.end;
        // Tokens that share a character overlap.
        if (kept < tokens.len and tokens[kept].span.start < end) continue;
        try encoder.work.fuel.spend(end);
        if (try countAll(encoder, text[0..end]) <= tokens_max) return end;
    }
    return 0;
}
