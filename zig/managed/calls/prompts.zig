//! Prompts from parts, and image and video placeholders.

const status = @import("../../base/status.zig");
const Token = @import("../../abi/offsets.zig").Token;
const core = @import("../../abi/prompts.zig");
const Call = @import("../Call.zig");
const texts = @import("../texts.zig");

const words_per_part = @sizeOf(core.Part) / 4;

/// The parts, with the sizes of their texts, become the reply's words.
noinline fn prepareParts(call: *Call, item_size: usize) Call.Error!void {
    try texts.prepare(call, texts.any_count, item_size);
    @memcpy(try call.giveWords(call.request.word_count), call.words());
    const has_ends = call.request.text_ends != null;
    if (Call.checks_requests and has_ends and partsOf(call).len != call.ends.len) return mismatch(call);
    var start: usize = 0;
    for (partsOf(call), 0..) |*part, index| {
        // A run's text would otherwise join the next part, and take on its trust.
        if (Call.checks_requests and has_ends and part.kind == .run and call.ends[index] != start) return mismatch(call);
        if (part.kind == .run) continue;
        if (has_ends) part.size = @intCast(call.ends[index] - start);
        start = if (Call.checks_requests) start +| part.size else start + part.size;
    }
    if (Call.checks_requests and start != call.text.len) return mismatch(call);
}

inline fn partsOf(call: *const Call) []core.Part {
    return @as([*]core.Part, @ptrCast(@constCast(call.reply.words.?)))[0 .. call.reply.word_count / words_per_part];
}

fn mismatch(call: *Call) error{Failed} {
    return call.refuse("pass a text for each part, which is empty for a run", 0, 0);
}

noinline fn finish(call: *Call, code: status.Code) Call.Error!void {
    const parts = partsOf(call);
    return call.finishWithId(code, if (call.result < parts.len) parts[call.result].id else 0);
}

/// A text for each part, which is empty for a run. Words: a dottok_part for each, whose size is filled in for you; or
/// one text, and parts with their sizes in UTF-8. Data: ids. Words given: the parts.
pub fn encode_parts(call: *Call) Call.Error!void {
    try prepareParts(call, @sizeOf(u32));
    const parts, const ids = .{ partsOf(call), call.output(u32) };
    return finish(call, core.encode_parts(call.encoder, call.text.ptr, parts.ptr, parts.len, ids, call.capacity(), &call.result));
}

/// The same. Data: a dottok_token for each id, with all that it covers of the joined texts.
pub fn encode_parts_offsets(call: *Call) Call.Error!void {
    try prepareParts(call, @sizeOf(Token));
    const parts = partsOf(call);
    return finish(call, core.encode_parts_offsets(
        call.encoder,
        call.text.ptr,
        parts.ptr,
        parts.len,
        call.flags,
        call.output(Token),
        call.capacity(),
        &call.result,
    ));
}

/// Ids. Words: a dottok_media, then 1 if placeholders and counts must be as many, then the counts. Data: ids.
pub fn expand_media(call: *Call) Call.Error!void {
    const strict_at = @sizeOf(core.Media) / 4;
    var media = call.record(core.Media);
    const ids, const counts = .{ call.ids(), call.words()[@min(strict_at + 1, call.words().len)..] };
    try call.prepare(@sizeOf(u32), ids.len +% 4096, 0);
    try call.finish(core.expand_media(
        call.encoder,
        ids.ptr,
        ids.len,
        counts.ptr,
        counts.len,
        &media,
        call.output(u32),
        call.capacity(),
        &call.result,
    ));
    if (call.word(strict_at) == 0 or media.placeholders == counts.len) return;
    const message = "the ids have # image or video placeholders, but there are # counts: pass one for each";
    return call.refuse(message, media.placeholders, counts.len);
}
