//! Writes a changed version of a text into scratch, which it owns until `commit`. Unchanged stretches are copied only
//! once a change follows them, and a text with no change is not copied at all.

const Writer = @This();
const features = @import("../features.zig");
const Arena = @import("Arena.zig");
const Text = @import("Text.zig");
const Work = @import("Work.zig");
const bytes = @import("bytes.zig");

pub const Error = error{ MemoryTooSmall, LimitWork };
const size_max = 1 << 31;
const tracked_byte_size = 1 + @sizeOf(Text.Range);

work: *Work,
source: *Text,
/// How much of the source has been dealt with.
done: usize = 0,
size: usize = 0,
capacity: usize,
origin_size: usize = 0,

pub inline fn init(work: *Work, source: *Text) Writer {
    const free = work.scratch.free();
    const capacity: usize = @min(if (source.tracked() == null) free else free / tracked_byte_size, size_max);
    return .{ .work = work, .source = source, .capacity = capacity & ~@as(usize, Arena.alignment - 1) };
}

inline fn output(writer: *const Writer) [*]u8 {
    return @ptrFromInt(writer.work.scratch.top);
}

/// While writing, spans lie after the whole capacity.
pub inline fn spans(writer: *const Writer) [*]Text.Range {
    return @ptrFromInt(writer.work.scratch.top + writer.capacity);
}

/// The place for the next `size` bytes.
pub inline fn reserve(writer: *Writer, size: u64) Error![*]u8 {
    if (size + 16 > writer.capacity - writer.size) return writer.fail(size);
    return writer.output() + writer.size;
}

fn fail(writer: *Writer, size: u64) Error {
    if (writer.size + size > size_max - 2 * Arena.alignment) return error.LimitWork;
    const likely = writer.size + size + (writer.source.bytes.len - writer.done) + 2 * Arena.alignment;
    return writer.work.scratch.fail(likely * @as(u64, if (writer.source.tracked() == null) 1 else tracked_byte_size));
}

/// Copies the source as it is, up to `end`.
pub fn keep(writer: *Writer, end: usize) Error!void {
    const source = writer.source;
    const kept = source.bytes[writer.done..end];
    const to = try writer.reserve(kept.len);
    if (writer.work.canOverread(kept)) bytes.copyOver(to, kept.ptr, kept.len) else @memcpy(to, kept);
    if (source.tracked()) |from| @memcpy(writer.spans() + writer.size, from[writer.done..end]);
    if (features.has(.prepend) and writer.done < source.origin_size) {
        writer.origin_size = writer.size + @min(source.origin_size, end) - writer.done;
    }
    writer.size += kept.len;
    writer.done = end;
}

/// Adds `string`, made from the source's bytes `start..end`. The reference gives it the offsets of the one at `anchor`.
pub fn put(writer: *Writer, string: []const u8, anchor: usize, start: usize, end: usize) Error!void {
    const to = try writer.reserve(string.len);
    for (string, to) |byte, *place| place.* = byte;
    if (writer.source.tracked()) |from| {
        var span = from[anchor];
        if (end == 0 and !writer.work.tracking.guards()) span.end = span.start;
        if (writer.work.tracking != .offsets and start < end) {
            span = .{ .start = from[start].start, .end = from[end - 1].end };
        }
        for ((writer.spans() + writer.size)[0..string.len]) |*place| place.* = span;
    }
    writer.size += string.len;
    if (features.has(.prepend) and anchor < writer.source.origin_size) writer.origin_size = writer.size;
}

/// Puts `string` in place of the source's bytes `start..end`, with the offsets of the last of them.
pub noinline fn replace(writer: *Writer, start: usize, end: usize, string: []const u8) Error!void {
    try writer.keep(start);
    try writer.put(string, end -| 1, start, end);
    writer.done = end;
}

/// Drops what has been written. The result is the source's bytes `start..end`, where they lie.
pub fn keepOnly(writer: *Writer, start: usize, end: usize) void {
    writer.source.* = writer.source.slice(start, end);
    writer.done = 0;
    writer.size = 0;
}

/// Puts the new text in the place of the source.
pub fn commit(writer: *Writer) Error!void {
    if (writer.done == 0 and writer.size == 0) return;
    const text = writer.source;
    try writer.keep(text.bytes.len);
    try writer.work.fuel.spend(writer.size);
    const written = writer.spans()[0..writer.size];
    const scratch = &writer.work.scratch;
    text.bytes = writer.output()[0..writer.size];
    text.origin_size = writer.origin_size;
    scratch.keepUpTo(text.bytes.ptr + text.bytes.len);
    if (features.tracking and text.tracked() != null) {
        const moved = try scratch.alloc(Text.Range, written.len);
        @memmove(moved, written);
        text.spans = moved.ptr;
    }
}
