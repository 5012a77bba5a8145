//! A number of any size in decimal, for going between text and a double exactly, and in little code.
//!
//! Doubling a decimal is exact, and so is halving it, which is multiplying by five and moving the point. So a number is
//! scaled until its whole part has a double's 53 bits, and the digits after the point say how to round.

const Decimal = @This();

/// No half-way point between two doubles has more digits, so of the rest it only matters whether they are all zeros.
const significant_max = 768;
/// Scaling adds at most 1,075 times log 5 digits.
const capacity = 1600;
const fraction_bits = 52;
const exponent_min = -1074;
const infinity: u64 = 0x7FF << fraction_bits;

/// The lowest first, and the highest is not 0. The number is these, as a whole number, times 10^`exponent`.
digits: [capacity]u8,
count: usize,
exponent: i32,

/// `text` is digits, with at most one point, before `exponent` applies.
pub fn read(decimal: *Decimal, text: []const u8, exponent: i32) void {
    var highest_first: [significant_max + 1]u8 = undefined;
    var count: usize = 0;
    var is_fraction = false;
    decimal.exponent = exponent;
    for (text) |char| {
        if (char == '.') {
            is_fraction = true;
            continue;
        }
        decimal.exponent -= @intFromBool(is_fraction);
        if (count == highest_first.len) {
            highest_first[significant_max] |= char - '0';
            highest_first[significant_max] = @min(highest_first[significant_max], 9);
            decimal.exponent += 1;
        } else if (count != 0 or char != '0') {
            highest_first[count] = char - '0';
            count += 1;
        }
    }
    for (0..count) |index| decimal.digits[index] = highest_first[count - 1 - index];
    decimal.count = count;
}

fn setWhole(decimal: *Decimal, whole: u64, exponent: i32) void {
    decimal.count = 0;
    decimal.exponent = exponent;
    decimal.multiplyAdd(0, whole);
}

noinline fn multiplyAdd(decimal: *Decimal, factor: u32, addend: u64) void {
    var carry = addend;
    var index: usize = 0;
    while (index < decimal.count or carry != 0) : (index += 1) {
        if (index < decimal.count) carry += @as(u64, decimal.digits[index]) * factor;
        decimal.digits[index] = @intCast(carry % 10);
        carry /= 10;
    }
    decimal.count = index;
}

/// Multiplies by 2^`power`.
noinline fn scale(decimal: *Decimal, power: i32) void {
    var factor: u32 = 1;
    for (0..@abs(power)) |_| {
        if (factor >> 29 != 0) {
            decimal.multiplyAdd(factor, 0);
            factor = 1;
        }
        factor *= if (power < 0) 5 else 2;
    }
    decimal.multiplyAdd(factor, 0);
    decimal.exponent += @min(power, 0);
}

/// How many digits stand before the point. It is negative if zeros follow the point.
fn wholeCount(decimal: *const Decimal) i32 {
    return @as(i32, @intCast(decimal.count)) + decimal.exponent;
}

const Cut = struct { whole: u64, rounds_up: bool };

/// The first `count` digits as a number, and whether the nearest is the next one. A tie goes to the even one.
noinline fn cut(decimal: *const Decimal, count: i32) Cut {
    var result: Cut = .{ .whole = 0, .rounds_up = false };
    var left = decimal.count;
    if (count < 0) return result;
    for (0..@intCast(count)) |_| {
        result.whole *= 10;
        if (left == 0) continue;
        left -= 1;
        result.whole += decimal.digits[left];
    }
    if (left == 0) return result;
    var past_tie: u8 = @intCast(result.whole & 1);
    for (decimal.digits[0 .. left - 1]) |digit| past_tie |= digit;
    result.rounds_up = decimal.digits[left - 1] + @intFromBool(past_tie != 0) > 5;
    return result;
}

/// The bits of the nearest double. It changes the number.
pub noinline fn toBits(decimal: *Decimal) u64 {
    const magnitude = decimal.wholeCount();
    if (decimal.count == 0 or magnitude < -323) return 0;
    if (magnitude > 309) return infinity;
    // This leaves the whole part a few bits short, as 1701 / 512 is about log2 10.
    var power = @max((magnitude * 1701 >> 9) - fraction_bits + 1, exponent_min);
    decimal.scale(-power);
    while (true) : (power -= 1) {
        const found = decimal.cut(decimal.wholeCount());
        if (found.whole >> fraction_bits != 0 or power == exponent_min) {
            // The leading bit of `whole`, and a carry from rounding, add to the exponent's field as they should.
            const field = @as(u64, @intCast(power - exponent_min)) << fraction_bits;
            return @min(field + found.whole + @intFromBool(found.rounds_up), infinity);
        }
        decimal.scale(1);
    }
}

