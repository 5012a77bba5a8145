//! Encoding a chat prompt

const status = @import("../base/status.zig");
const prompts = @import("../chat/prompt.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const Prompt = @import("chat_rendering.zig").Prompt;
const Token = @import("offsets.zig").Token;
const call = @import("call.zig");
const parts = @import("prompts.zig");
const Code = status.Code;
const slice = call.slice;

pub const needs = .{ .chat_encode = .chat };

/// The ids of a rendered prompt. `mask` is NULL, or has `capacity` bytes and gets 1 for each of the assistant's ids and
/// 0 for each other.
pub fn chat_encode(
    encoder: *Encoder,
    prompt: *const Prompt,
    ids: ?[*]u32,
    mask: ?[*]u8,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    const text, const list, const count = .{ prompt.text, prompt.parts, prompt.part_count };
    if (mask == null) return parts.encode_parts(encoder, text, list, count, ids, capacity, result);

    // The tokens take the start of the scratch, and the encoder works in the rest.
    const whole = encoder.work.scratch;
    defer encoder.work.scratch = whole;
    encoder.begin("", .{}) catch unreachable;
    const tokens = encoder.work.scratch.alloc(Token, capacity) catch |err| return call.failure(encoder, err, result);
    encoder.work.scratch.start = encoder.work.scratch.top;
    const code = parts.encode_parts_offsets(encoder, text, list, count, .{}, tokens.ptr, capacity, result);
    if (code == comptime status.code(error.MemoryTooSmall)) result.* +|= @sizeOf(Token) * capacity;
    if (code != 0) return code;
    const found = tokens[0..result.*];
    for (slice(u32, ids, found.len), found) |*id, token| id.* = token.id;
    const spans = slice(prompts.Span, @ptrCast(prompt.assistant_spans), prompt.assistant_span_count);
    prompts.maskAssistant(spans, @ptrCast(found), slice(u8, mask, found.len));
    return 0;
}
