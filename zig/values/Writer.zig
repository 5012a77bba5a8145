//! Writes a value tree into memory that may be too small. It then only counts, and the caller comes again with enough.

const Writer = @This();
const Tag = @import("tree.zig").Tag;

memory: []u8,
size: usize = 0,

pub inline fn fits(writer: *const Writer) bool {
    return writer.size <= writer.memory.len;
}

pub noinline fn bytes(writer: *Writer, more: []const u8) void {
    const start = writer.size;
    writer.size +|= more.len;
    if (writer.fits()) @memcpy(writer.memory[start..writer.size], more);
}

pub noinline fn byte(writer: *Writer, value: u8) void {
    writer.bytes(&.{value});
}

pub inline fn tag(writer: *Writer, value: Tag) void {
    writer.byte(@backingInt(value));
}

pub noinline fn long(writer: *Writer, value: u64) void {
    writer.bytes(@ptrCast(&value));
}

/// Leaves room for a size or a count, and returns where that ends.
pub noinline fn reserve(writer: *Writer) usize {
    writer.size +|= 4;
    return writer.size;
}

/// Fills in what `reserve` left.
pub noinline fn set(writer: *Writer, end: usize, number: usize) void {
    if (writer.fits()) writer.memory[end - 4 ..][0..4].* = @bitCast(@as(u32, @truncate(number)));
}

/// Fills it in with the size of what has come since.
pub noinline fn endText(writer: *Writer, start: usize) void {
    writer.set(start, writer.size - start);
}
