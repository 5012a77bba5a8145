//! The Unigram model: the path of tokens with the highest score, by the Viterbi algorithm.
//!
//! Steps are offered in the order of their starts, as the reference offers them, so ties fall the same way.

const Unigram = @This();
const features = @import("../../features.zig");
const Arena = @import("../../base/Arena.zig");
const Work = @import("../../base/Work.zig");
const bytes = @import("../../base/bytes.zig");
const hashing = @import("../../base/hashing.zig");
const limits = @import("../../base/limits.zig");
const padding = @import("../../base/padding.zig");
const status = @import("../../base/status.zig");
const utf8 = @import("../../base/utf8.zig");
const File = @import("../../format/File.zig");
const Numbers = @import("../../format/Numbers.zig");
const PrefixFilter = @import("../../tables/PrefixFilter.zig");
const Trim = @import("../../tables/Trim.zig");
const Vocabulary = @import("../../tables/Vocabulary.zig");
const Candidates = @import("Candidates.zig");
const Lattice = @import("Lattice.zig");
const Piece = padding.Piece;
const Stretch = Candidates.Stretch;
const Step = Lattice.Step;
const Error = status.Error;
const no_id = limits.no_id;

const char_count = if (features.fast) Vocabulary.char_count else 0;

vocabulary: *const Vocabulary,
trim: *const Trim,
filter: PrefixFilter,
/// By id, and then that of an unknown character.
scores: []const f64,
/// The tokens of single characters, by code point; none in a lean model.
char_ids: []const u32,
sentencepiece: bool,

pub fn memorySize(file: *const File) u64 {
    return PrefixFilter.memorySize(file.model.id_count) + 8 * (file.model.id_count + 1) + 4 * char_count +
        Arena.alignment;
}

pub noinline fn open(
    unigram: *Unigram,
    file: *const File,
    arena: *Arena,
    vocabulary: *const Vocabulary,
    trim: *const Trim,
) Error!void {
    var singles = file.numbers(.scores);
    var corrections = file.numbers(.score_corrections);
    try status.must(singles.count == file.model.id_count + 1 and
        (corrections.count == 0 or corrections.count == singles.count));
    const scores = arena.planned(f64, singles.count, null);
    while (singles.left() != 0) try readScores(&singles, &corrections, scores[singles.index..]);
    unigram.* = .{
        .vocabulary = vocabulary,
        .trim = trim,
        .filter = .open(vocabulary),
        .scores = scores,
        .char_ids = &.{},
        .sentencepiece = file.model.flags.sentencepiece,
    };
}

pub fn complete(unigram: *Unigram, arena: *Arena) void {
    unigram.filter.complete(arena, unigram.vocabulary, false);
    if (features.fast) unigram.char_ids = unigram.vocabulary.findChars(arena, "", 0);
}

noinline fn readScores(singles: *Numbers, corrections: *Numbers, scores: []f64) Error!void {
    var group: [2][256]u32 = undefined;
    singles.fill(&group[0]);
    corrections.fill(&group[1]);
    for (scores[0..@min(scores.len, group[0].len)], 0..) |*score, index| {
        try status.must(group[0][index] & 0x7F800000 != 0x7F800000);
        const double: f64 = @as(f32, @bitCast(group[0][index]));
        score.* = @bitCast(@as(i64, @bitCast(double)) +% @as(i32, @bitCast(group[1][index])));
    }
}

/// Finds the tokens at the starts of `candidates`. Returns whether there was room for them.
pub noinline fn lookUp(unigram: *const Unigram, candidates: *Candidates) bool {
    if (!candidates.list(&unigram.filter)) return false;
    unigram.vocabulary.findAll(candidates.searches);
    for (candidates.searches) |*search| bytes.prefetch(&unigram.scores[@min(search.id, unigram.scores.len - 1)]);
    return true;
}

/// The caller may have looked up its `first` stretch.
pub noinline fn encode(unigram: *const Unigram, work: *Work, piece: *const Piece, first: ?*const Stretch) Error!void {
    const text = piece.bytes();
    var lattice: Lattice = try .init(&work.scratch, text.len, unigram.filter.token_size_max, unigram.sentencepiece);
    if (!features.fast) {
        try unigram.extendPlainly(work, piece, &lattice);
    } else if (first) |found| try unigram.extend(work, piece, &lattice, found);
    if (features.fast and lattice.next_start < text.len) {
        const candidates: *Candidates = try .init(&work.scratch, unigram.filter.token_size_max);
        var count_max: usize = Candidates.start_count_max;
        while (lattice.next_start < text.len) {
            candidates.start_count = 0;
            const found = candidates.add(text, lattice.next_start, count_max);
            if (unigram.lookUp(candidates)) try unigram.extend(work, piece, &lattice, &found) else count_max /= 2;
        }
    }
    try unigram.emitPath(work, piece, lattice.steps[0 .. text.len + 1]);
}

