//! Reads the ids that a run list names.

const Runs = @This();
const Numbers = @import("Numbers.zig");
const must = @import("../base/status.zig").must;

numbers: Numbers,
id: u32 = 0,
left: u32 = 0,

pub noinline fn fill(runs: *Runs, ids: []u32, id_count: usize) error{Malformed}!void {
    var done: usize = 0;
    while (done < ids.len) {
        runs.advance();
        const count = @min(runs.left, ids.len - done);
        try must(count != 0 and runs.id < id_count and count <= id_count - runs.id);
        for (ids[done..][0..count], runs.id..) |*id, number| id.* = @intCast(number);
        runs.id += count;
        runs.left -= count;
        done += count;
    }
}

fn advance(runs: *Runs) void {
    while (runs.left == 0 and runs.numbers.left() >= 2) {
        runs.id +%= runs.numbers.next();
        runs.left = runs.numbers.next();
    }
}

/// Checks that no id is left.
pub fn finish(runs: *Runs) error{Malformed}!void {
    runs.advance();
    try must(runs.left == 0 and runs.numbers.left() == 0);
}
