//! Model inputs

const Options = @import("../base/options.zig").Options;
const Code = @import("../base/status.zig").Code;
const ModelInputs = @import("../prompt/ModelInputs.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const call = @import("call.zig");
const slice = call.slice;

pub const needs = .{ .model_inputs = .model_inputs };

pub const Pad = ModelInputs.Padding;
pub const Truncate = ModelInputs.Truncation;
pub const Side = ModelInputs.Side;

/// Zero it, then set what you need. "Stored" is what the source file said, or else the longest, and on the right.
pub const Inputs = ModelInputs.Request;

/// Encodes `count` texts, laid out as for dottok_encode_batch, into matrices that follow each other: ids, type ids and
/// attention mask (rows x width each), each row's sample index (rows), and offsets if asked for (rows x width x 2).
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
    const batch = call.beginBatch(encoder, texts, text_ends, count, flags) catch |err|
        return call.failure(encoder, err, result);
    const size = ModelInputs.make(encoder, batch, inputs, slice(i64, output, capacity)) catch |err|
        return call.failure(encoder, err, result);
    return call.sized(size, capacity, result);
}
