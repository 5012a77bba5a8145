//! The root of the object that is compiled for AVX2. See tokenizer/wide_kernel.zig.

const std = @import("std");
const Arena = @import("base/Arena.zig");
const status = @import("base/status.zig");
const transcoding = @import("base/transcoding.zig");
const utf8 = @import("base/utf8.zig");
const Encoder = @import("tokenizer/Encoder.zig");
const wide_kernel = @import("tokenizer/wide_kernel.zig");

pub const panic = std.debug.no_panic;

pub fn encode(encoder: *Encoder, stage: u8, text: *const anyopaque) callconv(.c) status.Code {
    encoder.encodeHere(@fromBackingInt(stage), @ptrCast(@alignCast(text))) catch |err| return status.code(err);
    return 0;
}

pub fn validSize(text: [*]const u8, size: usize) callconv(.c) usize {
    return utf8.validSize(text[0..size]);
}

pub fn toUtf8(scratch: *Arena, text: *[]const u8, form: u8) callconv(.c) status.Code {
    text.* = transcoding.toUtf8(scratch, text.*, @fromBackingInt(@intCast(form))) catch |err| return status.code(err);
    return 0;
}

comptime {
    wide_kernel.Calls(Encoder).exportAll(@This());
}
