//! Reads the ids that a run list names.

const Runs = @This();
const Numbers = @import("Numbers.zig");
const must = @import("../base/status.zig").must;

numbers: Numbers,
id: u32 = 0,
left: u32 = 0,

pub inline fn next(runs: *Runs, id_count: usize) error{Malformed}!u32 {
    if (runs.left == 0) runs.advance();
    try must(runs.left != 0 and runs.id < id_count);
    runs.left -= 1;
    runs.id += 1;
    return runs.id - 1;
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
