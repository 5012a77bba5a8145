//! Chat templates

const status = @import("../base/status.zig");
const prompts = @import("../chat/prompt.zig");
const rendering = @import("../chat/render.zig");
const prompt_parts = @import("../prompt/parts.zig");
const Token = @import("offsets.zig").Token;
const slice = @import("call.zig").slice;
const Code = status.Code;

pub const needs = .{ .chat_render = .chat, .chat_mask = .chat };

/// All of it lies in the memory that dottok_chat_render was given.
pub const Prompt = extern struct {
    /// the prompt; after a failure, a message that says more than dottok_strerror, if `size` is not 0
    text: ?[*]const u8,
    size: usize,
    /// the trusted and the untrusted stretches of the text
    parts: ?[*]prompt_parts.Part,
    part_count: usize,
    /// if the request asks for the mask: a start and an end, in bytes, for each generation block
    assistant_spans: ?[*]const u32,
    assistant_span_count: usize,
};

/// Runs a chat template of a .tok on a request, which is a value tree as in docs/chat-format.md. It needs no tokenizer.
/// For DOTTOK_MEMORY_TOO_SMALL, `result` is the capacity to try next. `memory` needs no alignment.
pub fn chat_render(
    file: ?[*]const u8,
    file_size: usize,
    values: ?[*]const u8,
    values_size: usize,
    prompt: *Prompt,
    memory: ?*anyopaque,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    comptime if (@sizeOf(Prompt) != @sizeOf(prompts.Prompt) or @sizeOf(prompt_parts.Part) != @sizeOf(prompts.Part) or
        @sizeOf(Token) != @sizeOf(prompts.Token))
    {
        @compileError("the engine's records must be laid out as the ABI's");
    };
    const room = slice(u8, @ptrCast(memory), capacity);
    return rendering.render(slice(u8, file, file_size), slice(u8, values, values_size), null, @ptrCast(prompt), room, result);
}

/// For a host that encodes a prompt with dottok_encode_parts_offsets, in bytes: gives 1 for each token that is the
/// assistant's, and 0 for each other.
pub fn chat_mask(
    assistant_spans: ?[*]const u32,
    assistant_span_count: usize,
    tokens: ?[*]const Token,
    count: usize,
    mask: ?[*]u8,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    result.* = count;
    if (count > capacity) return comptime status.code(error.OutputTooSmall);
    const spans = slice(prompts.Span, @ptrCast(assistant_spans), assistant_span_count);
    prompts.maskAssistant(spans, slice(prompts.Token, @ptrCast(tokens), count), slice(u8, mask, count));
    return 0;
}
