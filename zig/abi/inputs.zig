//! Model inputs
//!
//! When they truncate, these read only as much of each text as they need. A host may pass only the side of a text that
//! is kept, marked with DOTTOK_GOES_ON, and more each time that the status is DOTTOK_NEED_MORE_TEXT.

const Options = @import("../base/options.zig").Options;
const Code = @import("../base/status.zig").Code;
const Error = @import("../base/status.zig").Error;
const ModelInputs = @import("../prompt/ModelInputs.zig");
const Samples = @import("../prompt/Samples.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const call = @import("call.zig");
const slice = call.slice;

pub const needs = .{ .model_inputs = .model_inputs, .encode_truncated = .model_inputs };

pub const Pad = ModelInputs.Padding;
pub const Truncate = ModelInputs.Truncation;
pub const Side = ModelInputs.Side;

/// Zero it, then set what you need. A "stored" strategy is the longest. A stored side is the file's, or else the right.
pub const Inputs = ModelInputs.Request;

/// A bit of a text's end. With DOTTOK_SPLIT_INTO_WORDS: the next word is of the same text, and a text of no words is
/// one empty word. Otherwise: this text is not all there.
pub const goes_on = Samples.goes_on;

fn begin(encoder: *Encoder, texts: ?[*]const u8, ends: []const u32, flags: Options) Error!Samples {
    const bytes = slice(u8, texts, if (ends.len == 0) 0 else ends[ends.len - 1] % goes_on);
    try encoder.beginInAnyForm(bytes, flags);
    return .{ .encoder = encoder, .bytes = bytes, .ends = ends };
}

/// Encodes `count` texts, laid out as for dottok_encode_batch, into matrices that follow each other: ids, type ids and
/// attention mask (rows x width each), each row's sample index (rows), and offsets if asked for (rows x width x 2).
/// Then DOTTOK_WORD_IDS, DOTTOK_SEQUENCE_IDS and DOTTOK_SPECIAL_TOKENS_MASK each add one of rows x width, in that
/// order. In the first two, -1 stands for none.
pub fn model_inputs(
    encoder: *Encoder,
    texts: ?[*]const u8,
    text_ends: ?[*]const u32,
    count: usize,
    flags: Options,
    inputs: *Inputs,
    output: ?[*]i64,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    const samples = begin(encoder, texts, slice(u32, text_ends, count), flags) catch |err|
        return call.failure(encoder, err, result);
    const size = ModelInputs.make(samples, inputs, slice(i64, output, capacity)) catch |err|
        return call.failure(encoder, err, result);
    return call.sized(size, capacity, result);
}

/// dottok_encode_batch, with each row cut to `max_length` ids as DOTTOK_TRUNCATE_LONGEST_FIRST cuts it; 0 is the model's
/// length. With DOTTOK_PAIRS, `id_ends` gets a number for every two texts.
pub fn encode_truncated(
    encoder: *Encoder,
    texts: ?[*]const u8,
    text_ends: ?[*]const u32,
    count: usize,
    flags: Options,
    max_length: u32,
    id_ends: ?[*]u32,
    ids: ?[*]u32,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    const samples = begin(encoder, texts, slice(u32, text_ends, count), flags) catch |err|
        return call.failure(encoder, err, result);
    const ends = slice(u32, id_ends, count).ptr;
    const outcome = ModelInputs.makeRagged(samples, max_length, ends, slice(u32, ids, capacity));
    return call.finishIds(encoder, outcome, result);
}
