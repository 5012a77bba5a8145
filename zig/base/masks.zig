//! Masks with a bit for each of 64 bytes, made a block at a time.

const builtin = @import("builtin");
const bytes = @import("bytes.zig");

/// NEON has no instruction that gathers a bit from each lane. Pairwise sums do it in 9 steps for 64 lanes at once,
/// where four masks of 16 take 23.
const by_sums = builtin.cpu.arch.isAARCH64();

pub const lanes = if (by_sums) 64 else bytes.lanes;
pub const Block = @Vector(lanes, u8);
pub const Flags = @Vector(lanes, bool);

pub inline fn splat(byte: u8) Block {
    return @splat(byte);
}

pub inline fn between(block: Block, comptime low: u8, comptime high: u8) Flags {
    // Every instruction set compares signed bytes in one step.
    const Signed = @Vector(lanes, i8);
    return @as(Signed, @bitCast(block +% splat(0x80 -% low))) < @as(Signed, @splat(-128 + 1 + @as(i8, high - low)));
}

/// Adds the bits of the block that starts at `offset`.
pub inline fn add(mask: *u64, flags: Flags, offset: usize) void {
    mask.* |= if (by_sums) summed(flags) else @as(u64, bytes.bits(flags)) << @intCast(offset);
}

inline fn summed(flags: @Vector(64, bool)) u64 {
    const weights: @Vector(64, u8) = @bitCast(@as(@Vector(8, u64), @splat(0x8040201008040201)));
    const parts: [4]@Vector(16, u8) = @bitCast(@select(u8, flags, weights, @as(@Vector(64, u8), @splat(0))));
    const quarters = pairSums(pairSums(parts[0], parts[1]), pairSums(parts[2], parts[3]));
    return @as(@Vector(2, u64), @bitCast(pairSums(quarters, quarters)))[0];
}

/// The sums of neighbouring lanes, first those of `a`. The compiler would make three instructions of it.
inline fn pairSums(a: @Vector(16, u8), b: @Vector(16, u8)) @Vector(16, u8) {
    return asm ("addp %[sums].16b, %[a].16b, %[b].16b"
        : [sums] "=w" (-> @Vector(16, u8)),
        : [a] "w" (a),
          [b] "w" (b),
    );
}
