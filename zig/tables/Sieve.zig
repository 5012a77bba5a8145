//! Sifts a batch of pieces through the cache, without a branch, so that its reads of memory overlap. The caller then
//! encodes each miss between `reach` and `remember`, which puts its ids in their place among those of the hits.

const Sieve = @This();
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const Cache = @import("Cache.zig");

pub const batch_size = 512;

pub const Miss = struct {
    piece: Text.Range,
    /// How many of the hits' ids come before it.
    hit_count: u32,
    slot: u32,
};

cache: Cache,
work: *Work,
text: *const Text,
role: Cache.Role,
misses: []const Miss,
hits: []const u32,
sent_count: usize = 0,
/// The output's state at `reach`.
flushed: usize = 0,
staged: usize = 0,

/// The pieces may be read ahead of. The caller gives back the scratch that this takes.
pub noinline fn init(sieve: *Sieve, cache: Cache, work: *Work, text: *const Text, pieces: []const Text.Range, role: Cache.Role) Arena.Error!void {
    const misses = try work.scratch.alloc(Miss, pieces.len);
    const hits = try work.scratch.alloc(u32, pieces.len * Cache.id_places);
    const base = text.bytes.ptr;
    for (pieces, misses) |piece, *miss| {
        miss.slot = cache.slotOf(Cache.keyOf(base, piece, role));
        if (bytes.can_prefetch) bytes.prefetch(&cache.entries[miss.slot]);
    }
    // Offsets are not cached.
    const usable = @intFromBool(text.tracked() == null);
    var miss_count: usize = 0;
    var hit_count: u32 = 0;
    for (pieces, 0..) |piece, index| {
        const slot = misses[index].slot;
        const entry = &cache.entries[slot];
        const hit: u32 = @intFromBool(entry.holds(Cache.keyOf(base, piece, role))) & usable;
        cache.copyIds(entry, hits.ptr + hit_count);
        misses[miss_count] = .{ .piece = piece, .hit_count = hit_count, .slot = slot };
        miss_count += hit ^ 1;
        hit_count += entry.count & 0 -% hit;
    }
    sieve.* = .{ .cache = cache, .work = work, .text = text, .role = role, .misses = misses[0..miss_count], .hits = hits[0..hit_count] };
}

/// Outputs the hits before `miss`.
pub inline fn reach(sieve: *Sieve, miss: *const Miss) void {
    sieve.work.pushAll(sieve.hits[sieve.sent_count..miss.hit_count]);
    sieve.sent_count = miss.hit_count;
    sieve.flushed = sieve.work.flushed;
    sieve.staged = sieve.work.staged;
}

/// Caches what has been output since `reach`, unless the stage has been flushed meanwhile.
pub fn remember(sieve: *const Sieve, miss: *const Miss) void {
    const work = sieve.work;
    if (sieve.text.tracked() != null or work.flushed != sieve.flushed or work.staged < sieve.staged) return;
    if (miss.piece.end - miss.piece.start > Cache.piece_size_max) return;
    sieve.cache.remember(miss.slot, Cache.keyOf(sieve.text.bytes.ptr, miss.piece, sieve.role), work.stage[sieve.staged..work.staged]);
}

pub inline fn finish(sieve: *const Sieve) void {
    sieve.work.pushAll(sieve.hits[sieve.sent_count..]);
}
