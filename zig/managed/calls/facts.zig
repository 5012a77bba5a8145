//! What a tokenizer knows besides the ids of a text.

const decoding = @import("../../abi/decoding.zig");
const names = @import("../../abi/names.zig");
const opening = @import("../../abi/opening.zig");
const Call = @import("../Call.zig");
const texts = @import("../texts.zig");

/// Words: a key of dottok_get. Count: the value, or DOTTOK_NONE.
pub fn get(call: *Call) Call.Error!void {
    call.reply.count = opening.get(call.encoder.tokenizer, @fromBackingInt(call.word(0)));
}

/// Data: the metadata's JSON, as text.
pub fn metadata(call: *Call) Call.Error!void {
    const json = call.encoder.tokenizer.metadata;
    return texts.give(call, if (json.len == 0) "{}" else json);
}

/// Words: an offset and a size. Data: those bytes of the .tok, as far as it goes.
pub fn file(call: *Call) Call.Error!void {
    const whole = call.worker.shared.file;
    const rest = whole[@min(call.word(0), whole.len)..];
    call.give(u8, rest[0..@min(call.word(1), rest.len)]);
}

/// Words: the first id, and the number of ids. Data: bytes. Words given: where each id's bytes end.
pub fn token_bytes(call: *Call) Call.Error!void {
    const first_id, const count = .{ call.word(0), call.word(1) };
    const id_count = call.encoder.tokenizer.idCount();
    const ends = try call.giveWords(@min(count, id_count + 1));
    try call.prepare(1, 8 * ends.len + 256, 0);
    const code = decoding.token_bytes(call.encoder, first_id, ends.len, ends.ptr, call.output(u8), call.capacity(), &call.result);
    return call.finishWithId(code, first_id +% @as(u32, @truncate(call.result)));
}

/// Words: one of DOTTOK_IDS_... Data: ids.
pub fn token_ids(call: *Call) Call.Error!void {
    try call.prepare(@sizeOf(u32), 1024, 0);
    const kind: decoding.Ids = @fromBackingInt(call.word(0));
    return call.finish(decoding.token_ids(call.encoder, kind, call.output(u32), call.capacity(), &call.result));
}

/// A text. Count: the id; or the status is DOTTOK_NOT_FOUND.
pub fn token_to_id(call: *Call) Call.Error!void {
    try texts.prepare(call, 1, 0);
    return call.finish(names.token_to_id(call.encoder, call.text.ptr, call.text.len, &call.result));
}

/// Words: an id. Data: text; or the status is DOTTOK_NOT_FOUND.
pub fn id_to_token(call: *Call) Call.Error!void {
    try texts.prepare(call, 1, 1);
    return texts.finish(call, names.id_to_token(call.encoder, call.word(0), call.output(u8), call.capacity(), &call.result));
}

/// A text. Data: the bytes after the normalizer alone, in the file's alphabet.
pub fn normalize(call: *Call) Call.Error!void {
    try texts.prepare(call, 1, 1);
    const text = call.text;
    return call.finish(names.normalize(call.encoder, text.ptr, text.len, call.output(u8), call.capacity(), &call.result));
}
