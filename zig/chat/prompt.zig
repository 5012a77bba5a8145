//! What a render gives, laid out as in dottok.h.

pub const Part = extern struct { kind: enum(u32) { untrusted, trusted, run }, size: u32, id: u32 = 0, start: u32 = 0 };
pub const Span = extern struct { start: u32, end: u32 };
pub const Token = extern struct { id: u32, start: u32, end: u32 };

pub const Prompt = extern struct {
    text: ?[*]const u8 = null,
    size: usize = 0,
    parts: ?[*]Part = null,
    part_count: usize = 0,
    assistant_spans: ?[*]const Span = null,
    assistant_span_count: usize = 0,
};

/// The messages from one of the user's to the next. `start` is the part of the prompt where its text begins, or 0.
pub const Turn = struct { message: u32, start: u32 };

/// Makes a render that of `prepare_chat`.
pub const Window = struct {
    /// Given: the messages to leave out.
    dropped_start: usize = 0,
    dropped_end: usize = 0,
    /// Found: the request's budget, and the turns that are left.
    max_tokens: usize = ~@as(usize, 0),
    turns: []Turn = &.{},
};

/// Gives 1 to each token that overlaps one of the assistant's spans, in one pass as `transformers` does.
pub fn maskAssistant(spans: []const Span, tokens: []const Token, mask: []u8) void {
    var index: usize = 0;
    for (tokens, mask) |token, *is_assistant| {
        while (index < spans.len and token.start >= spans[index].end) index += 1;
        is_assistant.* = @intFromBool(index < spans.len and token.end > spans[index].start);
    }
}
