//! Reads a section's numbers from their byte planes, in order.

const Numbers = @This();
const std = @import("std");
const features = @import("../features.zig");
const bytes = @import("../base/bytes.zig");

pub const signed = 2;
pub const summed = 4;

data: [*]const u8 = "",
count: u32 = 0,
width: u32 = 1,
flags: u32 = 0,
index: u32 = 0,
sum: u32 = 0,

pub inline fn left(numbers: *const Numbers) u32 {
    return numbers.count - numbers.index;
}

/// The next number, or 0 past the end.
pub fn next(numbers: *Numbers) u32 {
    if (numbers.left() == 0) return 0;
    numbers.sum = numbers.after(numbers.sum, numbers.at(numbers.index));
    numbers.index += 1;
    return numbers.sum;
}

/// The number that `stored` stands for.
inline fn after(numbers: Numbers, previous: u32, stored: u32) u32 {
    const sign: u1 = @intFromBool(numbers.flags & signed != 0);
    const sum_mask = 0 -% @as(u32, @intFromBool(numbers.flags & summed != 0));
    return (previous & sum_mask) +% (stored >> sign ^ 0 -% (stored & sign));
}

/// Any one number as it is stored, which is what it stands for if the section is neither signed nor summed.
pub fn at(numbers: *const Numbers, index: u32) u32 {
    var number: u32 = 0;
    var plane = numbers.width;
    while (plane != 0) {
        plane -= 1;
        number = number << 8 | numbers.data[plane * numbers.count + index];
    }
    return number;
}

/// The next numbers, and zeros past the end.
pub noinline fn fill(numbers: *Numbers, into: []u32) void {
    if (features.fast) return numbers.fillAtOnce(into);
    for (into) |*number| number.* = numbers.next();
}

inline fn fillAtOnce(numbers: *Numbers, into: []u32) void {
    // A plane that the section lacks is read as the first, and masked out.
    var planes: [4][*]const u8 = undefined;
    inline for (&planes, 0..) |*plane, byte| {
        plane.* = numbers.data + numbers.index + if (byte < numbers.width) byte * numbers.count else 0;
    }
    const mask = ~@as(u32, 0) >> @intCast(32 - 8 * numbers.width);
    const section = numbers.*;
    const count = @min(into.len, numbers.left());
    var sum = numbers.sum;
    var done: usize = 0;
    if (bytes.simd and numbers.flags & (signed | summed) == 0) {
        while (done + 16 <= count) : (done += 16) {
            var stored: [4]@Vector(16, u8) = undefined;
            inline for (&stored, planes) |*block, plane| block.* = bytes.load(@Vector(16, u8), plane + done);
            const low: @Vector(16, u16) = @bitCast(std.simd.interlace(stored[0..2].*));
            const high: @Vector(16, u16) = @bitCast(std.simd.interlace(stored[2..4].*));
            const joined: @Vector(16, u32) = @bitCast(std.simd.interlace([_]@Vector(16, u16){ low, high }));
            into[done..][0..16].* = joined & @as(@Vector(16, u32), @splat(mask));
        }
    }
    for (into[done..count], done..) |*number, index| {
        var stored: u32 = 0;
        inline for (planes, 0..) |plane, byte| stored |= @as(u32, plane[index]) << 8 * byte;
        sum = section.after(sum, stored & mask);
        number.* = sum;
    }
    for (into[count..]) |*number| number.* = 0;
    numbers.sum = sum;
    numbers.index += count;
}

test "planes, zigzag and running sum" {
    var numbers: Numbers = .{ .data = "\x58\x01\x04\x02\x00\x00", .count = 3, .width = 2, .flags = signed | summed };
    var read: [4]u32 = undefined;
    numbers.fill(&read);
    try std.testing.expectEqual([_]u32{ 300, 299, 301, 0 }, read);
}
