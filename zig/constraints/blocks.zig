//! Large blocks of 32-bit words, without the code that each type of `Allocator.alloc` costs.

const std = @import("std");

pub noinline fn take(allocator: std.mem.Allocator, word_count: usize) error{OutOfMemory}![*]u32 {
    return @ptrCast(@alignCast(allocator.rawAlloc(word_count * 4, .@"16", 0) orelse return error.OutOfMemory));
}

pub noinline fn give(allocator: std.mem.Allocator, words: [*]u32, word_count: usize) void {
    allocator.rawFree(@ptrCast(words[0..word_count]), .@"16", 0);
}
