//! Sifts a batch of pieces through the cache, with no branch on a hit, so that its reads of memory overlap. The caller
//! then outputs each miss's ids after `reach`, which puts them in their place among those of the hits, and caches them.
//!
//! A hit has the ids that a miss would get: an entry is compared with all of the piece, and only work that depends on
//! nothing but a piece's bytes and its role is ever cached.

const Sieve = @This();
const std = @import("std");
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const padding = @import("../base/padding.zig");
const Cache = @import("Cache.zig");
const Range = Text.Range;
const assert = std.debug.assert;

/// The one that this build has.
pub const Built = if (features.fast) Sieve else @import("PlainSieve.zig");

pub const batch_size_min = 1024;
const batch_size_max = if (bytes.lavish) 1792 else batch_size_min;
/// So many pieces are sifted at a time. Their keys and entries then stay in the nearest cache.
const group_size = 256;
/// A batch may have so many more pieces than `batchSize` says.
pub const batch_slack = 64;
pub const piece_count_max = batch_size_max + batch_slack;
/// So many words may be written past `idCapacity`.
const id_slack = 32;
/// The room for each miss's ids, on average. Those that find none are encoded alone.
const miss_id_places = @min(12, Cache.id_places);

comptime {
    const id_count_max = piece_count_max * Cache.id_places + id_slack;
    assert(id_count_max <= std.math.maxInt(@FieldType(Miss, "hit_count")));
}

/// BPE waits for memory some twenty times in a batch of any size. So its batches are as large as the scratch allows.
pub inline fn batchSize(scratch: *const Arena) usize {
    const fixed_size, const size_per_piece = .{ 112 << 10, 152 };
    return @min(@max((scratch.free() -| fixed_size) / size_per_piece, batch_size_min), batch_size_max);
}

pub const Miss = packed struct(u32) {
    /// How many of the hits' ids come before it.
    hit_count: u16,
    index: u16,
};

cache: *Cache,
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
    cache: *Cache,
    work: *Work,
    text: *const padding.Piece,
    pieces: []const Range,
    role: Cache.Role,
) Arena.Error!void {
    assert(pieces.len <= piece_count_max);
    cache.growIfDue();
    // One block, for the entries, the misses and the hits.
    const size = @sizeOf(*Cache.Entry) + @sizeOf(Miss) + Cache.id_places * @sizeOf(u32);
    const block = try work.scratch.alloc(u8, pieces.len * size + id_slack * @sizeOf(u32));
    const entries: [*]*Cache.Entry = @ptrCast(@alignCast(block));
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
    var keys: [group_size]Cache.Key = undefined;
    var first: usize = 0;
    while (first < pieces.len) : (first += group_size) {
        const group = keys[0..@min(group_size, pieces.len - first)];
        sieve.locate(first, group);
        if (cache.isNarrow()) sieve.sift(first, group, true) else sieve.sift(first, group, false);
    }
    // What is taken next then lies close behind, so that few pages of the scratch are ever touched.
    if (bytes.lavish) work.scratch.keepUpTo(sieve.idPlaces() + sieve.idCapacity() + id_slack);
}

noinline fn locate(sieve: *const Sieve, first: usize, keys: []Cache.Key) void {
    const cache, const text, const role = .{ sieve.cache.*, sieve.text, sieve.role };
    const entries = sieve.entries[first..][0..keys.len];
    for (sieve.pieces.ptr + first, entries, keys) |piece, *place, *kept| {
        const key = Cache.keyOf(text, piece, role);
        const entry = cache.entryOf(key);
        inline for (kept, key) |*to, block| to.* = block;
        place.* = entry;
        // All the way to the first cache, because most entries are in the second already.
        if (bytes.can_prefetch) @prefetch(entry, .{});
    }
    if (!bytes.can_prefetch) for (entries) |entry| bytes.prefetch(entry);
}

/// Every piece is written both as a hit and as a miss, and kept as one of them only by counting it.
noinline fn sift(sieve: *Sieve, first: usize, keys: []const Cache.Key, comptime narrow: bool) void {
    const misses, const hits = .{ sieve.misses.ptr, sieve.idPlaces() };
    var miss_count = sieve.misses.len;
    var next: u32 = @bitCast(Miss{ .hit_count = @intCast(sieve.hits.len), .index = @intCast(first) });
    for (keys, sieve.entries + first) |key, entry| {
        const missed = bytes.unbranched(!entry.holds(key));
        entry.copyIds(narrow, hits + (next & 0xFFFF));
        misses[miss_count] = @bitCast(next);
        miss_count += missed;
        next += (entry.count & missed -% 1) + (1 << 16);
    }
    sieve.misses.len = miss_count;
    sieve.hits.len = next & 0xFFFF;
}

/// Where the hits' ids start. The places behind them, up to `idCapacity`, are free for those of the misses.
pub inline fn idPlaces(sieve: *const Sieve) [*]u32 {
    return @ptrCast(@constCast(sieve.hits.ptr));
}

pub inline fn idCapacity(sieve: *const Sieve) usize {
    if (!bytes.lavish) return sieve.pieces.len * Cache.id_places;
    return sieve.hits.len + sieve.misses.len * miss_id_places;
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

/// What has been output since `reach`, unless it may not be cached or the stage has been flushed meanwhile.
pub inline fn latestIds(sieve: *const Sieve) ?padding.Words {
    const output = &sieve.work.output;
    return if (sieve.role != .uncached and output.flushed == sieve.flushed) output.stagedFrom(sieve.staged) else null;
}

pub inline fn remember(sieve: *const Sieve, miss: Miss) void {
    if (sieve.latestIds()) |ids| sieve.store(miss, ids);
}

pub fn store(sieve: *const Sieve, miss: Miss, ids: padding.Words) void {
    const piece = sieve.pieceOf(miss);
    if (piece.end - piece.start > Cache.piece_size_max) return;
    sieve.cache.remember(sieve.entries[miss.index], Cache.keyOf(sieve.text, piece, sieve.role), ids);
}

pub inline fn finish(sieve: *const Sieve) void {
    sieve.work.output.pushAll(sieve.hits[sieve.sent_count..]);
}
