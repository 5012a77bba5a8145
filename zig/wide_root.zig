//! The root of the object that is compiled for AVX2. See tokenizer/wide_kernel.zig.

const std = @import("std");
const status = @import("base/status.zig");
const transcoding = @import("base/transcoding.zig");
const utf8 = @import("base/utf8.zig");
const Encoder = @import("tokenizer/Encoder.zig");
const wide_kernel = @import("tokenizer/wide_kernel.zig");

pub const panic = std.debug.no_panic;

fn encode(encoder: *anyopaque, stage: u8, text: *const anyopaque) callconv(.c) status.Code {
    Encoder.encodeHere(@ptrCast(@alignCast(encoder)), @fromBackingInt(stage), @ptrCast(@alignCast(text))) catch |err|
        return status.code(err);
    return 0;
}

fn validSize(text: [*]const u8, size: usize) callconv(.c) usize {
    return utf8.validSize(text[0..size]);
}

fn toUtf8(scratch: *anyopaque, text: *anyopaque, form: u8) callconv(.c) status.Code {
    const slice: *[]const u8 = @ptrCast(@alignCast(text));
    slice.* = transcoding.toUtf8(@ptrCast(@alignCast(scratch)), slice.*, @fromBackingInt(@intCast(form))) catch |err|
        return status.code(err);
    return 0;
}

comptime {
    @export(@as(*const wide_kernel.ToUtf8, &toUtf8), .{ .name = wide_kernel.to_utf8_symbol, .visibility = .hidden });
    @export(@as(*const wide_kernel.Encode, &encode), .{ .name = wide_kernel.encode_symbol, .visibility = .hidden });
    @export(
        @as(*const wide_kernel.ValidSize, &validSize),
        .{ .name = wide_kernel.valid_size_symbol, .visibility = .hidden },
    );
}
