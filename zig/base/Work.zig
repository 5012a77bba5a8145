//! The parts of a call's state that every stage is handed.

const Work = @This();
const features = @import("../features.zig");
const Arena = @import("Arena.zig");
const Fuel = @import("Fuel.zig");
const Output = @import("Output.zig");
const Stretches = @import("Stretches.zig");
const Text = @import("Text.zig");
const padding = @import("padding.zig");
const Tracking = @import("tracking.zig").Tracking;

pub const can_continue = features.has(.prepend) and features.tracking;

scratch: Arena,
fuel: Fuel,
/// The address at which the caller's text ends. Reading ahead is safe everywhere else.
input_end: usize,
tracking: Tracking,
/// Only where `tracking` guards.
stretches: *const Stretches,
/// Whether offsets are in bytes.
counts_bytes: bool,
/// Whether no prefix is added to the start of the text.
is_continuation: if (can_continue) bool else void,
/// The answer that goes with an error, such as an offset.
detail: usize,
output: Output,

pub fn begin(work: *Work, input: []const u8) error{LimitInputSize}!void {
    work.scratch.top = work.scratch.start;
    work.fuel = .{};
    work.detail = 0;
    work.input_end = @intFromPtr(input.ptr) +% input.len;
    work.tracking = .off;
    work.output.sendTo(&.{});
    try work.fuel.allow(input.len);
}

pub inline fn setContinuation(work: *Work, is_continuation: bool) void {
    if (can_continue) work.is_continuation = is_continuation;
}

/// Whether `text` starts a continuation.
pub inline fn continues(work: *const Work, text: *const Text) bool {
    return can_continue and work.is_continuation and text.origin_size != 0;
}

pub inline fn canOverread(work: *const Work, text: []const u8) bool {
    return padding.clears(work.input_end, text);
}

/// `text`, which is the caller's or in scratch; with a copy of its bytes, if it ends too near the end of the caller's.
pub inline fn padded(work: *Work, text: Text) Arena.Error!padding.Piece {
    return .of(try work.paddedBytes(text.bytes), text);
}

fn paddedBytes(work: *Work, text: []const u8) Arena.Error!padding.Bytes {
    if (work.canOverread(text)) return padding.Piece.before(work.input_end, .{ .bytes = text }).bytes();
    return padding.inArena(u8, &work.scratch, try work.join(text, ""));
}

pub fn join(work: *Work, first: []const u8, second: []const u8) Arena.Error![]u8 {
    const copy = try work.scratch.alloc(u8, first.len + second.len);
    @memcpy(copy[0..first.len], first);
    @memcpy(copy[first.len..], second);
    return copy;
}

pub inline fn isUntrusted(work: *const Work, text: *const Text, start: usize, end: usize) bool {
    return work.tracking.guards() and work.stretches.touchesUntrusted(text, start, end);
}

/// Outputs the token that stands for `text.bytes[start..end]`.
pub inline fn emit(work: *Work, id: u32, text: *const Text, start: usize, end: usize) void {
    if (work.tracking.wantsOffsets()) work.emitAt(id, text.span(start, end)) else work.output.push(id);
}

pub fn emitAt(work: *Work, id: u32, place: Text.Range) void {
    if (!work.tracking.wantsOffsets()) return work.output.push(id);
    if (!work.tracking.guards()) return work.output.pushToken(id, place, Output.Token.unmeasured, 0);
    for ([_]u32{ id, place.start, place.end }) |word| work.output.push(word);
}
