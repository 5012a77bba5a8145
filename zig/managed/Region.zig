//! The memory of a worker's call. It is handed out like a stack, from as many blocks as the call needs.

const Region = @This();
const std = @import("std");
const Blocks = @import("Blocks.zig");
const system = @import("system.zig");
const Block = Blocks.Block;

/// Asking the system takes longer than a short call, so natively blocks come in a few sizes, and are kept.
const keeps_blocks = !system.is_wasm;
const block_size_min = 1 << 16;
const kept_block_size_max = 8 << 20;
const kept_size_max = 16 << 20;

/// How much is in use, for `rewind`.
pub const Mark = struct { block: ?*Block, top: usize, end: usize };

used: Blocks,
top: usize,
end: usize,
kept: if (keeps_blocks) Blocks else void,
kept_size: if (keeps_blocks) usize else void,

/// `first` serves until it runs out.
pub inline fn init(source: Blocks.Source, first: []align(system.alignment) u8) Region {
    return .{
        .used = .{ .source = source },
        .top = @intFromPtr(first.ptr),
        .end = @intFromPtr(first.ptr) + first.len,
        .kept = if (keeps_blocks) .{ .source = source },
        .kept_size = if (keeps_blocks) 0,
    };
}

pub noinline fn take(region: *Region, count: usize, item_size: usize) ?system.Bytes {
    const wanted = std.math.mulWide(usize, count, item_size);
    if (wanted > size_max) return null;
    const size = (@as(usize, @intCast(wanted)) + system.alignment - 1) & ~@as(usize, system.alignment - 1);
    if (size > region.end - region.top) {
        const block = region.borrow(@max(size, block_size_min - @sizeOf(Block))) orelse return null;
        region.top = @intFromPtr(block.bytes());
        region.end = @intFromPtr(block) + block.size;
    }
    defer region.top += size;
    return @ptrFromInt(region.top);
}

const size_max = @min(~@as(usize, 0) - block_size_min, 1 << 46);

/// A block by itself, which may be given back before the call ends.
pub fn borrow(region: *Region, size: usize) ?*Block {
    if (!keeps_blocks or size > kept_block_size_max - @sizeOf(Block)) return region.used.add(size);
    var whole_size: usize = block_size_min;
    while (whole_size < size + @sizeOf(Block)) whole_size *= 2;
    var next = region.kept.last;
    while (next) |block| : (next = block.next) if (block.size == whole_size) {
        region.kept.unlink(block);
        region.kept_size -= whole_size;
        region.used.put(block);
        return block;
    };
    return region.used.add(whole_size - @sizeOf(Block));
}

pub noinline fn giveBack(region: *Region, block: *Block) void {
    region.used.unlink(block);
    if (!keeps_blocks or block.size > @min(kept_block_size_max, kept_size_max - region.kept_size)) {
        return Blocks.discard(region.used.source, block);
    }
    region.kept.put(block);
    region.kept_size += block.size;
}

pub inline fn mark(region: *const Region) Mark {
    return .{ .block = region.used.last, .top = region.top, .end = region.end };
}

/// Gives back all that came after `place`.
pub fn rewind(region: *Region, place: *const Mark) void {
    while (region.used.last != place.block) region.giveBack(region.used.last.?);
    region.top = place.top;
    region.end = place.end;
}

pub fn deinit(region: *Region) void {
    region.used.discardAll();
    region.kept.discardAll();
}
