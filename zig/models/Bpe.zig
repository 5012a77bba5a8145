//! Byte-pair encoding. Pieces are cut into fragments; a fragment is taken from the cache, or else looked up whole, or
//! else merged.

const Bpe = @This();
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const File = @import("../format/File.zig");
const Cache = @import("../tables/Cache.zig");
const Sieve = @import("../tables/Sieve.zig");
const Vocabulary = @import("../tables/Vocabulary.zig");
const Joins = @import("Joins.zig");
const Lanes = @import("Lanes.zig");
const Merges = @import("Merges.zig");
const Speller = @import("Speller.zig");
const RankTree = @import("RankTree.zig");
const Entry = Vocabulary.Entry;
const Error = status.Error;
const Range = Text.Range;
const no_id = limits.no_id;

vocabulary: *const Vocabulary,
merges: Merges,
joins: Joins,
speller: Speller,
can_cut: bool,
ignore_merges: bool,

pub fn memorySize(file: *const File) u64 {
    return Merges.memorySize(file) + Joins.memory_size + Speller.memory_size;
}

pub fn open(bpe: *Bpe, file: *File, arena: *Arena, vocabulary: *Vocabulary, prefix: []const u8, suffix: []const u8) Error!void {
    bpe.vocabulary = vocabulary;
    bpe.ignore_merges = file.model.flags.ignore_merges;
    bpe.joins = .init(arena);
    try bpe.merges.open(file, arena, vocabulary, bpe.joins);
    try vocabulary.finish(file, arena);
    try bpe.speller.open(file, arena, vocabulary, prefix, suffix, if (bpe.merges.results == null) bpe.joins else null);
    // A character that is dropped or fused would reach across a cut.
    bpe.can_cut = file.model.flags.live_merges and bpe.speller.spellsEverything();
    // A piece that is a token must stay whole, even if no merge makes that token.
    if (bpe.ignore_merges) for (vocabulary.entries) |entry| {
        if (entry.is(Entry.merged)) continue;
        const token = vocabulary.textOf(entry);
        for (1..@max(token.len, 1)) |at| bpe.joins.add(token[0..at], token[at..], no_id);
    };
}

/// The pieces may be read ahead of. If they are `words`, only those with characters of three bytes or more are worth
/// cutting: they are the scripts that are written without spaces. The caller gives back the scratch.
pub fn encode(bpe: *const Bpe, work: *Work, cache: Cache, text: *const Text, pieces: []const Range, words: bool) Error!void {
    const used = text.bytes[0..pieces[pieces.len - 1].end];
    var next_to_cut = if (!bpe.can_cut) used.len else if (words) firstWideChar(used, pieces[0].start) else 0;
    var batch: Batch = .{ .bpe = bpe, .work = work, .cache = cache, .text = text, .pieces = pieces };
    if (next_to_cut == used.len) return batch.encode(pieces);
    const fragments = try work.scratch.alloc(Range, Sieve.batch_size + 2);
    var count: usize = 0;
    for (pieces) |piece| {
        var start = piece.start;
        while (start < piece.end) {
            if (next_to_cut < piece.end) {
                count += bpe.joins.cut(used[0..piece.end], start, fragments[count..]);
                start = fragments[count - 1].end;
            } else {
                fragments[count] = piece;
                count += 1;
                start = piece.end;
            }
            if (count < Sieve.batch_size) continue;
            try batch.encode(fragments[0..count]);
            count = 0;
        }
        if (next_to_cut < piece.end) next_to_cut = firstWideChar(used, piece.end);
    }
    try batch.encode(fragments[0..count]);
}

fn firstWideChar(text: []const u8, from: usize) usize {
    return bytes.skipBelow(text, from, 0xE0);
}

