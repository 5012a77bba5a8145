//! Decoding

const assert = @import("std").debug.assert;
const Options = @import("../base/options.zig").Options;
const Code = @import("../base/status.zig").Code;
const Decoding = @import("../decode/Decoding.zig");
const names = @import("../decode/names.zig");
const stopping = @import("../decode/stops.zig");
const streams = @import("../decode/streams.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const call = @import("call.zig");
const Prepared = @import("encoding.zig").Prepared;
const slice = call.slice;

pub const needs = .{
    .decode = .decode,
    .decode_stream = .stream,
    .decode_until = .stream,
    .decode_prepared = .stream,
    .token_bytes = .stream,
    .token_ids = .stream,
};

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
/// The index in a stream's `state` of the word that is not 0 once the stream has stopped.
pub const stream_stopped = 319;

/// Zero it to start a stream. It holds no pointer, so it may be copied or moved.
pub const Stream = extern struct { state: [stream_words]u32 };

comptime {
    assert(@sizeOf(Stream) == @sizeOf(streams.State) and streams.stopped_at == 4 * stream_stopped);
}

/// Takes more ids and gives the whole characters that later ids cannot change; with DOTTOK_FLUSH, all the rest, and
/// further ids start a new text. To continue a prompt, pass its ids first and drop that text. A failed call leaves the
/// stream as it was.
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
    const arguments = .{ encoder, stream, ids, count, flags, null, null, 0, null, 0, text, capacity, result };
    return @call(.never_inline, decode_until, arguments);
}

/// dottok_decode_stream up to the first stop string or stop id, whose own text it never gives. The strings are laid
/// end to end, and none is empty. Pass the same stops each time, but none with a prompt. A stream that has stopped
/// stays so, and gives no more text.
pub fn decode_until(
    encoder: *Encoder,
    stream: *Stream,
    ids: ?[*]const u32,
    count: usize,
    flags: Options,
    stops: ?[*]const u8,
    stop_ends: ?[*]const u32,
    stop_count: usize,
    stop_ids: ?[*]const u32,
    stop_id_count: usize,
    text: ?[*]u8,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    encoder.begin("", flags) catch |err| return call.failure(encoder, err, result);
    const kept: *streams.State = @ptrCast(stream);
    var state: streams.State = undefined;
    state.copyFrom(kept, encoder);
    const ends = slice(u32, stop_ends, stop_count);
    const size = if (ends.len == 0) 0 else ends[ends.len - 1];
    const strings: stopping.Strings = .{ .bytes = slice(u8, stops, size), .ends = ends };
    const outcome = state.advance(encoder, slice(u32, ids, count), strings, slice(u32, stop_ids, stop_id_count));
    const code = call.finishText(encoder, outcome, text, capacity, result);
    if (code == 0) kept.copyFrom(&state, encoder);
    return code;
}

/// A dottok_stream with its flags and stops. The stop ids follow it, then the ends of the stop strings, then their
/// bytes.
pub const PreparedStream = extern struct {
    state: [stream_words]u32,
    flags: Options,
    stop_id_count: u32,
    stop_count: u32,
};

/// dottok_decode_until for one id, for hosts in which each argument of a call takes time. The text goes in the place of
/// the prepared call's ids, and its flags are not used. Returns the text's size, or on failure the status, negated.
pub fn decode_prepared(prepared: *const Prepared, stream: *PreparedStream, id: u32) callconv(.c) isize {
    const stop_ids: [*]const u32 = @ptrCast(@as([*]const PreparedStream, @ptrCast(stream)) + 1);
    const stop_ends = stop_ids + stream.stop_id_count;
    var size: usize = undefined;
    const code = @call(.never_inline, decode_until, .{
        prepared.encoder,
        @as(*Stream, @ptrCast(&stream.state)),
        &[_]u32{id},
        1,
        stream.flags,
        @as([*]const u8, @ptrCast(stop_ends + stream.stop_count)),
        stop_ends,
        stream.stop_count,
        stop_ids,
        stream.stop_id_count,
        @as(?[*]u8, @ptrCast(prepared.ids)),
        @sizeOf(u32) * prepared.capacity,
        &size,
    });
    return if (code == 0) @intCast(size) else -code;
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
    const size = names.layOutBytes(encoder, first_id, slice(u32, ends, count), slice(u8, bytes, capacity)) catch |err|
        return call.failure(encoder, err, result);
    return call.sized(size, capacity, result);
}

pub const Ids = enum(u32) {
    added = 0,
    /// skipped on request
    special = 1,
    /// never made from untrusted text
    control = 2,
    /// those that end a generation
    stop = 3,
    normalized = 4,
    single_word = 8,
    lstrip = 16,
    rstrip = 32,
    _,
};

/// The ids of one kind, in ascending order. Each kind but the stop ids is of added tokens.
pub fn token_ids(encoder: *Encoder, kind: Ids, ids: ?[*]u32, capacity: usize, result: *usize) callconv(.c) Code {
    const output = &encoder.work.output;
    output.sendTo(slice(u32, ids, capacity));
    switch (kind) {
        .stop => names.listStopIds(encoder.tokenizer, output),
        // The other values are the flags of an added token.
        else => names.listAdded(encoder.tokenizer, @backingInt(kind), output),
    }
    return call.finishIds(encoder, {}, result);
}
