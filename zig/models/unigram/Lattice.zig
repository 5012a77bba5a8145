//! The best path to each position of a Unigram piece, as steps are offered from left to right.

const Lattice = @This();
const Arena = @import("../../base/Arena.zig");

/// A step of a path. Its size saves a look-up, unless it is `size_max`.
pub const Step = packed struct(u32) {
    /// `no_id` for an unknown character.
    id: u21,
    size: u11,

    pub const size_max = (1 << 11) - 1;

    pub inline fn of(id: u32, size: usize) Step {
        return .{ .id = @intCast(id), .size = @min(size, size_max) };
    }
};

/// For each position, the last step of the best path that ends there.
steps: [*]Step,
/// That path's score, or a NaN, which any offer beats. A step is never longer than this ring.
sums: [*]u64,
ring_mask: usize,
/// Whether sums have 32 bits.
rounds: bool,
/// The first position from which no step has been offered, and the sum at the one before.
next_start: usize = 0,
sum: f64 = 0,

const unreached = ~@as(u64, 0);

pub inline fn init(scratch: *Arena, text_size: usize, token_size_max: usize, rounds: bool) Arena.Error!Lattice {
    var ring_size: usize = 8;
    while (ring_size <= @min(token_size_max, text_size)) ring_size *= 2;
    const steps = try scratch.filled(Step, text_size + 1, 0);
    const sums = try scratch.filled(u64, ring_size, 0xFF);
    sums[0] = 0;
    return .{ .steps = steps.ptr, .sums = sums.ptr, .ring_mask = ring_size - 1, .rounds = rounds };
}

/// Takes the sum at `next_start`. SentencePiece keeps its 32-bit sums small by moving them all back to zero.
pub inline fn advance(lattice: *Lattice) void {
    const place = &lattice.sums[lattice.next_start & lattice.ring_mask];
    lattice.sum = @bitCast(place.*);
    place.* = unreached;
    if (!lattice.rounds or !(@abs(lattice.sum) > 100_000)) return;
    subtract(lattice.sums[0 .. lattice.ring_mask + 1], lattice.sum);
    lattice.sum = 0;
}

noinline fn subtract(sums: []u64, amount: f64) void {
    for (sums) |*sum| sum.* = @bitCast(rounded(@as(f64, @bitCast(sum.*)) - amount));
}

inline fn rounded(sum: f64) f64 {
    return @as(f32, @floatCast(sum));
}

/// With masks, because a branch would often be guessed wrongly.
pub inline fn offer(lattice: *const Lattice, end: usize, step: Step, score: f64) void {
    const sum = if (lattice.rounds) rounded(lattice.sum + score) else lattice.sum + score;
    const best = &lattice.sums[end & lattice.ring_mask];
    const stays = 0 -% @as(u64, @intFromBool(sum <= @as(f64, @bitCast(best.*))));
    best.* = @as(u64, @bitCast(sum)) +% ((best.* -% @as(u64, @bitCast(sum))) & stays);
    const old: u32, const new: u32 = .{ @bitCast(lattice.steps[end]), @bitCast(step) };
    lattice.steps[end] = @bitCast(new +% ((old -% new) & @as(u32, @truncate(stays))));
}
