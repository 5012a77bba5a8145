//! Byte-pair encoding. Pieces are cut into fragments; a fragment is taken from the cache, or else looked up whole, or
//! else merged.

const Bpe = @This();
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
    bpe.joins = try .init(arena);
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

/// The pieces may be read ahead of. ASCII `words` are not worth cutting. The caller gives back the scratch.
pub fn encode(bpe: *const Bpe, work: *Work, cache: Cache, text: *const Text, pieces: []const Range, words: bool) Error!void {
    const bytes_used = text.bytes[0..pieces[pieces.len - 1].end];
    var foreign = if (!bpe.can_cut) bytes_used.len else if (words) bytes.skipAscii(bytes_used, pieces[0].start) else 0;
    var batch: Batch = .{ .bpe = bpe, .work = work, .cache = cache, .text = text, .pieces = pieces };
    if (foreign == bytes_used.len) return batch.encode(pieces);
    const fragments = try work.scratch.alloc(Range, Sieve.batch_size + 2);
    var count: usize = 0;
    for (pieces) |piece| {
        var rest = piece;
        while (rest.start < rest.end) {
            if (foreign < piece.end) {
                count += bpe.joins.cut(text.bytes[0..rest.end], rest.start, fragments[count..]);
            } else {
                fragments[count] = rest;
                count += 1;
            }
            rest.start = fragments[count - 1].end;
            if (count < Sieve.batch_size) continue;
            try batch.encode(fragments[0..count]);
            count = 0;
        }
        if (foreign < piece.end) foreign = bytes.skipAscii(bytes_used, piece.end);
    }
    try batch.encode(fragments[0..count]);
}

const Batch = struct {
    bpe: *const Bpe,
    work: *Work,
    cache: Cache,
    text: *const Text,
    /// The pieces from that of the latest fragment on.
    pieces: []const Range,

    const in_tree = 0xFFFFFFFF;
    const in_lanes = 0x80000000;

    fn encode(batch: *Batch, fragments: []const Range) Error!void {
        const work = batch.work;
        const mark = work.scratch.top;
        defer work.scratch.top = mark;
        var sieve: Sieve = undefined;
        try sieve.init(batch.cache, work, batch.text, fragments, .fragment);
        const lanes = &(try work.scratch.alloc(Lanes, 1))[0];
        var rest = sieve.misses;
        while (rest.len != 0) {
            const misses = rest[0..@min(rest.len, Lanes.count_max)];
            rest = rest[misses.len..];
            var searches: [Lanes.count_max]Vocabulary.Search = undefined;
            for (misses, searches[0..misses.len]) |miss, *search| search.string = batch.text.bytes[miss.piece.start..miss.piece.end];
            batch.bpe.vocabulary.findAll(searches[0..misses.len]);
            var plans: [Lanes.count_max]u32 = undefined;
            lanes.clear();
            for (misses, searches[0..misses.len], plans[0..misses.len]) |miss, search, *way| way.* = batch.plan(lanes, miss.piece, search.id);
            lanes.run(&batch.bpe.merges);
            for (misses, searches[0..misses.len], plans[0..misses.len]) |*miss, search, way| {
                sieve.reach(miss);
                if (way == in_tree) {
                    try batch.mergeInTree(&batch.text.slice(miss.piece.start, miss.piece.end));
                } else if (way >= in_lanes) {
                    lanes.emit(way - in_lanes, work);
                } else {
                    work.emit(way, batch.text, miss.piece.start, miss.piece.end);
                }
                if (!batch.dependsOnBeingWhole(search.id)) sieve.remember(miss);
            }
        }
        sieve.finish();
    }

    /// Under `ignore_merges`, a token that no merge makes stands for a whole piece but not for a fragment of one.
    inline fn dependsOnBeingWhole(batch: *const Batch, id: u32) bool {
        if (!batch.bpe.ignore_merges or !batch.bpe.can_cut or id == no_id) return false;
        const entry = batch.bpe.vocabulary.entries[id];
        return !entry.is(Entry.merged) and entry.size > 1;
    }

    /// The fragment's id, or how it will be merged. `id` is that of its text.
    inline fn plan(batch: *Batch, lanes: *Lanes, fragment: Range, id: u32) u32 {
        const bpe = batch.bpe;
        if (id != no_id and !bpe.vocabulary.bans(batch.work, id, batch.text, fragment.start, fragment.end)) {
            if (bpe.vocabulary.entries[id].is(Entry.merged)) return id;
            while (batch.pieces[0].end < fragment.end) batch.pieces = batch.pieces[1..];
            if (bpe.ignore_merges and batch.pieces[0].start == fragment.start and batch.pieces[0].end == fragment.end) return id;
        }
        const piece = batch.text.slice(fragment.start, fragment.end);
        if (piece.tracked() != null or bpe.merges.ranks != null or bpe.speller.countMax(piece.bytes.len) > Lanes.symbol_room) return in_tree;
        const count = bpe.speller.spell(batch.work, &piece, lanes.nextSymbols(), null);
        return if (count == 0 or count > Lanes.symbol_count_max) in_tree else @intCast(in_lanes + lanes.add(&bpe.merges, count));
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
        try tree.apply();
    }
};
