//! The numbers that a shape holds, and whether the start of a number can become one of them.
//!
//! Readers of JSON compare doubles, so this does too. A number that must be checked has digits below 2⁵³ and a scale of
//! at most 10²⁰, so that one division gives exactly the double that a reader gets.

const builtin = @import("builtin");
const Shape = @import("Shape.zig");

const digits_end = 0x1p53;
const scale_max = 1e20;
/// Past all that the output can write: 20 digits, and an exponent of two.
pub const far = 1e120;
/// A search that needs more nodes finds nothing. Plain bounds need under half as many.
const node_count_max = 1000;

/// Doubles in their order, with neighbours 1 apart. So a shape's `min` and `max` serve for numbers as for counts.
pub fn rank(value: f64) i64 {
    const magnitude: i64 = @bitCast(@abs(value));
    return if (value < 0) -magnitude else magnitude;
}

pub fn ranked(its_rank: i64) f64 {
    const magnitude: f64 = @bitCast(@abs(its_rank));
    return if (its_rank < 0) -magnitude else magnitude;
}

pub noinline fn holds(shape: *const Shape, value: f64) bool {
    for (shape.steps) |step| {
        var scale: f64 = 1;
        while (nearest(step * scale) / scale != step and scale < scale_max) scale *= 10;
        const digits = nearest(value / step) * nearest(step * scale);
        if ((@abs(digits) >= digits_end and step != 1) or (digits / scale == value) != (step > 0)) return false;
    }
    return overlaps(shape, value, value);
}

/// Some CPUs have no instruction for it, and a static library must need no libm.
pub inline fn floor(value: f64) f64 {
    if (comptime builtin.cpu.arch.isWasm() or builtin.cpu.arch.isAARCH64()) return @floor(value);
    const whole_from = 1 << 52;
    if (!(@abs(value) < whole_from)) return value;
    const shift: f64 = if (value < 0) -whole_from else whole_from;
    const rounded = (value + shift) - shift;
    return if (rounded > value) rounded - 1 else rounded;
}

test floor {
    for ([_]f64{ 0, 0.5, 1, 1.5, 2.5, 0.999999, 4503599627370495.5, 1e300 }) |value| {
        try @import("std").testing.expectEqual(.{ @floor(value), @floor(-value) }, .{ floor(value), floor(-value) });
    }
}

fn nearest(value: f64) f64 {
    return if (@abs(value) < digits_end / 2) floor(value + 0.5) else value;
}

noinline fn overlaps(shape: *const Shape, one: f64, other: f64) bool {
    const a, const b = .{ rank(one), rank(other) };
    return @max(a, b) >= shape.min and @min(a, b) <= shape.max;
}

/// Whether a number can be written from `digits / scale` up to, but not at, `(digits + width) / scale`. `width` is a power
/// of ten, and `scale` has the sign. It finds one digit by digit, so what it promises can be kept.
pub noinline fn reaches(shape: *const Shape, digits: f64, width: f64, scale: f64) bool {
    var node_count: u32 = 0;
    return search(shape, &node_count, digits, width, scale);
}

fn search(shape: *const Shape, node_count: *u32, digits: f64, width: f64, scale: f64) bool {
    node_count.* += 1;
    if (digits >= digits_end or @abs(scale) > scale_max or node_count.* > node_count_max) return false;
    const near, const beyond = .{ digits / scale, (digits + width) / scale };
    if (!overlaps(shape, near, beyond)) return false;
    if (holds(shape, near)) return true;
    for (shape.steps) |step| {
        const slack = 1 - 1e-15;
        if (step > 0 and -floor(-@abs(near) / step * slack) * step >= @abs(beyond) * slack) return false;
    }
    if (width == 1) return shape.has_point and search(shape, node_count, digits * 10, 10, scale * 10);
    var part = digits;
    for (0..10) |_| {
        if (search(shape, node_count, part, width / 10, scale)) return true;
        part += width / 10;
    }
    return false;
}

/// Whether the shape holds a number that has a minus, or one that has none.
pub noinline fn hasSign(shape: *const Shape, sign: f64) bool {
    return (sign > 0 or shape.min < 0) and reaches(shape, 0, 1e16, sign);
}
