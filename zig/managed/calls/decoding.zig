//! From ids to text, whole or as a stream.

const status = @import("../../base/status.zig");
const core = @import("../../abi/decoding.zig");
const Call = @import("../Call.zig");
const texts = @import("../texts.zig");

/// More than the tokens of any natural text average, so that a call is seldom repeated.
const bytes_per_id = 12;
const header_words = @sizeOf(core.PreparedStream) / 4;

inline fn prepare(call: *Call) Call.Error!void {
    return call.prepare(1, bytes_per_id *% call.request.id_count +% 256, call.request.id_count);
}

fn check(call: *Call, code: status.Code) Call.Error!void {
    return call.finishWithId(code, if (call.result < call.ids().len) call.ids()[call.result] else 0);
}

/// Ids. Data: text.
pub fn decode(call: *Call) Call.Error!void {
    try prepare(call);
    const ids, const text = .{ call.ids(), call.output(u8) };
    try check(call, core.decode(call.encoder, ids.ptr, ids.len, call.flags, text, call.capacity(), &call.result));
    return texts.widen(call);
}

/// Ids: the prompt's. Texts: the stop strings. Words: the stop ids. Data: the bytes of a dottok_prepared_stream, with
/// what follows it. Copy them: they hold no pointer, and need no freeing.
pub fn start_stream(call: *Call) Call.Error!void {
    try texts.take(call, texts.any_count);
    const stop_ids = call.words();
    const text_start = header_words + stop_ids.len + call.ends.len;
    const words = try call.alloc(u32, text_start + call.text.len / 4 + 1);
    @memset(words, 0);
    const stream: *core.PreparedStream = @ptrCast(words.ptr);
    stream.flags = call.flags;
    try feed(call, words);
    stream.stop_id_count, stream.stop_count = .{ @intCast(stop_ids.len), @intCast(call.ends.len) };
    @memcpy(words[header_words..].ptr, stop_ids);
    @memcpy(words[header_words + stop_ids.len ..].ptr, call.ends);
    @memcpy(@as([*]u8, @ptrCast(words[text_start..].ptr)), call.text);
    var start: u32 = 0;
    for (call.ends) |end| {
        if (end == start) return call.refuse("stop has an empty string, which would end every stream: remove it", 0, 0);
        start = end;
    }
    call.give(u8, @ptrCast(words));
}

/// Ids, and a stream as the buffer; with DOTTOK_FLUSH, no more follow. Data: text. Words given: 1 if it has stopped.
pub fn decode_stream(call: *Call) Call.Error!void {
    const stream, const stopped = .{ call.buffer(u32), try call.giveWords(1) };
    try feed(call, stream);
    stopped[0] = stream[core.stream_stopped];
}

fn isStream(words: []const u32) bool {
    if (words.len < header_words) return false;
    const stream: *const core.PreparedStream = @ptrCast(words.ptr);
    const text_start = @as(u64, header_words) + stream.stop_id_count + stream.stop_count;
    if (text_start > words.len) return false;
    return stream.stop_count == 0 or words[@intCast(text_start - 1)] <= 4 * (words.len - text_start);
}

noinline fn feed(call: *Call, words: []u32) Call.Error!void {
    if (Call.checks_requests and !isStream(words)) return call.refuse("the buffer is not a stream: start one", 0, 0);
    const stream: *core.PreparedStream = @ptrCast(words.ptr);
    const stop_ids = words.ptr + header_words;
    const stop_ends = stop_ids + stream.stop_id_count;
    var flags = stream.flags;
    flags.flush = call.flags.flush;
    try prepare(call);
    const ids = call.ids();
    // Room to widen the text is found first, so that a failure leaves the stream as it was.
    const units = if (call.isUtf16()) try call.alloc(u16, call.capacity()) else undefined;
    const code = core.decode_until(
        call.encoder,
        @ptrCast(&stream.state),
        ids.ptr,
        ids.len,
        flags,
        @ptrCast(stop_ends + stream.stop_count),
        stop_ends,
        stream.stop_count,
        stop_ids,
        stream.stop_id_count,
        call.output(u8),
        call.capacity(),
        &call.result,
    );
    try check(call, code);
    if (call.isUtf16()) texts.widenInto(call, units);
}
