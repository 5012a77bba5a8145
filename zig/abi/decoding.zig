//! Decoding

const assert = @import("std").debug.assert;
const limits = @import("../base/limits.zig");
const Options = @import("../base/options.zig").Options;
const Code = @import("../base/status.zig").Code;
const Decoding = @import("../decode/Decoding.zig");
const names = @import("../decode/names.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const call = @import("call.zig");
const slice = call.slice;

pub const needs = .{ .decode = .decode, .decode_stream = .stream, .token_bytes = .stream };

pub fn decode(
    encoder: *Encoder,
    ids: ?[*]const u32,
    count: usize,
    flags: Options,
    text: ?[*]u8,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    encoder.begin("", flags) catch |err| return call.failure(encoder, err, result);
    var state: Decoding.State = undefined;
    @memset(@as(*[@sizeOf(Decoding.State)]u8, @ptrCast(&state)), 0);
    const outcome = Decoding.decode(encoder, &state, slice(u32, ids, count), true);
    return call.finishText(encoder, outcome, text, capacity, result);
}

pub const stream_words = 320;

/// Zero it to start a stream. It holds no pointer, so it may be copied or moved.
pub const Stream = extern struct { state: [stream_words]u32 };

comptime {
    assert(@sizeOf(Decoding.State) <= @sizeOf(Stream));
}

/// Takes more ids and gives the whole characters that later ids cannot change; with DOTTOK_FLUSH, all the rest. To
/// continue a prompt, pass its ids first and drop that text. A failed call leaves the stream as it was.
pub fn decode_stream(
    encoder: *Encoder,
    stream: *Stream,
    ids: ?[*]const u32,
    count: usize,
    flags: Options,
    text: ?[*]u8,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    encoder.begin("", flags) catch |err| return call.failure(encoder, err, result);
    if (!encoder.tokenizer.decoder.can_stream) return call.failure(encoder, error.CannotStream, result);
    const kept: *Decoding.State = @ptrCast(stream);
    var state = kept.*;
    const outcome = Decoding.decode(encoder, &state, slice(u32, ids, count), flags.flush);
    const code = call.finishText(encoder, outcome, text, capacity, result);
    if (code == 0) kept.* = state;
    return code;
}

/// The bytes that each of `count` ids from `first_id` adds in the middle of a text, laid end to end; those of id
/// first_id + i end at ends[i]. A gap in the vocabulary has none, but asked for alone it is DOTTOK_UNKNOWN_ID.
pub fn token_bytes(
    encoder: *Encoder,
    first_id: u32,
    count: usize,
    ends: ?[*]u32,
    bytes: ?[*]u8,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    var size: usize = 0;
    for (slice(u32, ends, count), 0..) |*end, index| {
        encoder.begin("", .{}) catch unreachable;
        const id = first_id +| @as(u32, @truncate(index));
        const known = encoder.tokenizer.knows(id);
        encoder.work.detail = index;
        if (id >= encoder.tokenizer.idCount() or (!known and count == 1)) {
            return call.failure(encoder, error.UnknownId, result);
        }
        const token = if (!known) "" else names.bytesOf(encoder, id) catch |err|
            return call.failure(encoder, err, result);
        if (size + token.len <= capacity) @memcpy(slice(u8, bytes, capacity)[size..][0..token.len], token);
        size += token.len;
        if (size > limits.input_size_max) return call.failure(encoder, error.LimitWork, result);
        end.* = @intCast(size);
    }
    return call.sized(size, capacity, result);
}
