//! From texts to ids.

const core = @import("../../abi/encoding.zig");
const offsets = @import("../../abi/offsets.zig");
const Call = @import("../Call.zig");
const texts = @import("../texts.zig");

/// A text, or a pair. Data: ids.
pub fn encode(call: *Call) Call.Error!void {
    var given: texts.Texts = undefined;
    try texts.take(call, &given, 2);
    const text, const pair, const pair_size = given.pair();
    const ids = try call.output(u32, given.idGuess());
    const encoder = try call.encoder(given.bytes.len);
    return call.finish(if (pair == null)
        core.encode(encoder, text.ptr, text.len, call.flags, ids.ptr, ids.len, &call.result)
    else
        core.encode_pair(encoder, text.ptr, text.len, pair, pair_size, call.flags, ids.ptr, ids.len, &call.result));
}

/// Texts. Data: all their ids. Words given: where each text's ids end.
pub fn encode_batch(call: *Call) Call.Error!void {
    var given: texts.Texts = undefined;
    try texts.take(call, &given, texts.any_count);
    if (given.is_marked) return call.refuse("a batch without a length takes whole texts", 0, 0);
    const ends = try call.giveWords(given.ends.len);
    const ids = try call.output(u32, given.idGuess());
    return call.finish(core.encode_batch(
        try call.encoder(given.size_max),
        given.bytes.ptr,
        given.ends.ptr,
        ends.len,
        call.flags,
        ends.ptr,
        ids.ptr,
        ids.len,
        &call.result,
    ));
}

/// A text, or a pair. Data: a dottok_token for each id.
pub fn encode_offsets(call: *Call) Call.Error!void {
    var given: texts.Texts = undefined;
    try texts.take(call, &given, 2);
    const text, const pair, const pair_size = given.pair();
    const tokens = try call.output(offsets.Token, given.idGuess());
    return call.finish(offsets.encode_offsets(
        try call.encoder(given.bytes.len),
        text.ptr,
        text.len,
        pair,
        pair_size,
        call.flags,
        tokens.ptr,
        tokens.len,
        &call.result,
    ));
}
