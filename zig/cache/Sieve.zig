//! Sifts a batch of pieces through the cache, without a branch, so that its reads of memory overlap. The caller then
//! encodes each miss between `reach` and `remember`, which puts its ids in their place among those of the hits.
//!
//! A hit has the ids that a miss would get: an entry is compared with all of the piece, and only work that depends on
//! nothing but a piece's bytes and its role is ever cached.

const Sieve = @This();
const std = @import("std");
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const padding = @import("../base/padding.zig");
const Cache = @import("Cache.zig");
const Range = Text.Range;
const assert = std.debug.assert;

pub const batch_size_min = 1024;
const batch_size_max = if (bytes.lavish) 2816 else batch_size_min;
/// A batch may have so many more pieces than `batchSize` says.
pub const batch_slack = 64;

comptime {
    assert((batch_size_max + batch_slack) * Cache.id_places <= std.math.maxInt(@FieldType(Miss, "hit_count")));
}

/// BPE waits for memory some twenty times in a batch of any size. So its batches are as large as the scratch allows.
pub inline fn batchSize(scratch: *const Arena) usize {
    const fixed_size, const size_per_piece = .{ 112 << 10, 144 };
    return @min(@max((scratch.free() -| fixed_size) / size_per_piece, batch_size_min), batch_size_max);
}

pub const Miss = packed struct(u32) {
    /// How many of the hits' ids come before it.
    hit_count: u16,
    index: u16,
};

cache: Cache,
work: *Work,
text: [*]const padding.Byte,
role: Cache.Role,
pieces: []const Range,
/// For each piece, where the cache would have it.
entries: [*]*Cache.Entry,
misses: []Miss,
hits: padding.Words,
sent_count: usize = 0,
/// The output's state at `reach`.
flushed: usize = 0,
staged: usize = 0,

/// The caller gives back the scratch that this takes.
pub noinline fn init(
    sieve: *Sieve,
    cache: Cache,
    work: *Work,
    text: *const padding.Piece,
    pieces: []const Range,
    role: Cache.Role,
) Arena.Error!void {
    assert(pieces.len <= batch_size_max + batch_slack);
    // One block, for the entries, the misses and the hits.
    const size = @sizeOf(*Cache.Entry) + @sizeOf(Miss) + Cache.id_places * @sizeOf(u32);
    const entries: [*]*Cache.Entry = @ptrCast(@alignCast(try work.scratch.alloc(u8, pieces.len * size)));
    const misses: [*]Miss = @ptrCast(entries + pieces.len);
    sieve.* = .{
        .cache = cache,
        .work = work,
        .text = text.bytes().ptr,
        // Offsets are not cached.
        .role = if (text.text.tracked() == null) role else .uncached,
        .pieces = pieces,
        .entries = entries,
        .misses = misses[0..0],
        .hits = padding.inArena(u32, &work.scratch, @as([*]u32, @ptrCast(misses + pieces.len))[0..0]),
    };
    sieve.locate();
    if (cache.isNarrow()) sieve.sift(true) else sieve.sift(false);
}

noinline fn locate(sieve: *const Sieve) void {
    const cache, const text, const role = .{ sieve.cache, sieve.text, sieve.role };
    const entries = sieve.entries[0..sieve.pieces.len];
    for (sieve.pieces, entries) |piece, *place| {
        const entry = cache.entryOf(Cache.keyOf(text, piece, role));
        place.* = entry;
        if (bytes.can_prefetch) bytes.prefetch(entry);
    }
    if (!bytes.can_prefetch) for (entries) |entry| bytes.prefetch(entry);
}

/// Every piece is written both as a hit and as a miss, and kept as one of them only by counting it.
noinline fn sift(sieve: *Sieve, comptime narrow: bool) void {
    const text, const role, const misses = .{ sieve.text, sieve.role, sieve.misses.ptr };
    const hits: [*]u32 = @ptrCast(@constCast(sieve.hits.ptr));
    var miss_count: usize = 0;
    var next: u32 = 0; // As a `Miss`.
    for (sieve.pieces, sieve.entries) |piece, entry| {
        const missed = bytes.unbranched(!entry.holds(Cache.keyOf(text, piece, role)));
        entry.copyIds(narrow, hits + (next & 0xFFFF));
        misses[miss_count] = @bitCast(next);
        miss_count += missed;
        next += (entry.count & missed -% 1) + (1 << 16);
    }
    sieve.misses.len = miss_count;
    sieve.hits.len = next & 0xFFFF;
}

pub inline fn pieceOf(sieve: *const Sieve, miss: Miss) Range {
    return sieve.pieces[miss.index];
}

/// Outputs the hits before `miss`.
pub inline fn reach(sieve: *Sieve, miss: Miss) void {
    sieve.work.output.pushAll(sieve.hits[sieve.sent_count..miss.hit_count]);
    sieve.sent_count = miss.hit_count;
    sieve.flushed = sieve.work.output.flushed;
    sieve.staged = sieve.work.output.staged;
}

/// Whether an earlier miss has put this one's ids in the cache.
pub inline fn isCached(sieve: *const Sieve, miss: Miss) bool {
    return sieve.entries[miss.index].holds(Cache.keyOf(sieve.text, sieve.pieceOf(miss), sieve.role));
}

/// Outputs the ids of a miss if it `isCached`, and returns whether it is.
pub fn recall(sieve: *const Sieve, miss: Miss) bool {
    if (!sieve.isCached(miss)) return false;
    const entry = sieve.entries[miss.index];
    entry.copyIds(sieve.cache.isNarrow(), sieve.work.output.stage[sieve.work.output.staged..].ptr);
    sieve.work.output.staged += entry.count;
    return true;
}

/// Caches what has been output since `reach`, unless the stage has been flushed meanwhile.
pub fn remember(sieve: *const Sieve, miss: Miss) void {
    const work = sieve.work;
    const piece = sieve.pieceOf(miss);
    if (sieve.role == .uncached or piece.end - piece.start > Cache.piece_size_max) return;
    if (work.output.flushed != sieve.flushed) return;
    const key = Cache.keyOf(sieve.text, piece, sieve.role);
    sieve.cache.remember(sieve.entries[miss.index], key, work.output.stagedFrom(sieve.staged));
}

pub inline fn finish(sieve: *const Sieve) void {
    sieve.work.output.pushAll(sieve.hits[sieve.sent_count..]);
}
