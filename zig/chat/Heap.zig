//! Memory that is used again, for a render whose loops make far more than they keep.
//!
//! It marks and sweeps, and moves nothing. Any word that points into a block keeps all of it, so views need no care, and
//! a word that only looks like a pointer costs memory and nothing else.

const Heap = @This();

pub const cell_size = @sizeOf(@import("value.zig").Object);
/// On the owner of a block's first cell, while collecting. The other bits link the blocks that wait to be scanned.
const marked = 1 << 31;

/// The address of the first cell, or 0 until `init`.
cells: usize,
/// For each cell below `frontier`: 0 if it is free, or else one more than the first cell of its block.
owners: [*]u32,
capacity: usize,
frontier: usize,
/// Where the search for free cells goes on.
cursor: usize,
/// Cells since the last collection.
taken: usize,

/// `start` is aligned as a word.
pub fn init(heap: *Heap, start: usize, size: usize) void {
    heap.capacity = size / (cell_size + @sizeOf(u32));
    heap.cells = start;
    heap.owners = @ptrFromInt(start + heap.capacity * cell_size);
}

/// The address of `count` cells, which are at least one, or null.
pub fn take(heap: *Heap, count: usize) ?usize {
    var first = heap.cursor;
    while (heap.cursor < @min(first + count, heap.frontier)) {
        heap.cursor += 1;
        if (heap.owners[heap.cursor - 1] != 0) first = heap.cursor;
    }
    if (first + count > heap.capacity) return null;
    heap.cursor = first + count;
    heap.frontier = @max(heap.frontier, heap.cursor);
    heap.taken += count;
    for (heap.owners[first..heap.cursor]) |*owner| owner.* = @intCast(first + 1);
    return heap.cells + first * cell_size;
}

/// Frees what the words from `roots` up to the first cell don't reach. It waits until enough has been taken to pay for it.
pub fn collect(heap: *Heap, roots: usize) void {
    if (heap.taken < heap.frontier / 2 + (heap.cells - roots) / (4 * cell_size)) return;
    var waiting: u32 = 0;
    var at = roots;
    var end = heap.cells;
    while (true) {
        while (at < end) : (at += @sizeOf(usize)) {
            const cell = (@as(*const usize, @ptrFromInt(at)).* -% heap.cells) / cell_size;
            const block = if (cell < heap.frontier) heap.owners[cell] else 0;
            if (block == 0 or block >= marked or heap.owners[block - 1] >= marked) continue;
            heap.owners[block - 1] = marked | waiting;
            waiting = block;
        }
        if (waiting == 0) break;
        var cell: usize = waiting;
        at = heap.cells + (cell - 1) * cell_size;
        while (cell < heap.frontier and heap.owners[cell] == waiting) cell += 1;
        end = heap.cells + cell * cell_size;
        waiting = heap.owners[waiting - 1] - marked;
    }
    var kept: u32 = 0;
    for (heap.owners[0..heap.frontier], 1..) |*owner, block| {
        if (owner.* >= marked) kept = @intCast(block);
        owner.* = if (owner.* >= marked or owner.* == kept) kept else 0;
    }
    heap.cursor = 0;
    heap.taken = 0;
}

test "a block that is reached through the middle of another stays, and the rest is used again" {
    const testing = @import("std").testing;
    var words: [1024]usize = @splat(0);
    var heap = @import("std").mem.zeroInit(Heap, .{ .owners = @as([*]u32, undefined) });
    heap.init(@intFromPtr(&words[1]), @sizeOf(usize) * (words.len - 1));
    const inner, const dropped, const outer = .{ heap.take(1).?, heap.take(2).?, heap.take(3).? };
    words[0] = outer + 2 * cell_size + 1;
    @as(*usize, @ptrFromInt(outer)).* = inner;
    heap.collect(@intFromPtr(&words));
    try testing.expectEqual(dropped, heap.take(2));
    try testing.expectEqual(outer + 3 * cell_size, heap.take(1));
    try testing.expectEqual(null, heap.take(words.len));
}
