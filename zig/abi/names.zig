//! Looking inside

const Text = @import("../base/Text.zig");
const Code = @import("../base/status.zig").Code;
const names = @import("../decode/names.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const call = @import("call.zig");
const slice = call.slice;

pub const needs = .{ .token_to_id = .names, .id_to_token = .names, .normalize = .names };

/// The id of a token, named as in the source file; or DOTTOK_NOT_FOUND.
pub fn token_to_id(encoder: *Encoder, name: ?[*]const u8, size: usize, result: *usize) callconv(.c) Code {
    encoder.begin("", .{}) catch unreachable;
    const id = names.idOf(encoder, slice(u8, name, size)) catch |err| return call.failure(encoder, err, result);
    return call.finishNumber(encoder, id orelse error.NotFound, result);
}

/// The name of an id; or DOTTOK_NOT_FOUND.
pub fn id_to_token(encoder: *Encoder, id: u32, name: ?[*]u8, capacity: usize, result: *usize) callconv(.c) Code {
    encoder.begin("", .{}) catch unreachable;
    const found = names.nameOf(encoder, id) catch |err| return call.failure(encoder, err, result);
    return call.finishText(encoder, found orelse error.NotFound, name, capacity, result);
}

/// The text after the normalizer alone, in the file's alphabet.
pub fn normalize(
    encoder: *Encoder,
    text: ?[*]const u8,
    size: usize,
    output: ?[*]u8,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    var storage: [2]Text = undefined;
    _ = call.beginTexts(encoder, slice(u8, text, size), null, .{}, &storage) catch |err|
        return call.failure(encoder, err, result);
    encoder.normalize(&storage[0]) catch |err| return call.failure(encoder, err, result);
    return call.finishText(encoder, storage[0].bytes, output, capacity, result);
}
