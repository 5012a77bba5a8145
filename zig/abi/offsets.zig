//! Offsets

const Text = @import("../base/Text.zig");
const Options = @import("../base/options.zig").Options;
const Code = @import("../base/status.zig").Code;
const offsets = @import("../prompt/offsets.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const call = @import("call.zig");
const slice = call.slice;

pub const needs = .{ .encode_offsets = .offsets };

pub const Token = extern struct { id: u32, start: u32, end: u32 };

/// Each id with its place in its own text; a template's tokens have 0, 0. A NULL `pair` means none.
pub fn encode_offsets(
    encoder: *Encoder,
    text: ?[*]const u8,
    size: usize,
    pair: ?[*]const u8,
    pair_size: usize,
    flags: Options,
    tokens: ?[*]Token,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    var storage: [2]Text = undefined;
    const second = if (pair) |bytes| bytes[0..pair_size] else null;
    const texts = call.beginTexts(encoder, slice(u8, text, size), second, flags, &storage) catch |err|
        return call.failure(encoder, err, result);
    const count = offsets.encodeInTemplate(encoder, texts, slice([3]u32, @ptrCast(tokens), capacity)) catch |err|
        return call.failure(encoder, err, result);
    return call.sized(count, capacity, result);
}