const Batch = struct {
    bpe: *const Bpe,
    work: *Work,
    cache: Cache,
    text: *const Text,
    /// The pieces from that of the latest fragment on.
    pieces: []const Range,

    /// How a fragment is encoded, if not in the lane of that number.
    const as_whole = Lanes.count_max;
    const in_tree = Lanes.count_max + 1;

    fn encode(batch: *Batch, fragments: []const Range) Error!void {
        const work = batch.work;
        const mark = work.scratch.top;
        defer work.scratch.top = mark;
        var sieve: Sieve = undefined;
        try sieve.init(batch.cache, work, batch.text, fragments, .fragment);
        if (features.has(.fast_bpe) and batch.text.tracked() == null and batch.bpe.merges.ranks == null) {
            const lanes = &(try work.scratch.alloc(Lanes, 1))[0];
            var done: usize = 0;
            while (done < sieve.misses.len) : (done += Lanes.count_max) {
                try batch.encodeSideBySide(&sieve, lanes, sieve.misses[done..@min(done + Lanes.count_max, sieve.misses.len)]);
            }
        } else for (sieve.misses) |*miss| {
            const fragment = batch.text.slice(miss.piece.start, miss.piece.end);
            const id = batch.bpe.vocabulary.findAllowed(work, fragment.bytes, &fragment, 0, fragment.bytes.len);
            sieve.reach(miss);
            if (batch.takesWhole(miss.piece, id)) work.emit(id, &fragment, 0, fragment.bytes.len) else try batch.mergeInTree(&fragment);
            if (!batch.dependsOnBeingWhole(id)) sieve.remember(miss);
        }
        sieve.finish();
    }

    fn encodeSideBySide(batch: *Batch, sieve: *Sieve, lanes: *Lanes, misses: []const Sieve.Miss) Error!void {
        const bpe = batch.bpe;
        var storage: [Lanes.count_max]Vocabulary.Search = undefined;
        const searches = storage[0..misses.len];
        for (misses, searches) |miss, *search| search.string = batch.text.bytes[miss.piece.start..miss.piece.end];
        bpe.vocabulary.findAll(searches);
        var ways: [Lanes.count_max]u32 = undefined;
        lanes.clear();
        for (misses, searches, ways[0..misses.len]) |miss, search, *way| {
            way.* = if (batch.takesWhole(miss.piece, search.id)) as_whole else in_tree;
            if (way.* == as_whole or bpe.speller.countMax(search.string.len) > Lanes.symbol_room) continue;
            const count = bpe.speller.spell(batch.work, &.{ .bytes = search.string }, lanes.nextSymbols(), null);
            if (count != 0 and count <= Lanes.symbol_count_max) way.* = @intCast(lanes.add(&bpe.merges, count));
        }
        lanes.run(&bpe.merges);
        for (misses, searches, ways[0..misses.len]) |*miss, search, way| {
            sieve.reach(miss);
            switch (way) {
                as_whole => batch.work.push(search.id),
                in_tree => try batch.mergeInTree(&.{ .bytes = search.string }),
                else => lanes.emit(way, batch.work),
            }
            if (!batch.dependsOnBeingWhole(search.id)) sieve.remember(miss);
        }
    }

    /// Under `ignore_merges`, a token that no merge makes stands for a whole piece but not for a fragment of one.
    inline fn dependsOnBeingWhole(batch: *const Batch, id: u32) bool {
        if (!batch.bpe.ignore_merges or !batch.bpe.can_cut or id == no_id) return false;
        const entry = batch.bpe.vocabulary.entries[id];
        return !entry.is(Entry.merged) and entry.size > 1;
    }

    /// Whether the fragment gives `id`, that of its text, with no merging.
    inline fn takesWhole(batch: *Batch, fragment: Range, id: u32) bool {
        if (id == no_id) return false;
        if (batch.bpe.vocabulary.entries[id].is(Entry.merged)) return true;
        while (batch.pieces[0].end < fragment.end) batch.pieces = batch.pieces[1..];
        return batch.bpe.ignore_merges and batch.pieces[0].start == fragment.start and batch.pieces[0].end == fragment.end;
    }

    fn mergeInTree(batch: *const Batch, piece: *const Text) Error!void {
        const bpe = batch.bpe;
        const scratch = &batch.work.scratch;
        const mark = scratch.top;
        defer scratch.top = mark;
        const count_max = bpe.speller.countMax(piece.bytes.len);
        if (count_max > 2 * limits.input_size_max) return error.LimitInputSize;
        const symbols = try scratch.alloc(u32, @intCast(count_max));
        const starts = if (piece.tracked() == null) null else (try scratch.alloc(u32, symbols.len + 1)).ptr;
        var tree: RankTree = .{
            .merges = &bpe.merges,
            .vocabulary = bpe.vocabulary,
            .work = batch.work,
            .piece = piece,
            .symbols = symbols[0..bpe.speller.spell(batch.work, piece, symbols.ptr, starts)],
            .starts = starts orelse symbols.ptr,
        };
        if (features.tracking and batch.work.tracking == .offsets) tree.piece = try bpe.speller.shiftAsReference(batch.work, piece, tree.symbols, starts.?);
        try tree.apply();
    }
};
