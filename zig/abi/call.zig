//! What the C functions share. They turn pointers into slices and errors into codes, and decide nothing.

const Text = @import("../base/Text.zig");
const Options = @import("../base/options.zig").Options;
const status = @import("../base/status.zig");
const Batch = @import("../prompt/Batch.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const Code = status.Code;
const Error = status.Error;

/// C allows NULL for an empty array, and a slice does not.
pub inline fn slice(comptime T: type, pointer: ?[*]const T, size: usize) []T {
    return @constCast(pointer orelse return &.{})[0..size];
}

/// Starts a call on one text, or two.
pub fn beginTexts(
    encoder: *Encoder,
    first: []const u8,
    second: ?[]const u8,
    options: Options,
    texts: *[2]Text,
) Error![]const Text {
    try encoder.beginInAnyForm(first, options);
    texts[0] = try encoder.inputText(first, 0);
    try encoder.work.fuel.allow((second orelse return texts[0..1]).len);
    texts[1] = try encoder.inputText(second.?, first.len);
    return texts;
}

/// Starts a call that validates only as much of its text as it reads.
pub fn beginUnchecked(encoder: *Encoder, text: []const u8, options: Options) Error![]const u8 {
    try encoder.beginInAnyForm(text, options);
    return encoder.transcoded(text);
}

pub fn beginBatch(
    encoder: *Encoder,
    texts: ?[*]const u8,
    text_ends: ?[*]const u32,
    text_count: usize,
    options: Options,
) Error!Batch {
    const ends = slice(u32, text_ends, text_count);
    const bytes = slice(u8, texts, if (ends.len == 0) 0 else ends[ends.len - 1]);
    try encoder.beginInAnyForm(bytes, options);
    return .{ .bytes = bytes, .ends = ends };
}

pub fn failure(encoder: *Encoder, err: Error, result: *usize) Code {
    // Twice what was lacking, so that few repeats are needed.
    const scratch_size = 2 * encoder.work.scratch.needed + 4096;
    result.* = if (err == error.MemoryTooSmall) @intCast(@min(scratch_size, ~@as(usize, 0))) else encoder.work.detail;
    return status.code(err);
}

pub fn sized(size: usize, capacity: usize, result: *usize) Code {
    result.* = size;
    return if (size > capacity) status.code(error.OutputTooSmall) else 0;
}

/// Ends a call whose words went through the encoder's output.
pub fn finishIds(encoder: *Encoder, outcome: Error!void, result: *usize) Code {
    outcome catch |err| return failure(encoder, err, result);
    const output = &encoder.work.output;
    output.flush();
    return sized(output.count(), output.capacity, result);
}

pub fn finishText(encoder: *Encoder, outcome: Error![]const u8, output: ?[*]u8, capacity: usize, result: *usize) Code {
    const text = outcome catch |err| return failure(encoder, err, result);
    if (text.len <= capacity and output != null) @memcpy(output.?, text);
    return sized(text.len, capacity, result);
}

pub fn finishNumber(encoder: *Encoder, outcome: Error!usize, result: *usize) Code {
    result.* = outcome catch |err| return failure(encoder, err, result);
    return 0;
}
