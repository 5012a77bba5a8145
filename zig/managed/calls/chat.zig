//! From a conversation to a prompt. A buffer, if there is one, is a .tok whose templates stand in for the tokenizer's.

const prompts = @import("../../chat/prompt.zig");
const rendering = @import("../../chat/render.zig");
const Options = @import("../../base/options.zig").Options;
const Call = @import("../Call.zig");
const failures = @import("../failures.zig");
const files = @import("../files.zig");
const records = @import("../records.zig");
const table = @import("../table.zig");
const texts = @import("../texts.zig");
const values = @import("../values.zig");
const Prompt = prompts.Prompt;

/// `tree` is a request of dottok_chat_render. The prompt lasts as long as the reply.
pub fn render(call: *Call, tree: []const u8, window: ?*prompts.Window, prompt: *Prompt) Call.Error!void {
    const file = try files.of(call);
    const memory = try call.alloc(u8, @max(call.scratch_needed, (128 << 10) + 3 *| tree.len));
    const code = rendering.render(file, tree, window, prompt, memory, &call.result);
    if (code == 0 or prompt.size == 0) return if (code != 0) call.finish(code);
    failures.begin(call.failure, code);
    failures.append(call.failure, textOf(prompt));
    return error.Failed;
}

pub inline fn textOf(prompt: *const Prompt) []const u8 {
    return (prompt.text orelse return "")[0..prompt.size];
}

/// Asks for `.encode_parts` or `.encode_parts_offsets`.
pub fn encodePrompt(call: *Call, name: u32, prompt: *const Prompt, flags: Options, reply: *records.Reply) Call.Error!void {
    return call.ask(&.{
        .call = name,
        .flags = flags,
        .text = prompt.text,
        .text_size = prompt.size,
        .words = @ptrCast(prompt.parts),
        .word_count = prompt.part_count * @sizeOf(prompts.Part) / 4,
    }, reply);
}

/// A value: the request of dottok_chat_render. Data: ids.
pub fn chat(call: *Call) Call.Error!void {
    var prompt: Prompt = undefined;
    try render(call, try values.bytes(call), null, &prompt);
    try encodePrompt(call, table.number(.encode_parts), &prompt, .{}, call.reply);
    call.reply.word_count = 0;
}

/// The same, with "tokenize": false. It needs no tokenizer if it has a buffer. Data: text.
pub fn chat_text(call: *Call) Call.Error!void {
    var prompt: Prompt = undefined;
    try render(call, try values.bytes(call), null, &prompt);
    return texts.give(call, textOf(&prompt));
}

const Marked = struct { prompt: Prompt, tokens: []const prompts.Token, mask: []const u8 };

fn markAssistant(call: *Call, marked: *Marked) Call.Error!void {
    const prompt = &marked.prompt;
    try render(call, try values.bytes(call), null, prompt);
    var reply: records.Reply = undefined;
    try encodePrompt(call, table.number(.encode_parts_offsets), prompt, .{}, &reply);
    const mask = try call.alloc(u8, reply.count);
    marked.tokens, marked.mask = .{ reply.items(prompts.Token), mask };
    const spans = if (prompt.assistant_spans) |first| first[0..prompt.assistant_span_count] else &.{};
    prompts.maskAssistant(spans, marked.tokens, mask);
}

/// The same, with "return_assistant_tokens_mask": true. Data: ids. Words given: 1 for each of the assistant's.
pub fn chat_mask(call: *Call) Call.Error!void {
    var marked: Marked = undefined;
    try markAssistant(call, &marked);
    const ids = try call.alloc(u32, marked.mask.len);
    for (ids, try call.giveWords(ids.len), marked.tokens, marked.mask) |*id, *word, token, is_assistant| {
        id.*, word.* = .{ token.id, is_assistant };
    }
    call.give(u32, ids);
}

/// The same, with or without the mask. Data: text. Words given, for each token: its id, its start and its end, 1 if it
/// is the assistant's, and 1 if all its text is trusted.
pub fn chat_inspect(call: *Call) Call.Error!void {
    var marked: Marked = undefined;
    try markAssistant(call, &marked);
    var placed: records.Reply = undefined;
    const unit: Options = .{ .unit_chars = call.flags.unit_chars, .unit_utf16 = call.flags.unit_utf16 };
    try encodePrompt(call, table.number(.encode_parts_offsets), &marked.prompt, unit, &placed);
    const rows: [*][5]u32 = @ptrCast((try call.giveWords(5 * placed.count)).ptr);
    var part = marked.prompt.parts;
    var part_end: u32 = 0;
    var untrusted_end: u32 = 0;
    for (rows, marked.tokens, placed.items(prompts.Token), marked.mask) |*row, token, place, is_assistant| {
        while (part_end < token.end) : (part.? += 1) {
            part_end += part.?[0].size;
            if (part.?[0].kind != .trusted) untrusted_end = part_end;
        }
        row.* = .{ token.id, place.start, place.end, is_assistant, @intFromBool(untrusted_end <= token.start) };
    }
    return texts.give(call, textOf(&marked.prompt));
}
