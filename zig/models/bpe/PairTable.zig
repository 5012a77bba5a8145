//! Tells which merges a pair of ids may be. A slot has a merge's number and ten bits of its pair's hash, not the pair,
//! which halves the table; `Merges` checks the answer. Most look-ups find nothing, so a bucket is compared without
//! a branch, and a search goes on only where some pair with like hash bits has spilled over.

const PairTable = @This();
const features = @import("../../features.zig");
const Arena = @import("../../base/Arena.zig");
const bytes = @import("../../base/bytes.zig");
const limits = @import("../../base/limits.zig");

pub const absent = limits.no_id;

/// From the top: the hash bits, the number, and a bit that is clear once something has spilled.
pub const Bucket = [4]u32;
const unspilled: u32 = 1;
const empty_slot = ~@as(u32, 0);

buckets: []Bucket,

/// Fewer pairs spill where there is more room, which a small table can afford.
fn bucketCount(pair_count: usize) usize {
    return pair_count * 2 / 5 + 1 + if (pair_count < 1 << 16) pair_count / 5 else 0;
}

pub fn memorySize(pair_count: usize) usize {
    return bucketCount(pair_count) * @sizeOf(Bucket) + Arena.alignment;
}

pub fn init(arena: *Arena, pair_count: usize) PairTable {
    return .{ .buckets = arena.planned(Bucket, bucketCount(pair_count), 0xFF) };
}

pub inline fn pairOf(left: u32, right: u32) u64 {
    return @as(u64, left) << limits.id_bits | right;
}

pub const Place = struct {
    bucket: *Bucket,
    hash: u32,

    pub inline fn tag(place: Place) u32 {
        return place.hash >> 2 << limits.id_bits + 1;
    }

    inline fn slotOf(place: Place, number: u32) u32 {
        return place.tag() | number << 1 | unspilled;
    }

    /// The lowest number in the bucket that has the pair's hash bits, or `absent`.
    pub inline fn least(place: Place) u32 {
        var slots: Bucket = place.bucket.*;
        if (bytes.simd) {
            slots = @as(@Vector(4, u32), slots) ^ @as(@Vector(4, u32), @splat(place.tag()));
        } else for (&slots) |*slot| slot.* ^= place.tag();
        return @min(bytes.least(4, &slots) >> 1, absent);
    }

    /// Whether a search has to go on after this bucket.
    pub inline fn hasSpilled(place: Place) u1 {
        return @truncate(~place.bucket[place.hash % 4] & unspilled);
    }
};

pub inline fn locate(table: PairTable, pair: u64) Place {
    const hash = (pair *% 0x9E3779B97F4A7C15) >> 32;
    return .{ .bucket = &table.buckets[@intCast(hash * table.buckets.len >> 32)], .hash = @intCast(hash) };
}

pub inline fn after(table: PairTable, place: Place) Place {
    const next = @as([*]Bucket, @ptrCast(place.bucket)) + 1;
    const wraps = next == table.buckets.ptr + table.buckets.len;
    return .{ .bucket = &(if (wraps) table.buckets.ptr else next)[0], .hash = place.hash };
}

/// A number no higher than that of the pair's merge, so `absent` only if it has none. That holds because numbers are
/// put in order: whatever a full bucket has is lower than all that spilled from it.
pub noinline fn lowerBound(table: *const PairTable, first: Place) u32 {
    var place = first;
    for (0..limits.probe_count_max) |_| {
        const number = place.least();
        if (number != absent or place.hasSpilled() == 0) return number;
        place = table.after(place);
    }
    return absent;
}

/// Puts a number into its own bucket, if that has room and no pair like it. Returns whether it did.
pub inline fn putIfPlain(place: Place, number: u32) bool {
    if (!features.fast or !bytes.simd) return false;
    const Slots = @Vector(4, u32);
    const slots: Slots = place.bucket.*;
    const own: Slots = @splat(place.slotOf(number));
    const are_alike = (slots ^ own) >> @splat(limits.id_bits + 1) == @as(Slots, @splat(0));
    if (place.bucket[3] != empty_slot or @reduce(.Or, are_alike)) return false;
    place.bucket.* = bytes.shiftIn(own[0], slots);
    return true;
}

/// `number` is higher than all before it.
pub inline fn put(table: PairTable, first: Place, number: u32) error{LimitVocabulary}!void {
    var place = first;
    for (0..limits.probe_count_max) |_| {
        const bucket = place.bucket;
        if (bucket[3] == empty_slot) {
            const earlier = bucket[0..3].*;
            bucket.* = [_]u32{place.slotOf(number)} ++ earlier;
            return;
        }
        bucket[place.hash % 4] &= ~unspilled;
        place = table.after(place);
    }
    return error.LimitVocabulary;
}

test "no pair is denied or overrated, spilled or not, and few others are allowed" {
    const testing = @import("std").testing;
    const count = 30_000;
    var memory: [count * 12]u8 = undefined;
    var arena: Arena = .init(&memory, memory.len);
    const table: PairTable = .init(&arena, count);
    var prng: @import("std").Random.DefaultPrng = .init(1);
    var pairs: [2 * count]u64 = undefined;
    for (&pairs) |*pair| pair.* = prng.random().int(u42);
    for (pairs[0..count], 0..) |pair, number| {
        if (!putIfPlain(table.locate(pair), @intCast(number))) try table.put(table.locate(pair), @intCast(number));
    }
    var wrong_count: usize = 0;
    for (pairs, 0..) |pair, number| {
        const bound, const right = .{ table.lowerBound(table.locate(pair)), if (number < count) number else absent };
        try testing.expect(bound <= right);
        wrong_count += @intFromBool(bound != right);
    }
    try testing.expect(wrong_count > 0 and wrong_count < count / 100);
    try testing.expect(!putIfPlain(table.locate(pairs[0]), count));
}
