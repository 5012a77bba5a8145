//! Maps a pair of ids to a 21-bit number. Most look-ups find nothing, so a bucket is compared without a branch, and
//! a search goes on only where some pair with like hash bits has spilled over.

const PairTable = @This();
const Arena = @import("../../base/Arena.zig");
const limits = @import("../../base/limits.zig");
const status = @import("../../base/status.zig");

pub const absent = limits.no_id;

/// From the top: the left id, the right id, the value, and a bit that is clear once something has spilled.
pub const Bucket = [4]u64;
const unspilled: u64 = 1;
const empty_slot = ~@as(u64, 0);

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

pub const Place = struct { key: u64, bucket: *Bucket, spill_slot: u8 };

pub inline fn locate(table: PairTable, left: u32, right: u32) Place {
    const pair = @as(u64, left) << limits.id_bits | right;
    const hash = (pair *% 0x9E3779B97F4A7C15) >> 32;
    const bucket = &table.buckets[@intCast(hash * table.buckets.len >> 32)];
    return .{ .key = pair << limits.id_bits + 1, .bucket = bucket, .spill_slot = @intCast(hash & 3) };
}

pub inline fn valueIn(bucket: *const Bucket, key: u64) u32 {
    // Only the slot with this key is left below `absent`.
    const least = @min(@min(bucket[0] ^ key, bucket[1] ^ key), @min(bucket[2] ^ key, bucket[3] ^ key));
    return @min(least >> 1, absent);
}

pub inline fn after(table: PairTable, bucket: *Bucket) *Bucket {
    return if (bucket == &table.buckets[table.buckets.len - 1])
        &table.buckets[0]
    else
        &@as([*]Bucket, @ptrCast(bucket))[1];
}

/// Whether a search has to go on after this bucket.
pub inline fn hasSpilled(bucket: *const Bucket, spill_slot: u8) u1 {
    return @truncate(~bucket[spill_slot] & unspilled);
}

pub inline fn get(table: *const PairTable, place: Place) u32 {
    return table.getFrom(place.bucket, place.key, place.spill_slot);
}

pub noinline fn getFrom(table: *const PairTable, first: *Bucket, key: u64, spill_slot: u8) u32 {
    var bucket = first;
    for (0..limits.probe_count_max) |_| {
        const value = valueIn(bucket, key);
        if (value != absent or hasSpilled(bucket, spill_slot) == 0) return value;
        bucket = table.after(bucket);
    }
    return absent;
}

pub inline fn put(table: PairTable, place: Place, value: u32) status.Error!void {
    var bucket = place.bucket;
    for (0..limits.probe_count_max) |_| {
        try status.must(valueIn(bucket, place.key) == absent);
        if (bucket[3] == empty_slot) {
            var used: usize = 0;
            inline for (bucket[0..3]) |slot| used += @intFromBool(slot != empty_slot);
            bucket[used] = place.key | value << 1 | unspilled;
            return;
        }
        bucket[place.spill_slot] &= ~unspilled;
        bucket = table.after(bucket);
    }
    return error.LimitVocabulary;
}

test "every pair is found, spilled or not, and no other" {
    const testing = @import("std").testing;
    const count = 3000;
    var memory: [count * 24]u8 = undefined;
    var arena: Arena = .init(&memory, memory.len);
    const table: PairTable = .init(&arena, count);
    for (0..count) |value| try table.put(table.locate(@intCast(value % 97), @intCast(value / 97)), @intCast(value));
    for (0..2 * count) |value| {
        const found = table.get(table.locate(@intCast(value % 97), @intCast(value / 97)));
        try testing.expectEqual(if (value < count) value else absent, found);
    }
    try testing.expectError(error.Malformed, table.put(table.locate(0, 0), 1));
}
