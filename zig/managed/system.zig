//! The system's memory, reached without libc where there is none.

const builtin = @import("builtin");
const std = @import("std");
const Arena = @import("../base/Arena.zig");
const linear_memory = @import("linear_memory.zig");
const linux = std.os.linux;

pub const is_wasm = builtin.cpu.arch.isWasm();
/// A desktop or a server, as against a phone or a page.
pub const has_much_memory = @sizeOf(usize) == 8 and !builtin.abi.isAndroid() and
    (builtin.os.tag == .macos or !builtin.os.tag.isDarwin());
const has_huge_pages = Arena.has_huge_pages;
const huge_page_size = Arena.huge_page_size;

pub const alignment = 16;
pub const Bytes = [*]align(alignment) u8;

extern "kernel32" fn GetProcessHeap() callconv(.winapi) *anyopaque;
extern "kernel32" fn HeapAlloc(heap: *anyopaque, flags: u32, size: usize) callconv(.winapi) ?Bytes;
extern "kernel32" fn HeapFree(heap: *anyopaque, flags: u32, block: Bytes) callconv(.winapi) i32;
extern fn malloc(size: usize) ?Bytes;
extern fn free(block: Bytes) void;

pub fn allocate(size: usize) ?Bytes {
    if (is_wasm) return linear_memory.allocate(size);
    switch (builtin.os.tag) {
        .windows => return HeapAlloc(GetProcessHeap(), 0, size),
        .linux => {
            const kind: linux.MAP = .{ .TYPE = .PRIVATE, .ANONYMOUS = true };
            const address = linux.mmap(null, size, .{ .READ = true, .WRITE = true }, kind, -1, 0);
            if (linux.errno(address) != .SUCCESS) return null;
            // Most of a large block is room in case, and a page that nobody touches should cost nothing.
            if (has_huge_pages and size >= huge_page_size) {
                _ = linux.madvise(@ptrFromInt(address), size, linux.MADV.NOHUGEPAGE);
            }
            return @ptrFromInt(address);
        },
        else => return malloc(size),
    }
}

/// A size for `allocateDense`. A huge page is made sooner than half of it in small ones.
pub inline fn denseSize(size: usize) usize {
    return if (has_huge_pages and size >= huge_page_size / 2) @max(size, huge_page_size) else size;
}

/// For memory that will be written from its start on. Past `small_size`, whole huge pages save it most page faults.
pub fn allocateDense(size: usize, small_size: usize) ?Bytes {
    if (!has_huge_pages or size < small_size + huge_page_size) return allocate(size);
    const mapped = allocate(size +| huge_page_size) orelse return null;
    const lead = (0 -% (@intFromPtr(mapped) + small_size)) % huge_page_size;
    const start = mapped + lead;
    if (lead != 0) _ = linux.munmap(mapped, lead);
    _ = linux.munmap(start + std.mem.alignForward(usize, size, std.heap.page_size_min), huge_page_size - lead);
    _ = linux.madvise(start + small_size, (size - small_size) / huge_page_size * huge_page_size, linux.MADV.HUGEPAGE);
    return @alignCast(start);
}

pub fn deallocate(block: Bytes, size: usize) void {
    if (is_wasm) return linear_memory.deallocate(block);
    switch (builtin.os.tag) {
        .windows => _ = HeapFree(GetProcessHeap(), 0, block),
        .linux => _ = linux.munmap(block, size),
        else => free(block),
    }
}
