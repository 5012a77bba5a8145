//! What a tokenizer knows besides the ids of a text.

const decoding = @import("../../abi/decoding.zig");
const names = @import("../../abi/names.zig");
const opening = @import("../../abi/opening.zig");
const Call = @import("../Call.zig");
const texts = @import("../texts.zig");

/// Words: a key of dottok_get. Count: the value, or DOTTOK_NONE.
pub fn get(call: *Call) Call.Error!void {
    call.reply.count = opening.get(call.worker.shared.tokenizer.?, @fromBackingInt(call.word(0)));
}

/// Data: the metadata's JSON, as text.
pub fn metadata(call: *Call) Call.Error!void {
    const json = call.worker.shared.tokenizer.?.metadata;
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
    const id_count = call.worker.shared.tokenizer.?.idCount();
    const ends = try call.giveWords(@min(count, id_count + 1));
    const bytes = try call.output(u8, 8 * ends.len + 256);
    const encoder = try call.encoder(0);
    const code = decoding.token_bytes(encoder, first_id, ends.len, ends.ptr, bytes.ptr, bytes.len, &call.result);
    return call.finishWithId(code, first_id +| @as(u32, @truncate(call.result)));
}

/// Words: one of DOTTOK_IDS_... Data: ids.
pub fn token_ids(call: *Call) Call.Error!void {
    const ids = try call.output(u32, 1024);
    const kind: decoding.Ids = @fromBackingInt(call.word(0));
    return call.finish(decoding.token_ids(try call.encoder(0), kind, ids.ptr, ids.len, &call.result));
}

/// A text. Count: the id; or the status is DOTTOK_NOT_FOUND.
pub fn token_to_id(call: *Call) Call.Error!void {
    var name: texts.Texts = undefined;
    try texts.take(call, &name, 1);
    return call.finish(names.token_to_id(try call.encoder(0), name.bytes.ptr, name.bytes.len, &call.result));
}

/// Words: an id. Data: text; or the status is DOTTOK_NOT_FOUND.
pub fn id_to_token(call: *Call) Call.Error!void {
    const name = try call.output(u8, 256);
    return texts.finish(call, names.id_to_token(try call.encoder(0), call.word(0), name.ptr, name.len, &call.result));
}

/// A text. Data: the bytes after the normalizer alone, in the file's alphabet.
pub fn normalize(call: *Call) Call.Error!void {
    var text: texts.Texts = undefined;
    try texts.take(call, &text, 1);
    const output = try call.output(u8, 2 * text.bytes.len);
    const encoder = try call.encoder(text.bytes.len);
    return call.finish(names.normalize(encoder, text.bytes.ptr, text.bytes.len, output.ptr, output.len, &call.result));
}
