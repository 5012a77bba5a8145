//! A status as the kind of error that a host throws, and a message that suits an app.

const features = @import("../features.zig");
const raw = @import("../base/bytes.zig");
const status = @import("../base/status.zig");
const utf8 = @import("../base/utf8.zig");
const records = @import("records.zig");
const system = @import("system.zig");
const Code = status.Code;
const Failure = records.Failure;

pub const closed = @backingInt(records.Status.closed);
pub const out_of_memory = @backingInt(records.Status.out_of_memory);
pub const call_missing = @backingInt(records.Status.call_missing);

/// Of each status from `call_missing` up to those of missing features.
const kinds = table: {
    const first_error_at: usize = 1 - call_missing;
    var table: [first_error_at + status.errors.len]u8 = @splat(@backingInt(records.Kind.invalid_argument));
    for ([_]records.Kind{ .feature_missing, .out_of_memory, .closed }, 0..) |kind, at| table[at] = @backingInt(kind);
    for (status.errors, first_error_at..) |err, at| table[at] = @backingInt(@as(records.Kind, switch (err) {
        error.NotTok, error.IsJson, error.IsHtml, error.IsDraftTok, error.IsGzip, error.Truncated => .bad_file,
        error.Damaged, error.TooNew, error.Malformed, error.LimitFileSize, error.LimitVocabulary => .bad_file,
        error.LimitTokenSize, error.LimitSteps, error.LimitGrowth => .bad_file,
        error.UnknownId => .unknown_id,
        error.LimitInputSize, error.LimitOutputSize, error.LimitRows, error.LimitChat, error.LimitWork => .limit,
        error.NoChatTemplate, error.ChatFailed, error.ChatUnsupported, error.ChatRole => .chat_template,
        else => .invalid_argument,
    }));
    break :table table;
};

/// Starts a failure with no message.
pub noinline fn begin(failure: *Failure, code: Code) void {
    failure.status = code;
    failure.detail = 0;
    failure.message_size = 0;
    failure.message[0] = 0;
    // Only the hosts of native libraries tell errors apart.
    if (system.is_wasm) return;
    const at: usize = @intCast(code - call_missing);
    failure.kind = if (at < kinds.len) @fromBackingInt(kinds[at]) else .feature_missing;
}

/// Adds as many whole characters as fit.
pub noinline fn append(failure: *Failure, text: []const u8) void {
    var size = @min(text.len, failure.message.len - 1 - failure.message_size);
    while (size < text.len and size != 0 and utf8.continues(text[size])) size -= 1;
    @memcpy(failure.message[failure.message_size..][0..size], text[0..size]);
    failure.message_size += @intCast(size);
    failure.message[failure.message_size] = 0;
}

/// Adds what is valid of a user's text, up to its first control character.
pub fn appendLine(failure: *Failure, text: []const u8) void {
    var size: usize = 0;
    while (size < text.len and text[size] >= ' ') size += 1;
    append(failure, text[0..utf8.validSize(text[0..size])]);
}

/// Each # in `message` stands for the next of the numbers.
pub noinline fn format(failure: *Failure, message: [*:0]const u8, first: usize, second: usize) void {
    var number = first;
    var at = message;
    while (at[0] != 0) : (at += 1) {
        var buffer: [raw.digit_count_max]u8 = undefined;
        append(failure, if (at[0] == '#') raw.digitsOf(number, &buffer) else at[0..1]);
        if (at[0] == '#') number = second;
    }
}

/// With the status's own message. `detail` is the `result` that came with it.
pub noinline fn explain(failure: *Failure, code: Code, detail: usize) void {
    begin(failure, code);
    failure.detail = @bitCast(@as(u32, @truncate(detail)));
    format(failure, if (code == out_of_memory)
        "out of memory: pass less at a time"
    else if (!system.is_wasm and code == closed)
        "the tokenizer is closed: open another"
    else if (features.is_add_on) "the call failed with status #" else status.message(code), @abs(code), 0);
    if (code == comptime status.code(error.InvalidUtf8)) format(failure, " (at byte offset #)", detail, 0);
}

pub inline fn explainOpening(failure: *Failure, code: Code) void {
    explain(failure, code, 0);
    if (code == comptime status.code(error.BadArgument)) format(failure, ": the cache size is at most 1 GiB", 0, 0);
}
