//! Cuts a text into chunks that each fit a budget when they are encoded by themselves.
//!
//! Offsets would cost ten times a plain encoding, and would not say what a chunk takes by itself. So counting finds how
//! far the budget reaches, the best break before that is taken, and the chunk is counted again.

const Range = @import("../base/Text.zig").Range;
const utf8 = @import("../base/utf8.zig");
const Error = @import("../base/status.zig").Error;
const Encoder = @import("../tokenizer/Encoder.zig");
const Outline = @import("Outline.zig");
const Unit = @import("units.zig").Unit;
const boundaries = @import("boundaries.zig");
const breaks = @import("breaks.zig");
const budgets = @import("budgets.zig");
const clusters = @import("clusters.zig");

const word_size_likely_max = 64;

/// A stretch of the text is read a few times over, and each reading may use the usual allowance of work.
fn count(encoder: *Encoder, text: []const u8, start: usize, end: usize) Error!usize {
    encoder.work.fuel = .{};
    encoder.work.fuel.allow(end - start) catch unreachable; // The whole text was allowed.
    return budgets.countAll(encoder, text, start, end);
}

const Reach = struct {
    /// The longest start of the text that fits.
    end: usize = 0,
    /// A start that is known to take less than half the budget.
    short_end: usize = 0,
};

/// Counts ever longer starts of the text, each time going on from the last boundary that fitted, as a continuation.
/// That is nearly always what the text takes as a whole.
fn reach(encoder: *Encoder, text: []const u8, budget: usize, added_count: usize) Error!Reach {
    defer encoder.work.setContinuation(encoder.options.no_prefix_space);
    var found: Reach = .{};
    var token_count = added_count;
    var anchor: usize = 0;
    var anchor_count = added_count;
    var too_long = text.len + 1;
    var slack: usize = 4;
    while (found.end < text.len) : (slack *%= 2) {
        // Rounding the bytes per token down makes most guesses fall short, and then no work is wasted.
        // Any guess will do, so it may wrap.
        const guess = (budget - token_count) *% @max(found.end / (token_count + 1), 1) +% slack;
        const target = found.end + @min(guess, (too_long - found.end) / 2);
        var probe = boundaries.last(encoder.tokenizer, .any, text, found.end, target);
        const farthest = @min(target + word_size_likely_max, too_long - 1);
        if (probe == found.end) probe = boundaries.last(encoder.tokenizer, .any, text, probe, farthest);
        const is_boundary = probe != found.end;
        if (!is_boundary) probe = utf8.next(text, @max(target, found.end + 1) - 1);
        if (too_long > text.len and guess >= text.len - found.end) probe = text.len;
        if (probe >= too_long) {
            probe = utf8.next(text, found.end);
            if (probe >= too_long) break;
        }
        const probe_count = anchor_count + try count(encoder, text, anchor, probe) - added_count;
        if (probe_count > budget) {
            too_long = probe;
            continue;
        }
        found.end, token_count = .{ probe, probe_count };
        if (probe_count <= (budget - 1) / 2) found.short_end = probe;
        if (!is_boundary) continue;
        anchor, anchor_count = .{ probe, probe_count };
        encoder.work.setContinuation(true);
    }
    return found;
}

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
        const reached = try reach(encoder, rest, tokens_max, added_count);
        var floor = @max(reached.short_end, covered);
        var limit = reached.end;
        var end = covered;
        var token_count: usize = undefined;
        while (limit > covered) {
            var place = limit;
            if (limit != rest.len) {
                const outline: Outline = .read(rest, covered, limit);
                var lower = if (outline.ends_in_heading) outline.heading else 0;
                if (outline.block_end != 0 and
                    try count(encoder, rest, outline.block_start, outline.block_end) <= tokens_max)
                    lower = outline.block_start;
                if (lower == 0) lower = clusters.last(rest, limit);
                // The limit gives way however short the chunk becomes, even at the cost of its overlap.
                if (lower != 0 and lower != limit) {
                    limit = lower;
                    continue;
                }
                place = if (outline.heading > floor)
                    outline.heading
                else
                    breaks.best(rest, @max(floor, outline.floor), limit);
            }
            token_count = try count(encoder, rest, 0, place);
            if (token_count > tokens_max) {
                // A token takes a byte or more, so even a file with false boundaries needs few rounds.
                limit = utf8.previous(rest, place - @min(token_count - tokens_max - 1, place / 2));
            } else if (token_count <= (tokens_max - 1) / 2 and place != limit) {
                floor = place;
            } else {
                end = place;
                break;
            }
        }
        var next = end;
        if (end != covered) {
            const start_units = end_units - unit.length(rest[0..covered]);
            end_units += unit.length(rest[covered..end]);
            if (chunk_count < output.len) output[chunk_count] = .{ .start = start_units, .end = end_units };
            chunk_count += 1;
            if (overlap != 0) next = try overlapStart(encoder, rest[0..end], token_count, overlap, added_count);
        }
        // Where not one more character fitted, it is tried once more without the overlap.
        if (next == 0) return error.BudgetTooSmall;
        rest = rest[next..];
        covered = end - next;
    }
    return chunk_count;
}

/// A place after the chunk's start from which the rest of it takes nearly `overlap` tokens, and no more. It is the start
/// of a word if there is one in the first half of that rest.
fn overlapStart(
    encoder: *Encoder,
    chunk: []const u8,
    chunk_count: usize,
    overlap: u32,
    added_count: usize,
) Error!usize {
    var start: usize = 0;
    // The first guess is too long, so that the next has the bytes per token of the chunk's end to go by.
    var token_count = chunk_count - chunk_count / 4;
    while (true) {
        const size = chunk.len - start;
        const guess: usize = @intCast(@min(@as(u64, size) * overlap / @max(token_count, 1), size - 1));
        start = utf8.next(chunk, chunk.len - guess - 1);
        for (start..(start + chunk.len + 1) / 2) |at| {
            if (!breaks.isSpace(chunk[at - 1]) or breaks.isSpace(chunk[at])) continue;
            start = at;
            break;
        }
        // A cluster that is longer than any word is cut, as finding its start again and again would take long.
        while (start < chunk.len and start - clusters.last(chunk, start) -% 1 < word_size_likely_max)
            start = utf8.next(chunk, start);
        token_count = try count(encoder, chunk, start, chunk.len) - added_count;
        if (token_count <= overlap) return start;
    }
}
