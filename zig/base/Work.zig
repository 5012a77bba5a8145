//! What one call changes: its scratch, its allowance of work and its output.

const Work = @This();
const features = @import("../features.zig");
const Arena = @import("Arena.zig");
const Text = @import("Text.zig");
const bytes = @import("bytes.zig");
const limits = @import("limits.zig");

/// What the spans of a text are for.
pub const Tracking = enum {
    off,
    /// Offsets as the reference gives them: a rewritten character may point at only a part of its source.
    offsets,
    /// Offsets that cover the whole source of each character.
    coverage,
    /// Spans count untrusted bytes only, so a span that is not empty touches untrusted text.
    trust,
};

/// A token with offsets, as it stands in the output.
pub const Token = extern struct {
    id: u32,
    span: Text.Range,
    /// The whitespace at each end of the token's text, or `unmeasured`.
    leading: u32,
    trailing: u32,

    pub const unmeasured = 0xFFFFFFFF;
    pub const word_count = @sizeOf(Token) / 4;
};

pub const stage_size = 1024;
/// Room past `stage_size` for the ids of one short piece, and for whole-block copies of them.
pub const stage_slack = 128;

scratch: Arena,
fuel: i64,
/// The address at which the caller's text ends. Reading ahead is safe everywhere else.
input_end: usize,
tracking: Tracking,
/// Whether offsets are in bytes.
counts_bytes: bool,
/// The answer that goes with an error, such as an offset.
detail: usize,

output: [*]u32,
capacity: usize,
/// Words that have left the stage. Those past `capacity` are only counted.
flushed: usize,
staged: usize,
stage: [stage_size + stage_slack]u32,

pub fn begin(work: *Work, input: []const u8) error{LimitInputSize}!void {
    work.scratch.top = work.scratch.start;
    work.fuel = limits.work_base;
    work.detail = 0;
    work.input_end = @intFromPtr(input.ptr) +% input.len;
    work.tracking = .off;
    work.sendTo(&.{});
    try work.allow(input.len);
}

/// Takes on `size` more bytes of input.
pub fn allow(work: *Work, size: u64) error{LimitInputSize}!void {
    if (size > limits.input_size_max) return error.LimitInputSize;
    work.fuel += @intCast(limits.work_per_byte * size);
}

pub inline fn sendTo(work: *Work, output: []u32) void {
    work.output = output.ptr;
    work.capacity = output.len;
    work.flushed = 0;
    work.staged = 0;
}

pub inline fn spend(work: *Work, amount: usize) error{LimitWork}!void {
    work.fuel -= @intCast(amount);
    if (work.fuel < 0) return error.LimitWork;
}

/// Whether `Arena.overread` bytes after `text` may be read.
pub inline fn canOverread(work: *const Work, text: []const u8) bool {
    return work.input_end -% (@intFromPtr(text.ptr) + text.len) >= Arena.overread;
}

/// `text`, or a copy of it in scratch, such that reading ahead is safe.
pub fn padded(work: *Work, text: []const u8) Arena.Error![]const u8 {
    return if (work.canOverread(text)) text else work.join(text, "");
}

pub fn join(work: *Work, first: []const u8, second: []const u8) Arena.Error![]u8 {
    const copy = try work.scratch.alloc(u8, first.len + second.len);
    @memcpy(copy[0..first.len], first);
    @memcpy(copy[first.len..], second);
    return copy;
}

pub inline fn count(work: *const Work) usize {
    return work.flushed +| work.staged;
}

fn deliver(work: *Work, words: []const u32) void {
    const size = @min(words.len, work.capacity -| work.flushed);
    if (size != 0) @memcpy(work.output[work.flushed..][0..size], words[0..size]);
    work.flushed +|= words.len;
}

pub fn flush(work: *Work) void {
    work.deliver(work.stage[0..work.staged]);
    work.staged = 0;
}

/// `words` may be read ahead of. Afterwards the stage has `stage_slack` places free.
pub inline fn pushAll(work: *Work, words: []const u32) void {
    if (work.staged + words.len > stage_size) {
        work.flush();
        return work.deliver(words);
    }
    bytes.copyOver(@ptrCast(work.stage[work.staged..].ptr), @ptrCast(words.ptr), 4 * words.len);
    work.staged += words.len;
}

pub fn push(work: *Work, word: u32) void {
    if (work.staged >= stage_size + stage_slack / 2) work.flush();
    work.stage[work.staged] = word;
    work.staged += 1;
}

pub inline fn wantsOffsets(work: *const Work) bool {
    return features.tracking and (work.tracking == .offsets or work.tracking == .coverage);
}

pub inline fn guards(work: *const Work) bool {
    return features.has(.parts) and work.tracking == .trust;
}

/// Outputs the token that stands for `text.bytes[start..end]`.
pub inline fn emit(work: *Work, id: u32, text: *const Text, start: usize, end: usize) void {
    if (work.wantsOffsets()) work.pushToken(id, span(text, start, end), Token.unmeasured, 0) else work.push(id);
}

pub fn pushToken(work: *Work, id: u32, range: Text.Range, leading: u32, trailing: u32) void {
    for ([_]u32{ id, range.start, range.end, leading, trailing }) |word| work.push(word);
}

/// The place of `text.bytes[start..end]` in the original text. A fallback byte of a prefix can lie past the end.
pub fn span(text: *const Text, start: usize, end: usize) Text.Range {
    const spans = text.tracked().?;
    const last = text.bytes.len - 1;
    return .{ .start = spans[@min(start, last)].start, .end = spans[@min(end -| 1, last)].end };
}

pub inline fn isUntrusted(work: *const Work, text: *const Text, start: usize, end: usize) bool {
    if (!work.guards()) return false;
    const range = span(text, start, end);
    return range.start != range.end;
}
