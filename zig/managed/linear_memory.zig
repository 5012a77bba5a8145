//! WASM's memory above the module's own, as blocks that lie end to end. The first free stretch that fits is taken, so
//! the memory grows with what is in use at one time, and never with the number of calls.

const page_size = 1 << 16;
const Header = extern struct { size: usize align(16), is_used: bool };

var start: usize = 0;
var end: usize = 0;

inline fn headerAt(address: usize) *Header {
    return @ptrFromInt(address);
}

pub noinline fn allocate(size: usize) ?[*]align(16) u8 {
    const needed = (size +| 2 * @sizeOf(Header) - 1) & ~@as(usize, @sizeOf(Header) - 1);
    const page_count = @wasmMemorySize(0);
    if (start == 0) start, end = .{ page_count * page_size, page_count * page_size };
    var free_start = start;
    var free_end = start;
    while (free_end != end and free_end - free_start < needed) {
        const header = headerAt(free_end);
        free_end += header.size;
        if (header.is_used) free_start = free_end;
    }
    const used_end = free_start +% needed;
    if (used_end < needed) return null;
    if (used_end < free_end) headerAt(used_end).* = .{ .size = free_end - used_end, .is_used = false };
    if (used_end > end) {
        if (@wasmMemoryGrow(0, (used_end / page_size + 1) -| page_count) < 0) return null;
        end = used_end;
    }
    headerAt(free_start).* = .{ .size = needed, .is_used = true };
    return @ptrFromInt(free_start + @sizeOf(Header));
}

pub inline fn deallocate(block: [*]u8) void {
    headerAt(@intFromPtr(block) - @sizeOf(Header)).is_used = false;
}
