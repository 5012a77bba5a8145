//! Cuts a text into chunks that each fit a budget when they are encoded by themselves.
//!
//! Offsets would cost ten times a plain encoding, and would not say what a chunk takes by itself. So a ruler finds how
//! far half the budget and all of it reach by counting, the best break between the two is taken, and that is counted
//! again.

const Range = @import("../base/Text.zig").Range;
const utf8 = @import("../base/utf8.zig");
const Error = @import("../base/status.zig").Error;
const Encoder = @import("../tokenizer/Encoder.zig");
const Unit = @import("units.zig").Unit;
const boundaries = @import("boundaries.zig");
const breaks = @import("breaks.zig");
const budgets = @import("budgets.zig");

const word_size_likely_max = 64;

/// A stretch of the text is read a few times over, and each reading may use the usual allowance of work.
fn count(encoder: *Encoder, text: []const u8, start: usize, end: usize) Error!usize {
    encoder.work.fuel = .{};
    try encoder.work.fuel.allow(end - start);
    return budgets.countAll(encoder, text, start, end);
}

/// Counts the tokens of ever longer starts of a text, going on from the last boundary that fitted as if it were a
/// restart. Where it is none, the count may be a token off.
const Ruler = struct {
    text: []const u8,
    /// The longest start that is known to fit, and its count.
    end: usize = 0,
    count: usize = 0,
    /// Where counting goes on from, and what is added to such a count. It wraps.
    context_start: usize = 0,
    base: usize = 0,

    /// Moves `end` on as far as `budget` allows.
    fn reach(ruler: *Ruler, encoder: *Encoder, budget: usize) Error!void {
        const text = ruler.text;
        var too_long = text.len + 1;
        var slack: usize = 8;
        while (ruler.end < text.len) : (slack *|= 2) {
            // Rounding the bytes per token down makes most guesses fall short, and then no work is wasted.
            const guess = (budget -| ruler.count) *| @max(ruler.end / (ruler.count + 1), 1) +| slack;
            const target = ruler.end + @min(guess, (too_long - ruler.end) / 2);
            var probe = boundaries.last(encoder.tokenizer, .any, text, ruler.end, target);
            const farthest = @min(target + word_size_likely_max, too_long - 1);
            if (probe == ruler.end) probe = boundaries.last(encoder.tokenizer, .any, text, probe, farthest);
            const is_boundary = probe != ruler.end;
            if (!is_boundary) probe = @max(utf8.previous(text, @min(target + 1, text.len)), utf8.next(text, ruler.end));
            if (too_long > text.len and guess >= text.len - ruler.end) probe = text.len;
            if (probe >= too_long) return;
            const found = ruler.base +% try count(encoder, text, ruler.context_start, probe);
            if (found > budget) {
                too_long = probe;
                continue;
            }
            ruler.end = probe;
            ruler.count = found;
            if (!is_boundary) continue;
            ruler.context_start = utf8.previous(text, probe);
            ruler.base = found -% try count(encoder, text, ruler.context_start, probe);
        }
    }
};

/// Writes the chunks' places, in the call's unit, as far as there is room. Returns how many there are.
pub fn cut(encoder: *Encoder, text: []const u8, tokens_max: u32, overlap: u32, output: []Range) Error!usize {
    const unit: Unit = .of(encoder.options);
    const added_count = budgets.addedCount(encoder, 0);
    if (tokens_max <= added_count) return error.BudgetTooSmall;
    if (overlap >= tokens_max - added_count) return error.StrideTooLarge;
    var chunk_count: usize = 0;
    var rest = text;
    // How much of `rest` the last chunk has, and where that chunk ends in the call's unit.
    var covered: usize = 0;
    var end_units: u32 = 0;
    while (covered < rest.len) {
        var half: Ruler = .{ .text = rest };
        try half.reach(encoder, (tokens_max - 1) / 2);
        var whole = half;
        try whole.reach(encoder, tokens_max);
        var end = whole.end;
        var token_count: usize = undefined;
        while (end > covered) : (end = utf8.previous(rest, end)) {
            if (end < rest.len) end = breaks.best(rest, @max(half.end, covered), end);
            token_count = try count(encoder, rest, 0, end);
            if (token_count <= tokens_max) break;
        }
        if (end <= covered) {
            // Not one more character fits. Without the overlap, it may.
            if (covered == 0) return error.BudgetTooSmall;
            rest = rest[covered..];
            covered = 0;
            continue;
        }
        const start_units = end_units - unit.length(rest[0..covered]);
        end_units += unit.length(rest[covered..end]);
        if (chunk_count < output.len) output[chunk_count] = .{ .start = start_units, .end = end_units };
        chunk_count += 1;

        var next = end;
        if (overlap != 0) {
            if (half.count + overlap > token_count) half = .{ .text = rest };
            try half.reach(encoder, token_count -| overlap);
            next = try overlapStart(encoder, rest[0..end], half.end, overlap + added_count);
        }
        rest = rest[next..];
        covered = end - next;
    }
    return chunk_count;
}

/// The first place from `from` on, after the chunk's start, from which the rest of the chunk fits `budget`. It is the
/// start of a word if there is one in the first half of that rest.
fn overlapStart(encoder: *Encoder, chunk: []const u8, from: usize, budget: usize) Error!usize {
    var start = @max(from, utf8.next(chunk, 0));
    while (start < chunk.len) : (start = utf8.next(chunk, start)) {
        for (start..(start + chunk.len + 1) / 2) |at| {
            if (!breaks.isSpace(chunk[at - 1]) or breaks.isSpace(chunk[at])) continue;
            start = at;
            break;
        }
        if (try count(encoder, chunk, start, chunk.len) <= budget) return start;
    }
    return chunk.len;
}
