//! Encodes a text into scratch, with each token's place in it if asked.

const Text = @import("../base/Text.zig");
const Tracking = @import("../base/tracking.zig").Tracking;
const utf8 = @import("../base/utf8.zig");
const Error = @import("../base/status.zig").Error;
const Encoder = @import("../tokenizer/Encoder.zig");
const Item = @import("../tokenizer/Tokenizer.zig").Item;
const Token = @import("../base/Output.zig").Token;

/// How many of the call's units the character that `byte` leads takes; 0 for a continuation byte.
pub fn unitCount(options: Encoder.Options, byte: u8) u32 {
    if (utf8.continues(byte)) return 0;
    if (options.unit_utf16) return if (byte >= 0xF0) 2 else 1;
    return if (options.unit_chars or byte < 0x80) 1 else @clz(~byte);
}

/// A text's ids, or the words of its tokens.
pub const Sequence = struct {
    words: []const u32,
    has_offsets: bool,

    pub fn count(sequence: Sequence) usize {
        return sequence.words.len / if (sequence.has_offsets) Token.word_count else @as(usize, 1);
    }

    pub inline fn tokens(sequence: Sequence) []const Token {
        return @as([*]const Token, @ptrCast(sequence.words.ptr))[0..sequence.count()];
    }

    /// A token's id and offsets as the reference gives them. `leads` says that its row's text starts with it.
    pub fn get(sequence: Sequence, encoder: *const Encoder, index: usize, leads: bool) [3]u32 {
        if (!sequence.has_offsets) return .{ sequence.words[index], 0, 0 };
        const token = sequence.tokens()[index];
        const tokenizer = encoder.tokenizer;
        var leading, const trailing = if (token.leading != Token.unmeasured)
            [2]u32{ token.leading, token.trailing }
        else
            tokenizer.model.trim.measure(
                &encoder.work,
                tokenizer.model.vocabulary.text(token.id),
                tokenizer.alphabet == .bytes,
            );
        if (leading == 1 and tokenizer.flags.keep_prefix_space and (leads or token.span.start == 0)) leading = 0;
        const start = @min(token.span.start +| leading, token.span.end);
        const end = if (trailing != 0 and token.span.end >= trailing)
            @max(token.span.end - trailing, start)
        else
            token.span.end;
        return .{ token.id, if (leading == 0) token.span.start else start, end };
    }
};

/// The result stays in scratch. Offsets count the units of `options`.
pub fn collect(encoder: *Encoder, plain: Text, tracking: Tracking, options: Encoder.Options) Error!Sequence {
    const work = &encoder.work;
    const scratch = &work.scratch;
    var text = plain;
    // The output gets half of the scratch, and the stages the rest. The guess saves most repeats of the call.
    const likely_size = @as(u64, text.bytes.len) * @as(u64, if (tracking == .off) 3 else 24);
    if (likely_size > scratch.free()) return scratch.fail(likely_size / 2); // What is asked for is doubled.
    const words = try scratch.alloc(u32, scratch.free() / 8);
    if (tracking != .off) {
        const spans = try scratch.alloc(Text.Range, text.bytes.len);
        var span: Text.Range = .{ .start = 0, .end = 0 };
        for (text.bytes, spans) |byte, *place| {
            if (!utf8.continues(byte)) span = .{ .start = span.end, .end = span.end + unitCount(options, byte) };
            place.* = span;
        }
        text.spans = spans.ptr;
    }
    work.tracking = tracking;
    work.counts_bytes = !options.unit_chars and !options.unit_utf16;
    work.output.sendTo(words);
    try encoder.encode(&text);
    work.output.flush();
    work.tracking = .off;
    scratch.keepUpTo(words.ptr + @min(work.output.count(), words.len));
    if (work.output.count() > words.len) return scratch.fail(4 * @as(u64, work.output.count()));
    return .{ .words = words[0..work.output.count()], .has_offsets = tracking != .off };
}

/// Outputs an id, a start and an end for each token of one text or two in their template.
pub fn encodeInTemplate(encoder: *Encoder, texts: []const Text, output: []u32) Error!void {
    const work = &encoder.work;
    var sequences: [2]Sequence = undefined;
    for (texts, sequences[0..texts.len]) |text, *sequence| {
        sequence.* = try collect(encoder, text, .offsets, encoder.options);
    }
    work.output.sendTo(output);
    for (encoder.tokenizer.templates[texts.len - 1]) |item| {
        if (item.content < Item.first_id) {
            const sequence = sequences[item.content];
            for (0..sequence.count()) |index| {
                for (sequence.get(encoder, index, index == 0)) |word| work.output.push(word);
            }
        } else if (!encoder.options.no_special_tokens) {
            for ([_]u32{ item.content - Item.first_id, 0, 0 }) |word| work.output.push(word);
        }
    }
}
