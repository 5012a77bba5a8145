//! From texts to ids.

const core = @import("../../abi/encoding.zig");
const offsets = @import("../../abi/offsets.zig");
const Call = @import("../Call.zig");
const texts = @import("../texts.zig");

/// A text, or a pair. Data: ids.
pub fn encode(call: *Call) Call.Error!void {
    try texts.prepare(call, 2, @sizeOf(u32));
    const text, const size, const ids = .{ call.text, texts.firstSize(call), call.output(u32) };
    return call.finish(if (call.ends.len == 2)
        core.encode_pair(
            call.encoder,
            text.ptr,
            size,
            text.ptr + size,
            text.len - size,
            call.flags,
            ids,
            call.capacity(),
            &call.result,
        )
    else
        core.encode(call.encoder, text.ptr, size, call.flags, ids, call.capacity(), &call.result));
}

/// Texts. Data: all their ids. Words given: where each text's ids end.
pub fn encode_batch(call: *Call) Call.Error!void {
    try texts.take(call, texts.any_count);
    const ends = try call.giveWords(call.ends.len);
    // Scratch serves one text at a time.
    var size_max: usize = 0;
    if (Call.guesses_scratch) for (call.ends, 0..) |end, index| {
        size_max = @max(size_max, end - if (index == 0) 0 else call.ends[index - 1]);
    };
    try call.prepare(@sizeOf(u32), call.text.len +% 8 *% ends.len, size_max);
    return call.finish(core.encode_batch(
        call.encoder,
        call.text.ptr,
        call.ends.ptr,
        ends.len,
        call.flags,
        ends.ptr,
        call.output(u32),
        call.capacity(),
        &call.result,
    ));
}

/// A text, or a pair. Data: a dottok_token for each id.
pub fn encode_offsets(call: *Call) Call.Error!void {
    try texts.prepare(call, 2, @sizeOf(offsets.Token));
    const size = texts.firstSize(call);
    return call.finish(offsets.encode_offsets(
        call.encoder,
        call.text.ptr,
        size,
        if (call.ends.len == 2) call.text.ptr + size else null,
        call.text.len - size,
        call.flags,
        call.output(offsets.Token),
        call.capacity(),
        &call.result,
    ));
}