/// Offers the steps that start in a stretch: each character, and then what the searches that start with it found.
noinline fn extend(
    unigram: *const Unigram,
    work: *const Work,
    padded: *const Piece,
    shared: *Lattice,
    found: *const Stretch,
) Error!void {
    const vocabulary = unigram.vocabulary;
    const piece = &padded.text;
    const scores = unigram.scores;
    const guards = work.tracking.guards();
    var lattice = shared.*;
    defer shared.* = lattice;
    const searches, const nexts = .{ found.candidates.searches.ptr, found.candidates.nexts };
    var first: [*]const u16 = found.candidates.firsts[found.first_start..].ptr;
    const limit = found.end;
    while (lattice.next_start < limit) : (first += 1) {
        const start = lattice.next_start;
        try unigram.offerChar(work, padded, &lattice);
        var index = first[0];
        while (index != Candidates.none) : (index = nexts[index]) {
            const search = &searches[index];
            const end = start + search.size;
            if (search.id == no_id or (guards and vocabulary.bans(work, search.id, piece, start, end))) continue;
            lattice.offer(end, .of(search.id, search.size), scores[search.id]);
        }
    }
}

/// `extend` for a small build, over the whole piece. It looks each string up in its turn.
fn extendPlainly(unigram: *const Unigram, work: *const Work, padded: *const Piece, lattice: *Lattice) Error!void {
    const text = padded.text.bytes;
    while (lattice.next_start < text.len) {
        const start = lattice.next_start;
        try unigram.offerChar(work, padded, lattice);
        var end = lattice.next_start;
        var hint: u8 = PrefixFilter.may_grow;
        while (end < text.len and hint & PrefixFilter.may_grow != 0) {
            end = utf8.after(text, end);
            const string = padded.bytes()[start..end];
            hint = unigram.filter.get(hashing.quick(string), string.len);
            if (hint & PrefixFilter.may_be_token == 0) continue;
            const id = unigram.vocabulary.findAllowed(work, string, &padded.text, start, end);
            if (id != no_id) lattice.offer(end, .of(id, string.len), unigram.scores[id]);
        }
    }
}

/// Moves the lattice past its next character, and offers that: as its token, or else as unknown.
inline fn offerChar(unigram: *const Unigram, work: *const Work, padded: *const Piece, lattice: *Lattice) Error!void {
    const vocabulary, const piece, const start = .{ unigram.vocabulary, &padded.text, lattice.next_start };
    const end = utf8.after(piece.bytes, start);
    lattice.advance();
    lattice.next_start = end;
    const point = if (features.fast) utf8.decode(piece.bytes, start).point else 0;
    const is_listed = features.fast and point < unigram.char_ids.len;
    const id = if (is_listed) unigram.char_ids[point] else vocabulary.find(padded.bytes()[start..end]);
    const is_known = id < no_id and !vocabulary.bans(work, id, piece, start, end);
    const step: Step = .of(if (is_known) id else no_id, end - start);
    lattice.offer(end, step, unigram.scores[if (is_known) id else unigram.scores.len - 1]);
    // The reference fails as soon as it prefers an unknown character, on the final path or not.
    if (!is_known and vocabulary.unknown_id == no_id and lattice.steps[end] == step) return error.NoUnknownToken;
}

inline fn sizeOf(unigram: *const Unigram, step: Step) usize {
    return if (step.size < Step.size_max) step.size else unigram.vocabulary.entries[step.id].size;
}

noinline fn emitPath(unigram: *const Unigram, work: *Work, piece: *const Piece, steps: []Step) Error!void {
    const size = piece.bytes().len;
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
        while (at < size and (steps[at].id == no_id or steps[at].id == unigram.vocabulary.unknown_id)) {
            at += unigram.sizeOf(steps[at]);
        }
        if (at != start) {
            try unigram.emitUnknownRun(work, piece, start, at);
        } else {
            at += unigram.sizeOf(steps[start]);
            work.emit(steps[start].id, &piece.text, start, at);
        }
    }
}

noinline fn emitUnknownRun(
    unigram: *const Unigram,
    work: *Work,
    padded: *const Piece,
    start: usize,
    end: usize,
) Error!void {
    const piece = &padded.text;
    const vocabulary = unigram.vocabulary;
    const run = padded.bytes()[start..end];
    const id = if (unigram.sentencepiece) no_id else vocabulary.findAllowed(work, run, piece, start, end);
    if (id != no_id) return work.emit(id, piece, start, end);
    if (vocabulary.canSpellBytes(work, padding.plain(run), piece, start, end)) {
        for (padding.plain(run)) |byte| work.emit(vocabulary.byte_ids[byte], piece, start, end);
    } else {
        if (vocabulary.unknown_id == no_id) return error.NoUnknownToken;
        unigram.trim.emit(work, vocabulary.unknown_id, piece, start, end);
    }
}
