//! Encodes batches of BPE fragments. Each is taken from the cache, or else looked up whole, or else merged.
//!
//! A fragment that equals a token of a live merge is that token: the merge is by definition the last in the encoding
//! of that very text. Fragments don't affect each other, so the order in which they are worked on changes nothing.

const Fragments = @This();
const features = @import("../../features.zig");
const Text = @import("../../base/Text.zig");
const Work = @import("../../base/Work.zig");
const bytes = @import("../../base/bytes.zig");
const limits = @import("../../base/limits.zig");
const padding = @import("../../base/padding.zig");
const Error = @import("../../base/status.zig").Error;
const Cache = @import("../../cache/Cache.zig");
const Sieve = @import("../../cache/Sieve.zig");
const Vocabulary = @import("../../tables/Vocabulary.zig");
const Bpe = @import("Bpe.zig");
const Lanes = @import("Lanes.zig");
const RankTree = @import("RankTree.zig");
const Entry = Vocabulary.Entry;
const Range = Text.Range;
const Search = Vocabulary.Search;
const no_id = limits.no_id;

bpe: *const Bpe,
work: *Work,
cache: Cache,
text: *const padding.Piece,
/// The pieces from that of the latest fragment on.
pieces: []const Range,
/// The ids of the insertions that are left.
inserted: [*]const u32,
sieve: Sieve = undefined,

/// No piece is empty, so an empty range can hold the place of an id that is already known: the next of `inserted`.
pub inline fn insertionAt(position: u32) Range {
    return .{ .start = position, .end = position };
}

pub inline fn isInsertion(range: Range) bool {
    return features.fast and range.start == range.end;
}

pub noinline fn encode(batch: *Fragments, fragments: []const Range) Error!void {
    const work = batch.work;
    const sieve = &batch.sieve;
    const mark = work.scratch.top;
    defer work.scratch.top = mark;
    try sieve.init(batch.cache, work, batch.text, fragments, .fragment);
    if (features.fast and batch.text.text.tracked() == null and batch.bpe.merges.ranks == null) {
        if (sieve.misses.len != 0) try batch.encodeSideBySide();
    } else for (sieve.misses) |miss| {
        sieve.reach(miss);
        try batch.encodeAlone(miss);
    }
    sieve.finish();
}

fn encodeAlone(batch: *Fragments, miss: Sieve.Miss) Error!void {
    const range = batch.sieve.pieceOf(miss);
    if (isInsertion(range)) {
        batch.work.output.push(batch.inserted[0]);
        batch.inserted += 1;
        return;
    }
    const fragment = batch.text.slice(range.start, range.end);
    const size = fragment.bytes().len;
    const id = batch.bpe.vocabulary.findAllowed(batch.work, fragment.bytes(), &fragment.text, 0, size);
    if (batch.takesWhole(range, id)) batch.work.emit(id, &fragment.text, 0, size) else try batch.mergeInTree(&fragment);
    if (!batch.dependsOnBeingWhole(id)) batch.sieve.remember(miss);
}

/// The misses that are left, the way of each, and a search for each that is no repeat.
const Plan = struct {
    misses: []const Sieve.Miss,
    /// The number of a lane, or one of the following.
    ways: [*]u8,
    searches: [*]Search,

    const as_whole = Lanes.count_max;
    const as_repeat = as_whole + 1;
    const in_tree = as_whole + 2;
};

noinline fn encodeSideBySide(batch: *Fragments) Error!void {
    const scratch = &batch.work.scratch;
    const lanes = &(try scratch.alloc(Lanes, 1))[0];
    const misses = batch.sieve.misses;
    const searches = try scratch.alloc(Search, misses.len);
    var plan: Plan = .{ .misses = misses, .ways = (try scratch.alloc(u8, misses.len)).ptr, .searches = searches.ptr };
    batch.bpe.vocabulary.findAll(searches[0..batch.setRepeatsAside(&plan)]);
    while (plan.misses.len != 0) {
        const pieces = batch.pieces;
        const count = batch.fillLanes(&plan, lanes);
        lanes.run(&batch.bpe.merges);
        batch.pieces = pieces;
        try batch.emitPlanned(&plan, count, lanes);
    }
}

/// A short miss with the entry of an earlier one is nearly always a repeat, which the cache will have by its turn.
/// Insertions go with the repeats. Returns how many others there are.
noinline fn setRepeatsAside(batch: *const Fragments, plan: *const Plan) usize {
    const sieve = &batch.sieve;
    // Small vocabularies have short tokens, so an entry may not hold the ids of a longer fragment.
    const size_max: usize = if (batch.cache.isNarrow()) Cache.id_places else Cache.piece_size_max;
    var seen: [if (bytes.lavish) 1024 else 256]u16 align(64) = undefined;
    bytes.fillLines(@ptrCast(&seen), @sizeOf(@TypeOf(seen)), 0xFF);
    var count: usize = 0;
    for (plan.misses, plan.ways) |miss, *way| {
        const range = sieve.pieceOf(miss);
        const string = sieve.text[range.start..range.end];
        const line: u16 = @truncate(@intFromPtr(sieve.entries[miss.index]) / @sizeOf(Cache.Entry));
        const is_new = (@intFromBool(seen[line % seen.len] != line) | @intFromBool(string.len > size_max)) &
            @intFromBool(!isInsertion(range));
        seen[line % seen.len] = line;
        way.* = @as(u8, Plan.as_repeat) - is_new;
        plan.searches[count] = .of(string);
        count += is_new;
    }
    return count;
}

