//! The root of the object that is compiled for AVX2. See tokenizer/wide_kernel.zig.

const std = @import("std");
const status = @import("base/status.zig");
const Encoder = @import("tokenizer/Encoder.zig");
const wide_kernel = @import("tokenizer/wide_kernel.zig");

pub const panic = std.debug.no_panic;

fn encode(encoder: *anyopaque, text: *const anyopaque) callconv(.c) status.Code {
    Encoder.encodeHere(@ptrCast(@alignCast(encoder)), @ptrCast(@alignCast(text))) catch |err| return status.code(err);
    return 0;
}

comptime {
    @export(@as(*const wide_kernel.Function, &encode), .{ .name = wide_kernel.symbol, .visibility = .hidden });
}
