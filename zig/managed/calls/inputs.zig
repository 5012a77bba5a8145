//! Truncated rows, and a model's inputs.

const core = @import("../../abi/inputs.zig");
const none = @import("../../abi/common.zig").none;
const ModelInputs = @import("../../prompt/ModelInputs.zig");
const Call = @import("../Call.zig");
const texts = @import("../texts.zig");

/// In the order of the data.
pub const Matrix = enum(u32) {
    input_ids,
    token_type_ids,
    attention_mask,
    /// one number for each row
    overflow_to_sample_mapping,
    /// two for each token
    offset_mapping,
    word_ids,
    sequence_ids,
    special_tokens_mask,
};
const matrix_count = @typeInfo(Matrix).@"enum".field_names.len;
/// What is read first of a text whose length the file decides.
const usual_length = 256;

noinline fn takeTexts(call: *Call, budget: u32, side: core.Side) Call.Error!void {
    if (call.flags.split_into_words) return texts.take(call, texts.any_count);
    const keeps_end = if (side == .stored) call.encoder.tokenizer.setting(.truncates_left) == 1 else side == .left;
    return texts.takeExcerpts(call, texts.any_count, if (budget == 0) usual_length else budget, keeps_end);
}

/// Texts or excerpts. Words: a dottok_inputs. Data: matrices of int64_t. Words given: the rows, the width, and then for
/// each matrix that was asked for its DOTTOK_MATRIX_..., its start and its end.
pub fn model_inputs(call: *Call) Call.Error!void {
    var inputs = call.record(core.Inputs);
    const keeps_all = !ModelInputs.truncates(&inputs) or inputs.overflow != 0;
    try takeTexts(call, if (keeps_all) none else inputs.max_length, inputs.truncation_side);
    var guess = 5 *% (call.text.len +% call.ends.len *% @max(inputs.max_length, 512));
    if (!keeps_all and inputs.max_length != 0) guess = @min(guess, matrix_count *% call.ends.len *% (inputs.max_length +% 1));
    try call.prepare(@sizeOf(i64), guess, call.text.len);
    try call.finish(core.model_inputs(
        call.encoder,
        call.text.ptr,
        call.ends.ptr,
        call.ends.len,
        call.flags,
        &inputs,
        call.output(i64),
        call.capacity(),
        &call.result,
    ));
    return giveLayout(call, &inputs);
}

fn giveLayout(call: *Call, inputs: *const core.Inputs) Call.Error!void {
    const flags = call.flags;
    const has_type_ids = flags.type_ids or (!flags.no_type_ids and call.encoder.tokenizer.usesTypeIds());
    const extras: u3 = @truncate(@as(u32, @bitCast(flags)) >> @bitOffsetOf(@TypeOf(flags), "word_ids"));
    // A bit for each matrix: those that the core has written, and those of them that were asked for.
    const written = 0b1111 | inputs.offsets << 4 | @as(u32, extras) << 5;
    const wanted = written & ~@as(u32, 0b1010) | @as(u32, @intFromBool(has_type_ids)) << 1 | inputs.overflow << 3;
    const words = try call.giveWords(2 + 3 * matrix_count);
    words[0..2].* = .{ inputs.rows, inputs.width };
    var count: usize = 2;
    var end: u32 = 0;
    for (0..matrix_count) |index| {
        const matrix: Matrix = @fromBackingInt(@intCast(index));
        const start = end;
        if (written >> @intCast(index) & 1 != 0) end += inputs.rows * switch (matrix) {
            .overflow_to_sample_mapping => 1,
            .offset_mapping => 2 * inputs.width,
            else => inputs.width,
        };
        words[count..][0..3].* = .{ @backingInt(matrix), start, end };
        if (wanted >> @intCast(index) & 1 != 0) count += 3;
    }
    call.reply.word_count = count;
}

/// Texts or excerpts, which are pairs with DOTTOK_PAIRS. Words: the most ids in a row. Data: ids. Words given: where
/// each row ends.
pub fn encode_truncated(call: *Call) Call.Error!void {
    const length_max = call.word(0);
    try takeTexts(call, length_max, .stored);
    const ends = try call.giveWords(call.ends.len);
    call.reply.word_count >>= @intFromBool(call.flags.pairs);
    try texts.prepareForTexts(call, @sizeOf(u32));
    return call.finish(core.encode_truncated(
        call.encoder,
        call.text.ptr,
        call.ends.ptr,
        ends.len,
        call.flags,
        length_max,
        ends.ptr,
        call.output(u32),
        call.capacity(),
        &call.result,
    ));
}
