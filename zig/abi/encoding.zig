//! Encoding

const Text = @import("../base/Text.zig");
const Options = @import("../base/options.zig").Options;
const Code = @import("../base/status.zig").Code;
const Error = @import("../base/status.zig").Error;
const Encoder = @import("../tokenizer/Encoder.zig");
const call = @import("call.zig");
const slice = call.slice;

pub const needs = .{ .encode = null, .encode_prepared = .fast, .encode_pair = null, .encode_batch = .batch };

fn encodeTexts(encoder: *Encoder, first: []const u8, second: ?[]const u8, options: Options, ids: []u32) Error!void {
    var storage: [2]Text = undefined;
    const texts = try call.beginTexts(encoder, first, second, options, &storage);
    encoder.work.output.sendTo(ids);
    try encoder.encodeInTemplate(texts);
}

pub fn encode(
    encoder: *Encoder,
    text: ?[*]const u8,
    size: usize,
    flags: Options,
    ids: ?[*]u32,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    const outcome = encodeTexts(encoder, slice(u8, text, size), null, flags, slice(u32, ids, capacity));
    return call.finishIds(encoder, outcome, result);
}

pub const Prepared = extern struct { encoder: *Encoder, ids: ?[*]u32, capacity: usize, flags: Options };

/// dottok_encode, for hosts in which each argument of a call takes time. Returns the number of ids, or on failure the
/// status, negated.
pub fn encode_prepared(prepared: *const Prepared, text: ?[*]const u8, size: usize) callconv(.c) isize {
    var id_count: usize = undefined;
    const code = encode(prepared.encoder, text, size, prepared.flags, prepared.ids, prepared.capacity, &id_count);
    return if (code == 0) @intCast(id_count) else -code;
}

/// For DOTTOK_INVALID_UTF8, offsets in `pair` count on from `size`.
pub fn encode_pair(
    encoder: *Encoder,
    text: ?[*]const u8,
    size: usize,
    pair: ?[*]const u8,
    pair_size: usize,
    flags: Options,
    ids: ?[*]u32,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    const second = slice(u8, pair, pair_size);
    const outcome = encodeTexts(encoder, slice(u8, text, size), second, flags, slice(u32, ids, capacity));
    return call.finishIds(encoder, outcome, result);
}

/// Encodes `count` texts laid end to end: text i ends at byte text_ends[i], and its ids at id_ends[i].
pub fn encode_batch(
    encoder: *Encoder,
    texts: ?[*]const u8,
    text_ends: ?[*]const u32,
    count: usize,
    flags: Options,
    id_ends: ?[*]u32,
    ids: ?[*]u32,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    const batch = call.beginBatch(encoder, texts, text_ends, count, flags) catch |err|
        return call.failure(encoder, err, result);
    encoder.work.output.sendTo(slice(u32, ids, capacity));
    return call.finishIds(encoder, batch.encode(encoder, slice(u32, id_ends, count).ptr), result);
}
