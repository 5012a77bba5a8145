//! A call's output of 32-bit words. They gather on a stage that has room for whole-block copies, so that the stages
//! need not check the caller's capacity.

const Output = @This();
const assert = @import("std").debug.assert;
const features = @import("../features.zig");
const Range = @import("Text.zig").Range;
const padding = @import("padding.zig");

/// A token with offsets, as it stands in the output.
pub const Token = extern struct {
    id: u32,
    span: Range,
    /// The whitespace at each end of the token's text, or `unmeasured`.
    leading: u32,
    trailing: u32,
    /// Which of the pre-tokenizer's pieces it lies in, in a call that asks for word ids.
    piece_index: u32,

    pub const unmeasured = 0xFFFFFFFF;
    pub const word_count = @sizeOf(Token) / 4;
};

pub const stage_size = 1024;
/// Room past `stage_size` for the ids of one short piece, and for whole-block copies of them.
pub const stage_slack = 128;

pub const Stage = [stage_size + stage_slack]u32;

destination: [*]u32,
capacity: usize,
/// Words that have left the stage. Those past `capacity` are only counted.
flushed: usize,
staged: usize,
piece_index: if (features.tracking) u32 else void,
stage: *Stage,

pub inline fn sendTo(output: *Output, destination: []u32) void {
    output.destination = destination.ptr;
    output.capacity = destination.len;
    output.flushed = 0;
    output.staged = 0;
}

pub inline fn count(output: *const Output) usize {
    return output.flushed +| output.staged;
}

fn deliver(output: *Output, words: []const u32) void {
    const size = @min(words.len, output.capacity -| output.flushed);
    if (size != 0) @memcpy(output.destination[output.flushed..][0..size], words[0..size]);
    output.flushed +|= words.len;
}

pub fn flush(output: *Output) void {
    output.deliver(output.stage[0..output.staged]);
    output.staged = 0;
}

/// A place for `rewind` and `since`.
pub inline fn mark(output: *Output) usize {
    output.flush();
    return output.flushed;
}

pub inline fn rewind(output: *Output, place: usize) void {
    output.flushed = place;
    output.staged = 0;
}

/// The words from `place` on, or null if the caller had no room for them all.
pub fn since(output: *Output, place: usize) ?[]u32 {
    return if (output.mark() > output.capacity) null else output.destination[place..output.flushed];
}

/// Afterwards the stage has `stage_slack` places free.
pub fn pushAll(output: *Output, words: padding.Words) void {
    if (output.staged + words.len > stage_size) {
        output.flush();
        return output.deliver(@ptrCast(words));
    }
    padding.copy(@ptrCast(output.stage[output.staged..].ptr), @ptrCast(words));
    output.staged += words.len;
}

/// The words on the stage from `start` on.
pub inline fn stagedFrom(output: *const Output, start: usize) padding.Words {
    return padding.within(u32, output.stage, output.stage[start..output.staged]);
}

pub fn push(output: *Output, word: u32) void {
    assert(output.staged <= output.stage.len);
    if (output.staged >= stage_size + stage_slack / 2) output.flush();
    output.stage[output.staged] = word;
    output.staged += 1;
}

pub fn pushToken(output: *Output, id: u32, range: Range, leading: u32, trailing: u32) void {
    for ([_]u32{ id, range.start, range.end, leading, trailing, output.piece_index }) |word| output.push(word);
}

/// Ends a piece, or an added token.
pub inline fn endPiece(output: *Output) void {
    if (features.has(.model_inputs)) output.piece_index +%= 1;
}
