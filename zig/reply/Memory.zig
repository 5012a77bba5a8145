//! A reply's memory. Nothing is freed before the reply is, so a slice of a buffer outlives the buffer's growth.

const Memory = @This();
const Lender = @import("../base/Lender.zig");

const block_size_min = 32_000;
const alignment = 8;

lender: Lender,
free: []u8 = &.{},
/// Once set, writes have been lost, and the reply is of no more use.
has_failed: bool = false,

pub inline fn alloc(memory: *Memory, comptime T: type, count: usize) error{OutOfMemory}![]T {
    const items: [*]T = @ptrCast(@alignCast(memory.take(count *| @sizeOf(T)) orelse return error.OutOfMemory));
    return items[0..count];
}

pub noinline fn copy(memory: *Memory, bytes: []const u8) error{OutOfMemory}![]const u8 {
    const room = try memory.alloc(u8, bytes.len);
    @memcpy(room, bytes);
    return room;
}

pub noinline fn take(memory: *Memory, wanted: usize) ?[*]u8 {
    const size = (wanted +| (alignment - 1)) & ~@as(usize, alignment - 1);
    if (size >= memory.free.len) {
        const block_size = @max(size, block_size_min);
        const block = memory.lender.take(block_size / @sizeOf(u32)) orelse {
            memory.has_failed = true;
            return null;
        };
        memory.free = @as([*]u8, @ptrCast(block))[0..block_size];
    }
    defer memory.free = memory.free[size..];
    return memory.free.ptr;
}
