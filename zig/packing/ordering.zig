//! Puts like functions next to each other, where a compressor finds their repeats and codes them in fewer bits.

const std = @import("std");
const Function = @import("Function.zig");

const run_size = 5;
/// How many of the latest functions the next one is compared with.
const neighbour_count = 10;
/// Added to a function's number of runs, so that tiny ones don't win every comparison.
const handicap = 100;

/// Each next function is the one that has the greatest share of its runs of bytes in those just before it.
pub fn bySimilarity(arena: std.mem.Allocator, functions: []const Function) ![]const u32 {
    // Each distinct run gets a number.
    var numbers: std.StringHashMapUnmanaged(u32) = .empty;
    const runs = try arena.alloc([]const u32, functions.len);
    for (functions, runs) |*function, *own| {
        const body = try function.write(arena, null);
        var found: std.AutoArrayHashMapUnmanaged(u32, void) = .empty;
        for (0..body.len -| run_size) |at| {
            const entry = try numbers.getOrPutValue(arena, body[at..][0..run_size], numbers.count());
            try found.put(arena, entry.value_ptr.*, {});
        }
        own.* = found.keys();
    }
    // For each run, the first place in the order for which it is too far back.
    const stale_from = try arena.alloc(usize, numbers.count());
    @memset(stale_from, 0);
    const order = try arena.alloc(u32, functions.len);
    for (order, 0..) |*index, number| index.* = @intCast(number);
    for (0..order.len) |place| {
        var best = place;
        var best_share: usize = 0;
        for (order[place..], place..) |index, candidate| {
            var shared: usize = 0;
            for (runs[index]) |run| shared += @intFromBool(stale_from[run] > place);
            const share = (shared << 16) / (runs[index].len + handicap);
            if (share > best_share) best, best_share = .{ candidate, share };
        }
        std.mem.swap(u32, &order[place], &order[best]);
        for (runs[order[place]]) |run| stale_from[run] = place + neighbour_count + 1;
    }
    return order;
}
