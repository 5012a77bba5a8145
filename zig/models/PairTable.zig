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

pub fn init(arena: *Arena, pair_count: usize) PairTable {
    return .{ .buckets = arena.planned(Bucket, bucketCount(pair_count), 0xFF) };
}

pub const Place = struct { key: u64, bucket: u32, spill_slot: u32 };

pub inline fn locate(table: PairTable, left: u32, right: u32) Place {
    const pair = @as(u64, left) << limits.id_bits | right;
    const hash = (pair *% 0x9E3779B97F4A7C15) >> 32;
    return .{ .key = pair << limits.id_bits, .bucket = @intCast(hash * table.buckets.len >> 32), .spill_slot = @intCast(hash & 3) };
}

inline fn valueIn(bucket: *const Bucket, key: u64) u64 {
    // Shifting drops the spill bit. Only the slot with this key is left below `absent`.
    const first = @min((bucket[0] ^ key) << 1, (bucket[1] ^ key) << 1);
    const second = @min((bucket[2] ^ key) << 1, (bucket[3] ^ key) << 1);
    return @min(@min(first, second) >> 1, absent);
}

pub inline fn get(table: PairTable, place: Place) u32 {
    var index: usize = place.bucket;
    var probe_count: usize = 0;
    while (true) : (probe_count += 1) {
        const bucket = &table.buckets[index];
        const value: u32 = @intCast(valueIn(bucket, place.key));
        if (bucket[place.spill_slot] & unspilled != 0) {
            @branchHint(.likely);
            return value;
        }
        if (value != absent or probe_count == limits.probe_count_max) return value;
        index = if (index + 1 == table.buckets.len) 0 else index + 1;
    }
}

pub inline fn put(table: PairTable, place: Place, value: u32) status.Error!void {
    var index: usize = place.bucket;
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
