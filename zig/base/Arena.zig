//! Hands out the caller's memory, like a stack. Every block is aligned to a cache line, and `overread` bytes after it
//! may be read.

const Arena = @This();
const builtin = @import("builtin");
const bytes = @import("bytes.zig");

pub const alignment = 64;
pub const overread = 64;
/// Phones have none to give.
pub const has_huge_pages = builtin.os.tag == .linux and builtin.cpu.arch == .x86_64;
pub const huge_page_size = 2 << 20;
pub const Error = error{MemoryTooSmall};

start: usize,
top: usize,
end: usize,
/// After a failure: the size that would have been enough so far.
needed: u64 = 0,

pub fn init(memory: ?*anyopaque, size: usize) Arena {
    const start = aligned(@intFromPtr(memory));
    const usable = (size -| (alignment + overread)) & ~@as(usize, alignment - 1);
    return .{ .start = start, .top = start, .end = start + usable };
}

inline fn aligned(size: usize) usize {
    return (size + alignment - 1) & ~@as(usize, alignment - 1);
}

pub inline fn free(arena: *const Arena) usize {
    return arena.end - arena.top;
}

/// Records that `size` more bytes were wanted.
pub fn fail(arena: *Arena, size: u64) Error {
    arena.needed = arena.top - arena.start + size;
    return error.MemoryTooSmall;
}

/// Null and not an error, because WASM returns an error with a payload through memory.
fn take(arena: *Arena, count: usize, item_size: usize) ?[*]align(alignment) u8 {
    const size = @as(u64, count) * item_size;
    if (size > arena.free()) {
        arena.needed = arena.top - arena.start + size;
        return null;
    }
    defer arena.top += aligned(@intCast(size));
    return @ptrFromInt(arena.top);
}

pub inline fn alloc(arena: *Arena, comptime T: type, count: usize) Error![]T {
    const items: [*]T = @ptrCast(arena.take(count, @sizeOf(T)) orelse return error.MemoryTooSmall);
    return items[0..count];
}

/// Like `alloc`, with every byte set to `byte`, up to the end of the last cache line.
pub inline fn filled(arena: *Arena, comptime T: type, count: usize, byte: u8) Error![]T {
    const items = try arena.alloc(T, count);
    fillLines(@ptrCast(items.ptr), count * @sizeOf(T), byte);
    return items;
}

fn fillLines(to: [*]u8, size: usize, byte: u8) void {
    bytes.fillLines(to, size, byte);
}

noinline fn takePlanned(arena: *Arena, size: usize, fill: ?u8) [*]align(alignment) u8 {
    const block = arena.take(size, 1) orelse @trap();
    if (fill) |byte| bytes.fillLarge(block, size, byte);
    return block;
}

/// A block that a `memorySize` has counted, so it cannot fail; filled like `filled`, unless `fill` is null.
pub inline fn planned(arena: *Arena, comptime T: type, count: usize, fill: ?u8) []T {
    return @as([*]T, @ptrCast(arena.takePlanned(count * @sizeOf(T), fill)))[0..count];
}

/// Gives back all from the address `end` on.
pub inline fn keepUpTo(arena: *Arena, end: *const anyopaque) void {
    arena.top = aligned(@intFromPtr(end));
}