/// Becomes the number with the fewest digits that gives a finite double back, and of those the nearest.
pub fn setShortest(decimal: *Decimal, bits: u64) void {
    const field: u32 = @intCast(bits >> fraction_bits);
    const lowest_field = @max(field, 1) - 1;
    var exact: Decimal = undefined;
    exact.setWhole(bits - (@as(u64, lowest_field) << fraction_bits), 0);
    exact.scale(@as(i32, @intCast(lowest_field)) + exponent_min);
    // Fewer than 15 digits come back from a normal double as they were, followed by zeros.
    var count: i32 = if (field == 0) 1 else 15;
    while (true) : (count += 1) {
        const found = exact.cut(count);
        // Below a power of two the doubles lie closer, so there only the farther neighbour may give it back.
        for ([_]bool{ found.rounds_up, !found.rounds_up }) |rounds_up| {
            const whole = found.whole + @intFromBool(rounds_up);
            decimal.setWhole(whole, exact.wholeCount() - count);
            if (decimal.toBits() == bits) return decimal.setWhole(whole, exact.wholeCount() - count);
        }
    }
}

pub const spelling_size_max = 24;

/// As Python's `repr` lays out a float of at most 17 digits.
pub fn spell(decimal: *const Decimal, buffer: *[spelling_size_max]u8) []const u8 {
    var zero_count: usize = 0;
    while (zero_count < decimal.count and decimal.digits[zero_count] == 0) zero_count += 1;
    const count: i32 = @intCast(decimal.count - zero_count);
    const exponent = if (count == 0) 0 else decimal.wholeCount() - 1;
    const is_plain = exponent >= -4 and exponent < 16;
    const point = if (is_plain) exponent + 1 else 1;
    var size: usize = 0;
    var place: i32 = @min(0, point - 1);
    while (place < count or (is_plain and place <= point)) : (place += 1) {
        buffer[size] = '.';
        size += @intFromBool(place == point);
        const is_digit = place >= 0 and place < count;
        buffer[size] = '0' + if (is_digit) decimal.digits[decimal.count - 1 - @as(usize, @intCast(place))] else 0;
        size += 1;
    }
    if (is_plain) return buffer[0..size];
    const distance = @abs(exponent);
    buffer[size..][0..3].* = .{ 'e', if (exponent < 0) '-' else '+', @intCast('0' + distance / 100) };
    size += @as(usize, 2) + @intFromBool(distance >= 100);
    buffer[size..][0..2].* = .{ @intCast('0' + distance / 10 % 10), @intCast('0' + distance % 10) };
    return buffer[0 .. size + 2];
}

test "doubles go to their shortest digits and back, as the standard library has them" {
    const std = @import("std");
    var prng: std.Random.DefaultPrng = .init(19);
    var decimal: Decimal = undefined;
    var text: [900]u8 = undefined;
    for (0..1500) |round| {
        const any = prng.random().uintLessThan(u64, infinity);
        const bits = switch (round % 4) {
            0 => any,
            1 => any >> fraction_bits << fraction_bits,
            2 => any >> @intCast(12 + round % 52),
            else => @as(u64, @bitCast(@as(f64, @floatFromInt(any % 100_000)) / 1000)),
        };
        const expected = try std.fmt.bufPrint(&text, "{e}", .{@as(f64, @bitCast(bits))});
        const digits, const exponent = std.mem.cutScalar(u8, expected, 'e').?;
        var shortest: Decimal = undefined;
        shortest.setShortest(bits);
        decimal.read(digits, try std.fmt.parseInt(i32, exponent, 10));
        var spellings: [2][spelling_size_max]u8 = undefined;
        try std.testing.expectEqualStrings(decimal.spell(&spellings[0]), shortest.spell(&spellings[1]));
        try std.testing.expectEqual(bits, decimal.toBits());
    }
}

test "long digits round as the standard library rounds them" {
    const std = @import("std");
    const tie = "9007199254740993";
    const zeros: [900]u8 = @splat('0');
    var decimal: Decimal = undefined;
    for ([_][]const u8{ tie, "9007199254740995", tie ++ "." ++ zeros, tie ++ "." ++ zeros ++ "1", "0." ++ zeros }) |text| {
        decimal.read(text, 0);
        try std.testing.expectEqual(@as(u64, @bitCast(try std.fmt.parseFloat(f64, text))), decimal.toBits());
    }
}
