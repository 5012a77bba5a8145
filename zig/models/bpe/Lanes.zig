//! Merges many short pieces side by side. Each merge waits for two look-ups in a large table; taking turns among the
//! pieces lets those waits overlap, and leaves no branch that depends on one piece.
//!
//! A key is a rank above a position, so the least key of a lane is its leftmost pair of the lowest rank: the very merge
//! that BPE makes next. The pair table may give a rank that is too low, but never one too high. So it is enough to
//! check the least key, and to put it right if it is wrong.

const Lanes = @This();
const assert = @import("std").debug.assert;
const bytes = @import("../../base/bytes.zig");
const no_id = @import("../../base/limits.zig").no_id;
const AsciiPairs = @import("AsciiPairs.zig");
const Merges = @import("Merges.zig");
const PairTable = @import("PairTable.zig");

pub const count_max = if (bytes.lavish) 160 else 64;
const position_bits = 5;
const width = 1 << position_bits;
pub const symbol_count_max = width - 2;
/// How many symbols may be written at `nextSymbols`. They run on into lanes that are not in use yet.
pub const symbol_room = 4 * width - 1;
const query_count_max = 64 * width;
const no_key = PairTable.absent << position_bits;

const Lane = extern struct {
    /// The symbols, between two `no_id`.
    symbols: [width]u32,
    /// The rank of the pair that starts at each position, above the position. The least key is the next merge.
    keys: [width]u32,
};

/// A look-up in the pair table, and the place among all the lanes' words of the key that it gives.
const Query = struct {
    bucket: *PairTable.Bucket,
    hash: u32,
    word: u32,

    inline fn place(query: Query) PairTable.Place {
        return .{ .bucket = query.bucket, .hash = query.hash };
    }
};

lanes: [count_max + 1]Lane align(64),
/// For each lane, a bit for each position that still has a symbol.
remaining: [count_max]u32,
/// The first `count` are the lanes that may have a merge left.
active: [count_max]u32,
count: usize,
queries: [query_count_max]Query,
query_count: usize,

pub inline fn clear(lanes: *Lanes) void {
    lanes.count = 0;
    lanes.query_count = 0;
}

pub inline fn isFull(lanes: *const Lanes) bool {
    return lanes.count == count_max or (bytes.lavish and lanes.query_count + width > lanes.queries.len);
}

pub inline fn nextSymbols(lanes: *Lanes) [*]u32 {
    return @as([*]u32, @ptrCast(&lanes.lanes[lanes.count])) + 1;
}

/// Starts a lane with the symbols at `nextSymbols`.
pub inline fn add(lanes: *Lanes, pairs: PairTable, symbol_count: usize) void {
    const index = lanes.count;
    const lane = lanes.start(symbol_count);
    for (lanes.queries[lanes.query_count..][0 .. symbol_count - 1], 1..) |*query, at| {
        query.* = ask(pairs, index, at, lane.symbols[at], lane.symbols[at + 1]);
    }
    lanes.query_count += symbol_count - 1;
}

/// Starts a lane with a text that `pairs` covers. `ids` has the symbol of each byte.
pub inline fn addAscii(lanes: *Lanes, pairs: AsciiPairs, ids: *const [256]u32, text: []const u8) void {
    const lane = lanes.start(text.len);
    lane.symbols[1] = ids[text[0]];
    for (text.ptr, text[1..], 1..) |before, after, at| {
        lane.symbols[at + 1] = ids[after];
        lane.keys[at] = pairs.get(before, after) << position_bits | @as(u32, @intCast(at));
    }
}

inline fn start(lanes: *Lanes, symbol_count: usize) *Lane {
    assert(!lanes.isFull() and symbol_count >= 1 and symbol_count <= symbol_count_max);
    const index = lanes.count;
    const lane = &lanes.lanes[index];
    lane.symbols[0] = no_id;
    lane.symbols[symbol_count + 1] = no_id;
    bytes.fillLines(@ptrCast(&lane.keys), @sizeOf(@TypeOf(lane.keys)), 0xFF);
    lanes.remaining[index] = ~@as(u32, 0) >> @intCast(symbol_count_max - symbol_count);
    lanes.active[index] = @intCast(index);
    lanes.count += 1;
    return lane;
}

