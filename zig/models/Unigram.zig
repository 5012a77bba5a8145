//! The Unigram model: the path of tokens with the highest score, by the Viterbi algorithm.

const Unigram = @This();
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const utf8 = @import("../base/utf8.zig");
const File = @import("../format/File.zig");
const PrefixFilter = @import("../tables/PrefixFilter.zig");
const Trim = @import("../tables/Trim.zig");
const Vocabulary = @import("../tables/Vocabulary.zig");
const Error = status.Error;
const no_id = limits.no_id;

/// A step of a path is an id, or this plus the size of an unknown character.
const unknown_step = 1 << limits.id_bits;
const unreached = 0xFFFFFFFF;

vocabulary: *const Vocabulary,
trim: *const Trim,
filter: PrefixFilter,
/// By id, and then that of an unknown character.
scores: []const f64,
sentencepiece: bool,

pub fn memorySize(file: *const File) u64 {
    return PrefixFilter.memorySize(file.model.id_count) + 8 * (file.model.id_count + 1) + Arena.alignment;
}

pub fn open(unigram: *Unigram, file: *const File, arena: *Arena, vocabulary: *const Vocabulary, trim: *const Trim) Error!void {
    var singles = file.numbers(.scores);
    var corrections = file.numbers(.score_corrections);
    try status.must(singles.count == file.model.id_count + 1 and (corrections.count == 0 or corrections.count == singles.count));
    const scores = arena.planned(f64, singles.count, null);
    for (scores) |*score| {
        const single = singles.next();
        try status.must(single & 0x7F800000 != 0x7F800000);
        const double: f64 = @as(f32, @bitCast(single));
        score.* = @bitCast(@as(i64, @bitCast(double)) +% @as(i32, @bitCast(corrections.next())));
    }
    unigram.* = .{
        .vocabulary = vocabulary,
        .trim = trim,
        .filter = .build(arena, vocabulary, false),
        .scores = scores,
        .sentencepiece = file.model.flags.sentencepiece,
    };
}

const Lattice = struct {
    /// For each position, the last step of the best path that ends there.
    steps: []u32,
    /// That path's score. A step is never longer than this ring.
    sums: [*]f64,
    ring_mask: usize,
    rounds: bool,
    /// The first position from which no step has been offered.
    next_start: usize = 0,

    /// SentencePiece keeps its 32-bit sums small by moving them all back to zero now and then.
    inline fn sumAt(lattice: *const Lattice, position: usize) f64 {
        const sum = lattice.sums[position & lattice.ring_mask];
        if (!lattice.rounds or !(@abs(sum) > 100_000)) return sum;
        for (lattice.sums[0 .. lattice.ring_mask + 1]) |*other| other.* = @as(f32, @floatCast(other.* - sum));
        return 0;
    }

    inline fn offer(lattice: *const Lattice, end: usize, step: u32, exact_sum: f64) void {
        const sum: f64 = if (lattice.rounds) @as(f32, @floatCast(exact_sum)) else exact_sum;
        const best = &lattice.sums[end & lattice.ring_mask];
        const better = @intFromBool(lattice.steps[end] == unreached) | @intFromBool(sum > best.*) != 0;
        best.* = if (better) sum else best.*;
        lattice.steps[end] = if (better) step else lattice.steps[end];
    }
};

