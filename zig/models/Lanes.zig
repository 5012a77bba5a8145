//! Merges many short pieces side by side. Each merge waits for two look-ups in a large table; taking turns among the
//! pieces lets those waits overlap, and leaves no branch that depends on one piece.

const Lanes = @This();
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const no_id = @import("../base/limits.zig").no_id;
const Merges = @import("Merges.zig");
const PairTable = @import("PairTable.zig");

pub const count_max = 32;
const position_bits = 5;
const width = 1 << position_bits;
pub const symbol_count_max = width - 2;
/// How many symbols may be written at `nextSymbols`. They run on into lanes that are not in use yet.
pub const symbol_room = 4 * width - 1;
const no_key = PairTable.absent << position_bits;

const Lane = extern struct {
    /// The symbols, between two `no_id`.
    symbols: [width]u32,
    /// The rank of the pair that starts at each position, above the position. The least key is the next merge.
    keys: [width]u32,
};

const Query = struct { place: PairTable.Place, key: *u32 };

lanes: [count_max + 1]Lane align(64),
/// For each lane, a bit for each position that still has a symbol.
remaining: [count_max]u32,
count: usize,
queries: [count_max * width]Query,
query_count: usize,

pub inline fn clear(lanes: *Lanes) void {
    lanes.count = 0;
    lanes.query_count = 0;
}

pub inline fn nextSymbols(lanes: *Lanes) [*]u32 {
    return @as([*]u32, @ptrCast(&lanes.lanes[lanes.count])) + 1;
}

/// Starts a lane with the symbols at `nextSymbols`, and returns its number.
pub inline fn add(lanes: *Lanes, merges: *const Merges, symbol_count: usize) usize {
    const lane = &lanes.lanes[lanes.count];
    lane.symbols[0] = no_id;
    lane.symbols[symbol_count + 1] = no_id;
    bytes.fillLines(@ptrCast(&lane.keys), @sizeOf(@TypeOf(lane.keys)), 0xFF);
    for (1..symbol_count) |at| {
        lanes.queries[lanes.query_count] = ask(merges.pairs, &lane.keys[at], lane.symbols[at], lane.symbols[at + 1]);
        lanes.query_count += 1;
    }
    lanes.remaining[lanes.count] = ~@as(u32, 0) >> @intCast(symbol_count_max - symbol_count);
    lanes.count += 1;
    return lanes.count - 1;
}

inline fn ask(pairs: PairTable, key: *u32, left: u32, right: u32) Query {
    const place = pairs.locate(left, right);
    if (bytes.can_prefetch) bytes.prefetch(&pairs.buckets[place.bucket]);
    return .{ .place = place, .key = key };
}

pub noinline fn run(lanes: *Lanes, merges: *const Merges) void {
    const pairs = merges.pairs;
    var active: [count_max]u32 = undefined;
    var active_count = lanes.count;
    for (active[0..active_count], 0..) |*index, number| index.* = @intCast(number);
    var query_count = lanes.query_count;
    while (active_count != 0) {
        for (lanes.queries[0..query_count]) |query| {
            const position: u32 = @intCast((@intFromPtr(query.key) - @intFromPtr(lanes.lanes[0..].ptr)) / 4 % width);
            query.key.* = pairs.get(query.place) << position_bits | position;
        }
        var next_keys: [count_max]u32 = undefined;
        var kept: usize = 0;
        for (0..active_count) |turn| {
            const key = bytes.least(width, &lanes.lanes[active[turn]].keys);
            active[kept] = active[turn];
            next_keys[kept] = key;
            kept += @intFromBool(key < no_key);
        }
        active_count = kept;
        query_count = 2 * kept;
        for (active[0..kept], next_keys[0..kept], 0..) |index, key, turn| {
            const lane = &lanes.lanes[index];
            const remaining = lanes.remaining[index];
            const at: u5 = @truncate(key);
            const result = merges.resultOf(key >> position_bits);
            const later = remaining & ~@as(u32, 1) << at;
            const rest = later & later - 1;
            const before = 31 - @clz(remaining & (@as(u32, 1) << at) - 1);
            lanes.remaining[index] = remaining ^ later ^ rest;
            lane.symbols[at] = result;
            lane.keys[@ctz(later)] = no_key;
            lanes.queries[2 * turn] = ask(pairs, &lane.keys[at], result, lane.symbols[@ctz(rest)]);
            lanes.queries[2 * turn + 1] = ask(pairs, &lane.keys[before], lane.symbols[before], result);
        }
    }
}

/// The stage has room for a lane's symbols.
pub inline fn emit(lanes: *const Lanes, index: usize, work: *Work) void {
    var remaining = lanes.remaining[index] - 1;
    var staged = work.staged;
    while (remaining != 0) : (remaining &= remaining - 1) {
        work.stage[staged] = lanes.lanes[index].symbols[@ctz(remaining)];
        staged += 1;
    }
    work.staged = staged - 1; // Without the closing `no_id`.
}
