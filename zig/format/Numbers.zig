//! Reads a section's numbers from their byte planes, in order.

const Numbers = @This();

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
    const at = numbers.data + numbers.index;
    const stride: usize = numbers.count;
    numbers.index += 1;
    var value: u32 = at[0];
    if (numbers.width > 1) value |= @as(u32, at[stride]) << 8;
    if (numbers.width > 2) value |= @as(u32, at[2 * stride]) << 16;
    if (numbers.width > 3) value |= @as(u32, at[3 * stride]) << 24;
    if (numbers.flags & signed != 0) value = value >> 1 ^ 0 -% (value & 1);
    if (numbers.flags & summed != 0) value +%= numbers.sum;
    numbers.sum = value;
    return value;
}

pub fn fill(numbers: *Numbers, into: []u32) void {
    for (into) |*number| number.* = numbers.next();
}

test "planes, zigzag and running sum" {
    var numbers: Numbers = .{ .data = "\x58\x01\x04\x02\x00\x00", .count = 3, .width = 2, .flags = signed | summed };
    var read: [4]u32 = undefined;
    numbers.fill(&read);
    try @import("std").testing.expectEqual([_]u32{ 300, 299, 301, 0 }, read);
}