/// `piece` may be read ahead of.
pub fn encode(unigram: *const Unigram, work: *Work, piece: *const Text) Error!void {
    const text = piece.bytes;
    var ring_size: usize = 8;
    while (ring_size <= unigram.filter.token_size_max) ring_size *= 2;
    var lattice: Lattice = .{
        .steps = try work.scratch.filled(u32, text.len + 1, 0xFF),
        .sums = (try work.scratch.alloc(f64, ring_size)).ptr,
        .ring_mask = ring_size - 1,
        .rounds = unigram.sentencepiece,
    };
    lattice.sums[0] = 0;
    var searches: [256]Vocabulary.Search = undefined;
    var count: usize = 0;
    var start: usize = 0;
    while (start < text.len) : (start = utf8.next(text, start)) {
        // The first character is always searched for, because it is a step even if it is unknown.
        var end = utf8.next(text, start);
        var hint = unigram.filter.get(text[start..end]) | PrefixFilter.may_be_token;
        while (true) {
            searches[count].string = text[start..end];
            count += hint & PrefixFilter.may_be_token;
            if (count == searches.len) {
                try unigram.extend(work, piece, &lattice, &searches);
                count = 0;
            }
            if (hint & PrefixFilter.may_grow == 0 or end == text.len) break;
            end = utf8.next(text, end);
            hint = unigram.filter.get(text[start..end]);
        }
    }
    try unigram.extend(work, piece, &lattice, searches[0..count]);
    try unigram.emitPath(work, piece, lattice.steps);
}

/// Offers the steps that `searches` find. They come in order of their starts, and then of their ends.
fn extend(unigram: *const Unigram, work: *const Work, piece: *const Text, lattice: *Lattice, searches: []Vocabulary.Search) Error!void {
    const vocabulary = unigram.vocabulary;
    vocabulary.findAll(searches);
    const unknown_index = unigram.scores.len - 1;
    for (searches) |search| bytes.prefetch(&unigram.scores[@min(search.id, unknown_index)]);
    for (searches) |search| {
        const start = @intFromPtr(search.string.ptr) - @intFromPtr(piece.bytes.ptr);
        const end = start + search.string.len;
        const is_first_char = start == lattice.next_start;
        if (is_first_char) lattice.next_start = end;
        const sum = lattice.sumAt(start);
        if (search.id != no_id and !vocabulary.bans(work, search.id, piece, start, end)) {
            lattice.offer(end, search.id, sum + unigram.scores[search.id]);
        } else if (is_first_char) {
            const step: u32 = @intCast(unknown_step + search.string.len);
            lattice.offer(end, step, sum + unigram.scores[unknown_index]);
            // The reference fails as soon as it prefers an unknown character, on the final path or not.
            if (vocabulary.unknown_id == no_id and lattice.steps[end] == step) return error.NoUnknownToken;
        }
    }
}

inline fn sizeOf(unigram: *const Unigram, step: u32) usize {
    return if (step >= unknown_step) step - unknown_step else unigram.vocabulary.entries[step].size;
}

fn emitPath(unigram: *const Unigram, work: *Work, piece: *const Text, steps: []u32) Error!void {
    const size = piece.bytes.len;
    // Walk back, moving each step from its end to its start.
    var at = size;
    var step = steps[at];
    while (at > 0) {
        at -= unigram.sizeOf(step);
        const earlier = steps[at];
        steps[at] = step;
        step = earlier;
    }
    while (at < size) {
        const start = at;
        while (at < size and (steps[at] >= unknown_step or steps[at] == unigram.vocabulary.unknown_id)) at += unigram.sizeOf(steps[at]);
        if (at != start) {
            try unigram.emitUnknownRun(work, piece, start, at);
        } else {
            at += unigram.sizeOf(steps[start]);
            work.emit(steps[start], piece, start, at);
        }
    }
}

fn emitUnknownRun(unigram: *const Unigram, work: *Work, piece: *const Text, start: usize, end: usize) Error!void {
    const vocabulary = unigram.vocabulary;
    const run = piece.bytes[start..end];
    const id = if (unigram.sentencepiece) no_id else vocabulary.findAllowed(work, run, piece, start, end);
    if (id != no_id) return work.emit(id, piece, start, end);
    if (vocabulary.canSpellBytes(work, run, piece, start, end)) {
        for (run) |byte| work.emit(vocabulary.byte_ids[byte], piece, start, end);
    } else {
        if (vocabulary.unknown_id == no_id) return error.NoUnknownToken;
        unigram.trim.emit(work, vocabulary.unknown_id, piece, start, end);
    }
}
