//! Prompts

const Code = @import("../base/status.zig").Code;
const Error = @import("../base/status.zig").Error;
const Options = @import("../base/options.zig").Options;
const placeholders = @import("../prompt/media.zig");
const prompt_parts = @import("../prompt/parts.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const call = @import("call.zig");
const Token = @import("offsets.zig").Token;
const slice = call.slice;

pub const needs = .{ .encode_parts = .parts, .encode_parts_offsets = .parts, .expand_media = .media };

pub const PartKind = prompt_parts.Kind;
pub const Part = prompt_parts.Part;

/// Encodes the parts' texts, laid end to end, as one text with no template. No control token comes from a span that
/// touches untrusted text, and none that trusted text has by itself is lost. For DOTTOK_UNKNOWN_ID, `result` is the
/// part's index.
pub fn encode_parts(
    encoder: *Encoder,
    texts: ?[*]const u8,
    parts: ?[*]Part,
    count: usize,
    ids: ?[*]u32,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    const all = slice(Part, parts, count);
    const bytes = beginParts(encoder, texts, all, .{}) catch |err| return call.failure(encoder, err, result);
    encoder.work.output.sendTo(slice(u32, ids, capacity));
    return call.finishIds(encoder, prompt_parts.encode(encoder, bytes, all), result);
}

fn beginParts(encoder: *Encoder, texts: ?[*]const u8, parts: []const Part, flags: Options) Error![]const u8 {
    const bytes = slice(u8, texts, try prompt_parts.textSize(parts));
    try encoder.begin(bytes, .{ .unit_chars = flags.unit_chars, .unit_utf16 = flags.unit_utf16 });
    return if (encoder.options == flags) bytes else error.BadArgument;
}

/// The same ids, each with all that it covers of the joined texts, untrimmed. `flags` may only name a unit.
pub fn encode_parts_offsets(
    encoder: *Encoder,
    texts: ?[*]const u8,
    parts: ?[*]Part,
    count: usize,
    flags: Options,
    tokens: ?[*]Token,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    const all = slice(Part, parts, count);
    const bytes = beginParts(encoder, texts, all, flags) catch |err| return call.failure(encoder, err, result);
    encoder.work.output.sendTo(slice(u32, @ptrCast(tokens), prompt_parts.words_per_place *| capacity));
    prompt_parts.encodeWithOffsets(encoder, bytes, all) catch |err| return call.failure(encoder, err, result);
    return call.sized(encoder.work.output.count() / prompt_parts.words_per_place, capacity, result);
}

pub const Media = placeholders.Media;

/// Repeats each image or video placeholder by the next of `repeats`, where 0 acts as 1. Placeholders beyond
/// `item_count` stay single.
pub fn expand_media(
    encoder: *Encoder,
    ids: ?[*]const u32,
    count: usize,
    repeats: ?[*]const u32,
    item_count: usize,
    media: *Media,
    output: ?[*]u32,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    encoder.begin("", .{}) catch unreachable;
    const counts = slice(u32, repeats, item_count);
    const outcome = placeholders.expand(encoder, slice(u32, ids, count), counts, media, slice(u32, output, capacity));
    return call.finishIds(encoder, outcome, result);
}
