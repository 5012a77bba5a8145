//! A set of numbers, exactly: each is held as a whole count of 10⁻¹⁸, and has at most 20 digits before the point.

const Range = @This();
const std = @import("std");

pub const places = 18;
pub const whole_digits_max = 20;
pub const one = 1_000_000_000_000_000_000;
/// Stands for any greater number too, and so for no bound.
pub const limit = 100 * one * one - 1;

min: i128 = -limit,
max: i128 = limit,
/// Every number is a multiple of `step`, and none of `avoided`, unless that is 0.
step: i128 = 1,
avoided: i128 = 0,
/// Whether a number may be written with a point.
has_point: bool = true,

pub const all: Range = .{};

pub const Reading = struct {
    /// Rounded down, and clamped to the limit.
    value: i128,
    is_exact: bool,
};

/// `text` is a number as Python spells it.
pub fn read(text: []const u8, reading: *Reading) void {
    const is_negative = text[0] == '-';
    const digits = text[@intFromBool(is_negative)..];
    var exponent: i32 = 0;
    var size: usize = 0;
    var whole_count: usize = digits.len;
    for (digits, 0..) |char, at| {
        if (char == '.' or char == 'e') whole_count = @min(whole_count, at);
        if (char == 'e') {
            for (digits[at + 1 ..]) |digit| exponent = @min(exponent * 10 + (digit -| '0'), 9999);
            if (digits[digits.len - 1] != 'e' and digits[at + 1] == '-') exponent = -exponent;
            break;
        }
        size += 1;
    }
    var left = @as(i32, @intCast(@min(whole_count, 9999))) + exponent + places;
    var value: i128 = 0;
    var is_exact = true;
    var at: usize = 0;
    while (at < size or left > 0) : (at += 1) {
        if (at < size and digits[at] == '.') continue;
        const digit = if (at < size) digits[at] -| '0' else 0;
        if (left <= 0 or value > limit / 10) {
            is_exact &= digit == 0 and left <= 0;
            if (left > 0) value = limit;
        } else value = timesTen(value) + digit;
        left -= 1;
    }
    if (is_negative) value = @max(-value - @intFromBool(!is_exact), -limit);
    reading.* = .{ .value = value, .is_exact = is_exact };
}

pub inline fn timesTen(value: i128) i128 {
    return (value << 3) + (value << 1);
}

/// Of numbers that are not negative, by long division: the compiler's own is ten times the code.
pub noinline fn remainder(value: i128, divisor: i128) i128 {
    var left = value;
    var multiple = divisor;
    while (multiple <= left >> 1) multiple <<= 1;
    while (left >= divisor) : (multiple >>= 1) {
        if (left >= multiple) left -= multiple;
    }
    return left;
}

pub fn commonDivisor(a: i128, b: i128) i128 {
    return if (b == 0) a else commonDivisor(b, remainder(a, b));
}

/// Keeps the multiples of `step`, which is positive.
pub fn keepMultiples(range: *Range, step: i128) void {
    // The least common multiple is `range.step` times `step / divisor`, which is built up bit by bit.
    const divisor = commonDivisor(range.step, step);
    var unit = divisor;
    var shifts: usize = 0;
    while (unit <= step >> 1) : (shifts += 1) unit <<= 1;
    var left = step;
    var product: i128 = 0;
    for (0..shifts + 1) |_| {
        product = if (product > limit / 2) limit else product << 1;
        if (left >= unit) {
            left -= unit;
            product = @min(product, limit - range.step) + range.step;
        }
        unit >>= 1;
    }
    range.step = product;
}

/// Whether a number of that sign has a magnitude from `least` to `most`.
pub noinline fn holds(range: *const Range, is_negative: bool, least: i128, most: i128) bool {
    var first = @max(least, if (is_negative) -range.max else range.min);
    const last = @min(most, if (is_negative) -range.min else range.max, limit - 1);
    if (first > last) return false;
    const excess = if (range.step == 1) 0 else remainder(first, range.step);
    if (excess != 0) first = @min(first - excess, limit - range.step) + range.step;
    if (range.avoided == 0 or remainder(first, range.avoided) != 0) return first <= last;
    // If two multiples in a row are avoided, all are.
    return last - first >= range.step and remainder(range.step, range.avoided) != 0;
}

pub fn isEmpty(range: *const Range) bool {
    return !range.holds(false, 0, limit) and !range.holds(true, 0, limit);
}

/// Whether every number of that sign from `least` up is held, however it goes on.
pub fn holdsAllFrom(range: *const Range, is_negative: bool, least: i128) bool {
    if (range.avoided != 0 or range.step != @as(i128, if (range.has_point) 1 else one)) return false;
    return if (is_negative) range.min == -limit and -range.max <= least else range.max == limit and range.min <= least;
}

/// Readers round a number to a double. So this keeps it far enough from an exclusive bound, which is one that uses the
/// last place, and from what is avoided, to stay on its side.
pub fn allowForRounding(range: *Range) void {
    if (range.avoided != 0) {
        range.keepMultiples(one / 1_000_000);
        range.min = @max(range.min, -1_000_000_000 * one);
        range.max = @min(range.max, 1_000_000_000 * one);
    }
    if (!range.has_point or range.min == range.max) return;
    range.min += margin(range.min);
    range.max -= margin(range.max);
}

noinline fn margin(bound: i128) i128 {
    const magnitude = if (bound < 0) -bound else bound;
    return if (magnitude == limit or remainder(magnitude, 10) == 0) 0 else magnitude >> 50;
}

test "numbers are read exactly, and rounded down" {
    var reading: Reading = undefined;
    const cases = .{
        .{ "12.5", 125 * one / 10, true },
        .{ "-1e-05", -one / 100_000, true },
        .{ "1.5e+16", 15_000_000_000_000_000 * one, true },
        .{ "1e-30", 0, false },
        .{ "-1e-30", -1, false },
        .{ "1e+308", limit, false },
    };
    inline for (cases) |case| {
        read(case[0], &reading);
        try std.testing.expectEqual(Reading{ .value = case[1], .is_exact = case[2] }, reading);
    }
}

test "steps combine to their least common multiple" {
    var range: Range = .{ .step = 4 * one / 10 };
    range.keepMultiples(6 * one / 10);
    try std.testing.expectEqual(12 * one / 10, range.step);
}
