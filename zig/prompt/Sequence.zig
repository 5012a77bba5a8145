//! The tokens of a text, or of as much of it as a budget needs, in scratch.

const Sequence = @This();
const Token = @import("../base/Output.zig").Token;
const Error = @import("../base/status.zig").Error;
const Tracking = @import("../base/tracking.zig").Tracking;
const Encoder = @import("../tokenizer/Encoder.zig");
const Excerpts = @import("Excerpts.zig");
const Windows = @import("Windows.zig");
const boundaries = @import("boundaries.zig");

/// Ids, or with `is_tracked` the words of `Token`s.
words: []u32,
is_tracked: bool,

pub const no_limit = 0xFFFFFFFF;

pub fn empty(encoder: *const Encoder, tracking: Tracking) Sequence {
    const top: [*]u32 = @ptrFromInt(encoder.work.scratch.top);
    return .{ .words = top[0..0], .is_tracked = tracking != .off };
}

pub fn count(sequence: *const Sequence) usize {
    return sequence.words.len / if (sequence.is_tracked) Token.word_count else @as(usize, 1);
}

pub inline fn tokens(sequence: *const Sequence) []Token {
    return @as([*]Token, @ptrCast(sequence.words.ptr))[0 .. sequence.words.len / Token.word_count];
}

/// Moves `more`, which lies higher in the scratch, to the end of the sequence, and gives back all above that.
pub fn extend(sequence: *Sequence, encoder: *Encoder, more: []const u32) void {
    const end = sequence.words.ptr + sequence.words.len;
    @memmove(end[0..more.len], more);
    sequence.words.len += more.len;
    encoder.work.scratch.keepUpTo(end + more.len);
}

/// Takes more than `limit` tokens from one end of the text, or else all of them. `windows` says which text, and how.
pub fn collect(sequence: *Sequence, windows: *Windows, limit: u32, tail: ?boundaries.Kind) Error!void {
    const encoder = windows.encoder;
    sequence.* = .empty(encoder, windows.tracking);
    var excerpts: Excerpts = .init(windows.text, limit, tail);
    while (!excerpts.is_whole and sequence.count() <= limit) {
        try excerpts.next(encoder);
        windows.start(excerpts.text[0..excerpts.end], excerpts.start);
        sequence.words.len = 0;
        while (!windows.isDone()) {
            try windows.next();
            sequence.extend(encoder, windows.words);
        }
    }
}

/// A token's id, start and end as the reference gives them. `leads` says that its row's text starts with it.
pub fn get(sequence: *const Sequence, encoder: *Encoder, index: usize, leads: bool) [3]u32 {
    if (!sequence.is_tracked) return .{ sequence.words[index], 0, 0 };
    const token = sequence.tokens()[index];
    const tokenizer = encoder.tokenizer;
    var leading, const trailing = if (token.leading != Token.unmeasured)
        [2]u32{ token.leading, token.trailing }
    else if (tokenizer.flags.trim_offsets)
        tokenizer.model.trim.measure(&encoder.work, encoder.tokenText(token.id), tokenizer.alphabet == .bytes)
    else
        [2]u32{ 0, 0 };
    if (leading == 1 and tokenizer.flags.keep_prefix_space and (leads or token.span.start == 0)) leading = 0;
    const start = @min(token.span.start +| leading, token.span.end);
    const end = if (trailing != 0 and token.span.end >= trailing)
        @max(token.span.end - trailing, start)
    else
        token.span.end;
    return .{ token.id, if (leading == 0) token.span.start else start, end };
}
