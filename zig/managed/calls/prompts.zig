//! Prompts from parts, and image and video placeholders.

const status = @import("../../base/status.zig");
const Token = @import("../../abi/offsets.zig").Token;
const core = @import("../../abi/prompts.zig");
const Call = @import("../Call.zig");
const texts = @import("../texts.zig");

const words_per_part = @sizeOf(core.Part) / 4;

/// The parts, with the sizes of their texts. They are the reply's words too.
fn takeParts(call: *Call, given: *texts.Texts) Call.Error![]core.Part {
    try texts.take(call, given, texts.any_count);
    const words = try call.giveWords(call.words().len);
    @memcpy(words, call.words());
    const parts = @as([*]core.Part, @ptrCast(words.ptr))[0 .. words.len / words_per_part];
    const has_ends = call.request.text_ends != null;
    var start: usize = 0;
    if (has_ends and (given.is_marked or parts.len != given.ends.len)) return mismatch(call);
    for (parts, 0..) |*part, index| {
        if (part.kind == .run) continue;
        if (has_ends) part.size = @intCast(given.ends[index] - start);
        start +|= part.size;
    }
    return if (start == given.bytes.len) parts else mismatch(call);
}

fn mismatch(call: *Call) error{Failed} {
    return call.refuse("pass a text for each part", 0, 0);
}

fn finish(call: *Call, code: status.Code, parts: []const core.Part) Call.Error!void {
    return call.finishWithId(code, if (call.result < parts.len) parts[call.result].id else 0);
}

/// A text for each part, which is empty for a run. Words: a dottok_part for each, whose size is filled in for you; or
/// one text, and parts with their sizes in UTF-8. Data: ids. Words given: the parts.
pub fn encode_parts(call: *Call) Call.Error!void {
    var given: texts.Texts = undefined;
    const parts = try takeParts(call, &given);
    const ids = try call.output(u32, given.idGuess());
    const encoder = try call.encoder(given.bytes.len);
    const code = core.encode_parts(encoder, given.bytes.ptr, parts.ptr, parts.len, ids.ptr, ids.len, &call.result);
    return finish(call, code, parts);
}

/// The same. Data: a dottok_token for each id, with all that it covers of the joined texts.
pub fn encode_parts_offsets(call: *Call) Call.Error!void {
    var given: texts.Texts = undefined;
    const parts = try takeParts(call, &given);
    const tokens = try call.output(Token, given.idGuess());
    return finish(call, core.encode_parts_offsets(
        try call.encoder(given.bytes.len),
        given.bytes.ptr,
        parts.ptr,
        parts.len,
        call.flags,
        tokens.ptr,
        tokens.len,
        &call.result,
    ), parts);
}

/// Ids. Words: a dottok_media, then 1 if placeholders and counts must be as many, then the counts. Data: ids.
pub fn expand_media(call: *Call) Call.Error!void {
    const strict_at = @sizeOf(core.Media) / 4;
    var media = call.record(core.Media);
    const ids, const counts = .{ call.ids(), call.words()[@min(strict_at + 1, call.words().len)..] };
    const output = try call.output(u32, ids.len + 4096);
    try call.finish(core.expand_media(
        try call.encoder(0),
        ids.ptr,
        ids.len,
        counts.ptr,
        counts.len,
        &media,
        output.ptr,
        output.len,
        &call.result,
    ));
    if (call.word(strict_at) == 0 or media.placeholders == counts.len) return;
    const message = "the ids have # image or video placeholders, but there are # counts: pass one for each";
    return call.refuse(message, media.placeholders, counts.len);
}