/// Chooses the ways of the first misses, until the lanes are full. Returns how many.
noinline fn fillLanes(batch: *Fragments, plan: *const Plan, lanes: *Lanes) usize {
    const bpe = batch.bpe;
    var searches = plan.searches;
    lanes.clear();
    for (plan.misses, plan.ways, 0..) |miss, *way, index| {
        if (way.* == Plan.as_repeat) continue;
        if (lanes.isFull()) return index;
        const search = searches[0];
        searches += 1;
        if (batch.takesWhole(batch.sieve.pieceOf(miss), search.id)) continue;
        way.* = Plan.in_tree;
        if (bpe.speller.countMax(search.size) > Lanes.symbol_room) continue;
        const count = bpe.speller.spell(batch.work, &.untracked(search.string()), lanes.nextSymbols(), null);
        if (count != 0 and count <= Lanes.symbol_count_max) way.* = @intCast(lanes.add(bpe.merges.pairs, count));
    }
    return plan.misses.len;
}

noinline fn emitPlanned(batch: *Fragments, plan: *Plan, count: usize, lanes: *const Lanes) Error!void {
    const sieve = &batch.sieve;
    for (plan.misses[0..count], plan.ways) |miss, way| {
        sieve.reach(miss);
        if (way == Plan.as_repeat) {
            if (!sieve.recall(miss)) try @call(.never_inline, encodeAlone, .{ batch, miss });
            continue;
        }
        const search = plan.searches[0];
        plan.searches += 1;
        switch (way) {
            Plan.as_whole => batch.work.output.push(search.id),
            Plan.in_tree => try batch.mergeLong(search.string()),
            else => lanes.emit(way, batch.work),
        }
        if (!batch.dependsOnBeingWhole(search.id)) sieve.remember(miss);
    }
    plan.misses = plan.misses[count..];
    plan.ways += count;
}

/// Under `ignore_merges`, a token that no merge makes stands for a whole piece but not for a fragment of one.
inline fn dependsOnBeingWhole(batch: *const Fragments, id: u32) bool {
    if (!batch.bpe.ignore_merges or !batch.bpe.can_cut or id == no_id) return false;
    const entry = batch.bpe.vocabulary.entries[id];
    return !entry.is(Entry.merged) and entry.size > 1;
}

/// Whether the fragment gives `id`, that of its text, with no merging.
inline fn takesWhole(batch: *Fragments, fragment: Range, id: u32) bool {
    if (id == no_id) return false;
    const entry = batch.bpe.vocabulary.entries[id];
    if (entry.is(Entry.merged)) return true;
    if (!batch.bpe.ignore_merges) return false;
    while (batch.pieces[0].end < fragment.end) batch.pieces = batch.pieces[1..];
    return batch.pieces[0].start == fragment.start and batch.pieces[0].end == fragment.end;
}

inline fn mergeLong(batch: *const Fragments, fragment: padding.Bytes) Error!void {
    if (!Cache.has_long) return batch.mergeInTree(&.untracked(fragment));
    const output = &batch.work.output;
    const entry = batch.cache.long.entryOf(fragment);
    if (entry.recall(fragment, output)) return;
    const flushed, const staged = .{ output.flushed, output.staged };
    try batch.mergeInTree(&.untracked(fragment));
    if (output.flushed == flushed) entry.remember(fragment, output.stagedFrom(staged));
}

fn mergeInTree(batch: *const Fragments, padded: *const padding.Piece) Error!void {
    const piece = &padded.text;
    const speller = &batch.bpe.speller;
    const work = batch.work;
    const mark = work.scratch.top;
    defer work.scratch.top = mark;
    const count_max = speller.countMax(piece.bytes.len);
    if (count_max > 2 * limits.input_size_max) return error.LimitInputSize;
    const symbols = try work.scratch.alloc(u32, @intCast(count_max));
    const starts = if (piece.tracked() == null) null else (try work.scratch.alloc(u32, symbols.len + 1)).ptr;
    var tree: RankTree = .{
        .merges = &batch.bpe.merges,
        .vocabulary = batch.bpe.vocabulary,
        .work = work,
        .piece = piece,
        .symbols = symbols[0..speller.spell(work, padded, symbols.ptr, starts)],
        .starts = starts orelse symbols.ptr,
    };
    if (features.tracking and work.tracking == .offsets) {
        tree.piece = try speller.shiftAsReference(work, piece, tree.symbols, starts.?);
    }
    try tree.apply();
}
