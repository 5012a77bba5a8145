//! Maps a pair of ids to a 21-bit number. Most look-ups find nothing, so a bucket is compared without a branch, and
//! a search goes on only where some pair with like hash bits has spilled over.

const PairTable = @This();
const Arena = @import("../base/Arena.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");

pub const absent = limits.no_id;

/// From the top: a bit that is clear once something has spilled, the left id, the right id and the value.
const Bucket = [4]u64;
const unspilled: u64 = 1 << 63;
const empty_slot = ~@as(u64, 0);

buckets: []Bucket,

fn bucketCount(pair_count: usize) usize {
    return pair_count * 2 / 5 + 1;
}

pub fn memorySize(pair_count: usize) usize {
    return bucketCount(pair_count) * @sizeOf(Bucket) + Arena.alignment;
}

pub fn init(arena: *Arena, pair_count: usize) Arena.Error!PairTable {
    return .{ .buckets = try arena.filled(Bucket, bucketCount(pair_count), 0xFF) };
}

const Place = struct { key: u64, bucket: usize, spill_slot: usize };

inline fn locate(table: *const PairTable, left: u32, right: u32) Place {
    const key = (@as(u64, left) << limits.id_bits | right) << limits.id_bits;
    const hash = (@as(u64, left) *% 0x9E3779B97F4A7C15 ^ @as(u64, right) *% 0xD6E8FEB86659FD93) >> 32;
    return .{ .key = key, .bucket = @intCast(hash * table.buckets.len >> 32), .spill_slot = @intCast(hash & 3) };
}

inline fn valueIn(bucket: *const Bucket, key: u64) u64 {
    // Shifting drops the spill bit. Only the slot with this key is left below `absent`.
    const first = @min((bucket[0] ^ key) << 1, (bucket[1] ^ key) << 1);
    const second = @min((bucket[2] ^ key) << 1, (bucket[3] ^ key) << 1);
    return @min(@min(first, second) >> 1, absent);
}

pub inline fn get(table: *const PairTable, left: u32, right: u32) u32 {
    const place = table.locate(left, right);
    const bucket = &table.buckets[place.bucket];
    const value: u32 = @intCast(valueIn(bucket, place.key));
    if (bucket[place.spill_slot] & unspilled != 0) return value;
    return table.getSpilled(place.key, place.bucket, place.spill_slot);
}

noinline fn getSpilled(table: *const PairTable, key: u64, first_bucket: usize, spill_slot: usize) u32 {
    var index = first_bucket;
    for (0..limits.probe_count_max) |_| {
        const value: u32 = @intCast(valueIn(&table.buckets[index], key));
        if (value != absent or table.buckets[index][spill_slot] & unspilled != 0) return value;
        index = if (index + 1 == table.buckets.len) 0 else index + 1;
    }
    return absent;
}

pub inline fn put(table: *PairTable, left: u32, right: u32, value: u32) status.Error!void {
    const place = table.locate(left, right);
    var index = place.bucket;
    for (0..limits.probe_count_max) |_| {
        const bucket = &table.buckets[index];
        try status.must(valueIn(bucket, place.key) == absent);
        if (bucket[3] == empty_slot) {
            var used: usize = 0;
            inline for (bucket[0..3]) |slot| used += @intFromBool(slot != empty_slot);
            bucket[used] = unspilled | place.key | value;
            return;
        }
        bucket[place.spill_slot] &= ~unspilled;
        index = if (index + 1 == table.buckets.len) 0 else index + 1;
    }
    return error.LimitVocabulary;
}
