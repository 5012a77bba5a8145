//! Memory from one source that is given back together: a tokenizer's, a call's or an object's.

const Blocks = @This();
const Allocator = @import("records.zig").Allocator;
const system = @import("system.zig");

/// It stands before its bytes.
pub const Block = extern struct {
    next: ?*Block align(system.alignment),
    /// With this header.
    size: usize,

    pub inline fn bytes(block: *Block) system.Bytes {
        return @ptrCast(@as([*]Block, @ptrCast(block)) + 1);
    }

    pub inline fn of(start: *const anyopaque) *Block {
        return @ptrFromInt(@intFromPtr(start) - @sizeOf(Block));
    }
};

/// A WASM module has only its own memory.
pub const Source = if (system.is_wasm) struct {} else Allocator;

source: Source,
last: ?*Block = null,

pub inline fn add(blocks: *Blocks, size: usize) ?*Block {
    return blocks.addAs(size, .sparse);
}

/// Dense memory will be written from its start on. So will growing memory, but most of it maybe never.
pub const Use = enum { sparse, dense, growing };

pub noinline fn addAs(blocks: *Blocks, size: usize, use: Use) ?*Block {
    const least_size = size +| @sizeOf(Block);
    const whole_size = if (use == .dense) system.denseSize(least_size) else least_size;
    const memory: ?*anyopaque = if (!system.is_wasm and blocks.source.allocate != null)
        blocks.source.allocate.?(blocks.source.context, whole_size)
    else if (!system.is_wasm and use != .sparse)
        system.allocateDense(whole_size, if (use == .growing) 512 << 10 else 0)
    else
        system.allocate(whole_size);
    const block: *Block = @ptrCast(@alignCast(memory orelse return null));
    block.size = whole_size;
    blocks.put(block);
    return block;
}

pub inline fn put(blocks: *Blocks, block: *Block) void {
    block.next = blocks.last;
    blocks.last = block;
}

/// Takes one of these blocks off the list.
pub fn unlink(blocks: *Blocks, block: *Block) void {
    var link = &blocks.last;
    while (link.* != block) link = &link.*.?.next;
    link.* = block.next;
}

/// Gives back a block that is on no list.
pub fn discard(source: Source, block: *Block) void {
    if (!system.is_wasm and source.allocate != null) return source.deallocate.?(source.context, block, block.size);
    system.deallocate(@ptrCast(block), block.size);
}

/// It takes a copy, as the list may lie in one of its own blocks.
pub fn discardAll(blocks: Blocks) void {
    const source = blocks.source;
    var next = blocks.last;
    while (next) |block| {
        next = block.next;
        discard(source, block);
    }
}