inline fn ask(pairs: PairTable, lane: usize, at: usize, left: u32, right: u32) Query {
    const place = pairs.locate(PairTable.pairOf(left, right));
    if (bytes.can_prefetch) bytes.prefetch(place.bucket);
    return .{ .bucket = place.bucket, .hash = place.hash, .word = @intCast((2 * lane + 1) * width + at) };
}

pub inline fn run(lanes: *Lanes, merges: *const Merges) void {
    while (lanes.count != 0) {
        lanes.answer(&merges.pairs);
        lanes.mergeOnce(merges);
    }
}

/// The few pairs that may have spilled from their buckets are listed, and searched for afterwards.
noinline fn answer(lanes: *Lanes, pairs: *const PairTable) void {
    const queries = lanes.queries[0..lanes.query_count];
    const words: [*]u32 = @ptrCast(&lanes.lanes);
    if (!bytes.can_prefetch) for (queries) |*query| bytes.prefetch(query.bucket);
    var spilled: [query_count_max]u16 = undefined;
    var count: usize = 0;
    for (queries, 0..) |*query, index| {
        const rank = query.place().least();
        words[query.word] = rank << position_bits | query.word % width;
        spilled[count] = @intCast(index);
        count += @intFromBool(rank == PairTable.absent) & query.place().hasSpilled();
    }
    if (bytes.can_prefetch) for (spilled[0..count]) |index| bytes.prefetch(pairs.after(queries[index].place()).bucket);
    for (spilled[0..count]) |index| {
        const query = &queries[index];
        const rank = pairs.lowerBound(pairs.after(query.place()));
        words[query.word] = rank << position_bits | query.word % width;
    }
}

/// Drops the lanes that are done, and makes one merge in each of the others.
noinline fn mergeOnce(lanes: *Lanes, merges: *const Merges) void {
    const pairs, const all = .{ merges.pairs, merges.all.? };
    var next_keys: [count_max]u32 = undefined;
    var kept: usize = 0;
    for (0..lanes.count) |turn| {
        const index = lanes.active[turn];
        const key = bytes.least(width, &lanes.lanes[index].keys);
        lanes.active[kept] = index;
        next_keys[kept] = key;
        kept += @intFromBool(key < no_key);
        if (bytes.can_prefetch) bytes.prefetch(all + @min(key >> position_bits, merges.list.lefts.count));
    }
    lanes.count = kept;
    if (!bytes.can_prefetch) for (next_keys[0..kept]) |key| bytes.prefetch(all + (key >> position_bits));
    var queries: [*]Query = &lanes.queries;
    for (lanes.active[0..kept], next_keys[0..kept]) |index, key| {
        const lane = &lanes.lanes[index];
        const remaining = lanes.remaining[index];
        const at: u5 = @truncate(key);
        const merge = all[key >> position_bits];
        const later = remaining & ~@as(u32, 1) << at;
        const pair = PairTable.pairOf(lane.symbols[at], lane.symbols[@ctz(later)]);
        if (merge.pair != pair) {
            @branchHint(.unlikely);
            lane.keys[at] = merges.find(pair) << position_bits | at;
            continue;
        }
        const rest = later & later - 1;
        const before = 31 - @clz(remaining & (@as(u32, 1) << at) - 1);
        lanes.remaining[index] = remaining ^ later ^ rest;
        lane.symbols[at] = merge.result;
        lane.keys[@ctz(later)] = no_key;
        queries[0] = ask(pairs, index, at, merge.result, lane.symbols[@ctz(rest)]);
        queries[1] = ask(pairs, index, before, lane.symbols[before], merge.result);
        queries += 2;
    }
    lanes.query_count = queries - &lanes.queries;
}

/// Writes up to `width` words, and returns how many of them are the lane's ids.
pub inline fn copyIds(lanes: *const Lanes, index: usize, ids: [*]u32) usize {
    var remaining = lanes.remaining[index] - 1;
    const count = @popCount(remaining) - 1; // Without the closing `no_id`.
    // Several at a time, used or not, because the loop's last turn is what costs.
    const stride = 4;
    var done: usize = 0;
    while (done < count) : (done += stride) {
        inline for (0..stride) |step| {
            ids[done + step] = lanes.lanes[index].symbols[@ctz(remaining) % width];
            remaining &= remaining -% 1;
        }
    }
    return count;
}
