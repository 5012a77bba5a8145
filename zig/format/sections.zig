//! Finds sections in a `.tok` that may never have been opened. Every format version lays out the descriptors alike.

const raw = @import("../base/bytes.zig");
const File = @import("File.zig");
const Numbers = @import("Numbers.zig");

const absent: File.Descriptor = .{ .kind = 0, .flags = 0, .width = 0, .count = 0, .offset = 0, .size = 0 };

pub fn descriptors(file: []const u8) []align(1) const File.Descriptor {
    if (file.len < @sizeOf(File.Header)) return &.{};
    const room = (file.len - @sizeOf(File.Header)) / @sizeOf(File.Descriptor);
    const first: [*]align(1) const File.Descriptor = @ptrCast(file.ptr + @sizeOf(File.Header));
    return first[0..@min(room, raw.load(File.Header, file.ptr).section_count)];
}

noinline fn find(file: []const u8, kind: u32) *align(1) const File.Descriptor {
    for (descriptors(file)) |*found| {
        if (found.kind == kind and found.offset <= file.len and found.size <= file.len - found.offset) return found;
    }
    return &absent;
}

/// None, for a section that is absent or lies outside the file.
pub inline fn bytes(file: []const u8, kind: u32) []const u8 {
    const found = find(file, kind);
    return file[found.offset..][0..found.size];
}

pub noinline fn numbers(file: []const u8, kind: u32) Numbers {
    const found = find(file, kind);
    if (found.width -% 1 >= 4) return .{};
    return .{ .data = file.ptr + found.offset, .count = found.size / found.width, .width = found.width, .flags = found.flags };
}
