//! Truncated rows, and a model's inputs.

const core = @import("../../abi/inputs.zig");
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

fn takeTexts(call: *Call, given: *texts.Texts, budget: ?u32, side: core.Side) Call.Error!void {
    if (call.flags.split_into_words) return texts.take(call, given, texts.any_count);
    const keeps_end = if (side == .stored) call.worker.shared.tokenizer.?.setting(.truncates_left) == 1 else side == .left;
    return texts.takeExcerpts(call, given, texts.any_count, if (budget == 0) usual_length else budget, keeps_end);
}

/// Texts or excerpts. Words: a dottok_inputs. Data: matrices of int64_t. Words given: the rows, the width, and then for
/// each matrix that was asked for its DOTTOK_MATRIX_..., its start and its end.
pub fn model_inputs(call: *Call) Call.Error!void {
    var inputs = call.record(core.Inputs);
    var given: texts.Texts = undefined;
    const keeps_all = !ModelInputs.truncates(&inputs) or inputs.overflow != 0;
    try takeTexts(call, &given, if (keeps_all) null else inputs.max_length, inputs.truncation_side);
    const row_guess = @max(inputs.max_length, @min(given.size_max, 512) + 8);
    const matrices = try call.output(i64, 5 *| (given.bytes.len +| given.ends.len *| row_guess));
    try call.finish(core.model_inputs(
        try call.encoder(given.bytes.len),
        given.bytes.ptr,
        given.ends.ptr,
        given.ends.len,
        call.flags,
        &inputs,
        matrices.ptr,
        matrices.len,
        &call.result,
    ));
    return giveLayout(call, &inputs);
}

fn giveLayout(call: *Call, inputs: *const core.Inputs) Call.Error!void {
    const flags = call.flags;
    const has_type_ids = flags.type_ids or (!flags.no_type_ids and call.worker.shared.tokenizer.?.usesTypeIds());
    const are_wanted = [matrix_count]bool{
        true,                true,           true,               inputs.overflow != 0,
        inputs.offsets != 0, flags.word_ids, flags.sequence_ids, flags.special_tokens_mask,
    };
    const words = try call.giveWords(2 + 3 * matrix_count);
    words[0..2].* = .{ inputs.rows, inputs.width };
    var count: usize = 2;
    var end: u32 = 0;
    for (are_wanted, 0..) |is_wanted, index| {
        const matrix: Matrix = @fromBackingInt(@intCast(index));
        const start = end;
        // The core writes the samples' indexes always.
        if (is_wanted or matrix == .overflow_to_sample_mapping) end += inputs.rows * switch (matrix) {
            .overflow_to_sample_mapping => 1,
            .offset_mapping => 2 * inputs.width,
            else => inputs.width,
        };
        words[count..][0..3].* = .{ @backingInt(matrix), start, end };
        if (is_wanted and (matrix != .token_type_ids or has_type_ids)) count += 3;
    }
    call.reply.word_count = count;
}

/// Texts or excerpts, which are pairs with DOTTOK_PAIRS. Words: the most ids in a row. Data: ids. Words given: where
/// each row ends.
pub fn encode_truncated(call: *Call) Call.Error!void {
    var given: texts.Texts = undefined;
    const length_max = call.word(0);
    try takeTexts(call, &given, length_max, .stored);
    const ends = try call.giveWords(given.ends.len);
    call.reply.word_count >>= @intFromBool(call.flags.pairs);
    const ids = try call.output(u32, given.idGuess());
    return call.finish(core.encode_truncated(
        try call.encoder(given.bytes.len),
        given.bytes.ptr,
        given.ends.ptr,
        ends.len,
        call.flags,
        length_max,
        ends.ptr,
        ids.ptr,
        ids.len,
        &call.result,
    ));
}
