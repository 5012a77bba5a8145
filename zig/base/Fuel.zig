//! A call's allowance of regex steps and rewritten bytes. It grows with the input, so no file can make a call slow.

const Fuel = @This();
const limits = @import("limits.zig");

left: i64 = limits.work_base,

/// Takes on `size` more bytes of input.
pub fn allow(fuel: *Fuel, size: u64) error{LimitInputSize}!void {
    if (size > limits.input_size_max) return error.LimitInputSize;
    fuel.left += @intCast(limits.work_per_byte * size);
}

pub inline fn spend(fuel: *Fuel, amount: usize) error{LimitWork}!void {
    fuel.left -= @intCast(amount);
    if (fuel.left < 0) return error.LimitWork;
}
