//! The texts of a call for model inputs, laid end to end. Each is encoded only as far as truncation can keep it.

const Samples = @This();
const Error = @import("../base/status.zig").Error;
const Encoder = @import("../tokenizer/Encoder.zig");
const Sequence = @import("Sequence.zig");
const Windows = @import("Windows.zig");

/// The bit of an end that says that its text goes on: in the next word, or in what the host has left out.
pub const goes_on = 1 << 31;

encoder: *Encoder,
bytes: []const u8,
ends: []const u32,

pub const Needs = struct {
    /// In one sample.
    text_count: usize,
    has_offsets: bool,
    /// A sequence with more tokens than this may lack the rest.
    limit: u32,
    keeps_end: bool,
    /// Whether the counts of a pair must show which text is the longer.
    tells_longer: bool,
};

/// A sequence for each text, in scratch.
pub fn encode(samples: Samples, needs: Needs) Error![]const Sequence {
    const encoder = samples.encoder;
    var sequences = try encoder.work.scratch.alloc(Sequence, samples.ends.len + 1);
    var count: usize = 0;
    var index: usize = 0;
    while (index < samples.ends.len) : (count += needs.text_count) {
        const first, const mark = .{ index, encoder.work.scratch.top };
        const sample = sequences[count..][0..needs.text_count];
        var limit = needs.limit;
        while (true) : (limit = 2 *% limit +% 1) {
            index = first;
            encoder.work.scratch.top = mark;
            for (sample) |*sequence| try samples.encodeText(sequence, &index, needs, limit);
            // A count within the limit is that of the whole text.
            if (!needs.tells_longer or sample.len == 1 or @min(sample[0].count(), sample[1].count()) <= limit) break;
        }
    }
    return sequences[0..count];
}

/// Moves `index` past the text, or past its words.
fn encodeText(samples: Samples, sequence: *Sequence, index: *usize, needs: Needs, limit: u32) Error!void {
    const encoder = samples.encoder;
    const options = &encoder.options;
    const is_tracked = needs.has_offsets or options.word_ids;
    sequence.* = .empty(encoder, if (is_tracked) .offsets else .off);
    var word_index: u32 = 0;
    while (index.* < samples.ends.len) : (word_index += 1) {
        const start = if (index.* == 0) 0 else samples.ends[index.* - 1] % goes_on;
        const end = samples.ends[index.*] % goes_on;
        const has_more = samples.ends[index.*] >= goes_on;
        index.* += 1;
        if (start > end or end > samples.bytes.len) break;
        options.text_continues = has_more and !options.split_into_words;
        // Offsets and word ids count from the start of the text.
        const needs_start = options.word_ids or (is_tracked and options.text_continues);
        const is_cut = !options.split_into_words and !(needs.keeps_end and needs_start);
        var windows: Windows = .{
            .encoder = encoder,
            .text = try encoder.transcoded(samples.bytes[start..end]),
            .tracking = if (is_tracked) .offsets else .off,
            .unit = .of(options.*),
            .input_offset = start,
        };
        var part: Sequence = undefined;
        try part.collect(&windows, if (is_cut) limit else Sequence.no_limit, if (needs.keeps_end) .restart else null);
        if (options.split_into_words and is_tracked) for (part.tokens()) |*token| {
            token.piece_index = word_index;
        };
        sequence.extend(encoder, part.words);
        if (!has_more or !options.split_into_words) return;
    }
    return error.BadArgument;
}
