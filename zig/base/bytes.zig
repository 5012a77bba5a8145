//! Primitives on raw bytes, with vectors where the build has them. They are `inline` because a small build would leave
//! them as calls.

const std = @import("std");
const builtin = @import("builtin");
const features = @import("../features.zig");

pub const simd = features.has(.simd);
/// Whether to take the shortcuts that gain too little for their size where the code is downloaded with a page.
pub const lavish = features.fast and !builtin.cpu.arch.isWasm();
pub const lanes = if (builtin.cpu.has(.x86, .avx2)) 32 else 16;
pub const Vector = @Vector(lanes, u8);

comptime {
    std.debug.assert(builtin.cpu.arch.endian() == .little);
}

pub inline fn load(comptime T: type, at: [*]const u8) T {
    return @as(*align(1) const T, @ptrCast(at)).*;
}

pub inline fn store(comptime T: type, at: [*]u8, value: T) void {
    @as(*align(1) T, @ptrCast(at)).* = value;
}

pub inline fn splat(byte: u8) Vector {
    return @splat(byte);
}

/// One bit for each lane, the first lane lowest.
pub inline fn bits(flags: @Vector(lanes, bool)) u32 {
    return @as(@Int(.unsigned, lanes), @bitCast(flags));
}

/// 1 or 0. It hides that from the compiler, which would turn arithmetic on it back into a branch.
pub inline fn unbranched(condition: bool) u32 {
    const number: u32 = @intFromBool(condition);
    if (comptime !builtin.cpu.arch.isAARCH64() and builtin.cpu.arch != .x86_64) return number;
    return asm (""
        : [same] "=r" (-> u32),
        : [number] "0" (number),
    );
}

const ramp: [64]u8 = @as([32]u8, @splat(0)) ++ @as([32]u8, @splat(0xFF));

/// 32 bytes: `size` zeros and then 0xFF, which UTF-8 never has. ORed in, they blank out what follows a short string.
pub inline fn blanks(size: usize) [*]const u8 {
    return @as([*]const u8, &ramp) + (32 - size);
}

/// Copies in whole blocks, so it may read and write up to 16 bytes too many.
pub inline fn copyOver(to: [*]u8, from: [*]const u8, size: usize) void {
    const Block = if (simd) @Vector(16, u8) else u64;
    var done: usize = 0;
    while (true) {
        store(Block, to + done, load(Block, from + done));
        done += @sizeOf(Block);
        if (done >= size) return;
    }
}

pub inline fn copy32(to: [*]u8, from: [*]const u8) void {
    const Block = if (simd) Vector else u64;
    inline for (0..32 / @sizeOf(Block)) |index| {
        store(Block, to + index * @sizeOf(Block), load(Block, from + index * @sizeOf(Block)));
    }
}

/// Fills whole cache lines. The stores are volatile to keep them from becoming a call to a bytewise memset.
pub inline fn fillLines(to: [*]u8, size: usize, byte: u8) void {
    const Block = if (simd) @Vector(16, u8) else u64;
    const block: Block = if (simd) @splat(byte) else @as(u64, byte) * 0x0101010101010101;
    var done: usize = 0;
    while (done < size) : (done += 64) {
        const line: *volatile [64 / @sizeOf(Block)]Block = @ptrCast(@alignCast(to + done));
        inline for (0..line.len) |index| line[index] = block;
    }
}

/// `fillLines` for a large block. WASM has an instruction for that, which is slow to start.
pub inline fn fillLarge(to: [*]u8, size: usize, byte: u8) void {
    if (comptime !builtin.cpu.has(.wasm, .bulk_memory)) return fillLines(to, size, byte);
    @memset(to[0 .. (size + 63) & ~@as(usize, 63)], byte);
}

pub const can_prefetch = !builtin.cpu.arch.isWasm();

/// Starts to fetch the cache line of `address`, which must be readable. WASM has no instruction for it, so it reads;
/// such reads overlap only in a loop that does nothing else.
pub inline fn prefetch(address: *const anyopaque) void {
    if (can_prefetch) {
        // On x86, more lines can be on their way to the second cache than to the first.
        @prefetch(@as(*const u8, @ptrCast(address)), .{ .locality = if (builtin.cpu.arch.isX86()) 2 else 3 });
    } else {
        _ = @as(*const volatile u8, @ptrCast(address)).*;
    }
}

/// `prefetch` for a text that is read in vectors. Those of x86 have 32 bytes, and so often lie in two lines.
pub inline fn prefetchText(address: [*]const u8) void {
    prefetch(address);
    if (comptime builtin.cpu.arch.isX86()) prefetch(address + 31);
}

pub inline fn least(comptime count: usize, numbers: *const [count]u32) u32 {
    if (simd and features.fast) return @reduce(.Min, @as(@Vector(count, u32), numbers.*));
    var result = numbers[0];
    for (numbers[1..]) |number| result = @min(result, number);
    return result;
}

/// `first`, and then all of `words` but the last.
pub inline fn shiftIn(first: u32, words: @Vector(4, u32)) @Vector(4, u32) {
    return @shuffle(u32, words, @as(@Vector(4, u32), @splat(first)), [_]i32{ -1, 0, 1, 2 });
}

pub fn commonPrefix(a: []const u8, b: []const u8) usize {
    const size = @min(a.len, b.len);
    var at: usize = 0;
    while (at < size and a[at] == b[at]) at += 1;
    return at;
}

pub inline fn startsWith(text: []const u8, prefix: []const u8) bool {
    return commonPrefix(text, prefix) == prefix.len;
}

pub inline fn equal(a: []const u8, b: []const u8) bool {
    return a.len == b.len and startsWith(a, b);
}

/// Skips whole vectors that hold none of `needles`. The result is at a needle, or near the end of the text.
pub inline fn skipUntil(text: []const u8, from: usize, needles: []const u8) usize {
    var at = from;
    while (simd and at + lanes <= text.len) : (at += lanes) {
        const block = load(Vector, text.ptr + at);
        var found: u32 = 0;
        for (needles) |needle| found |= bits(block == splat(needle));
        if (found != 0) return at + @ctz(found);
    }
    return at;
}

/// The first position from `from` whose byte is at least `floor`, or the end.
pub fn skipBelow(text: []const u8, from: usize, floor: u8) usize {
    var at = from;
    while (simd and at + lanes <= text.len) : (at += lanes) {
        const found = bits(load(Vector, text.ptr + at) >= splat(floor));
        if (found != 0) return at + @ctz(found);
    }
    while (at < text.len and text[at] < floor) at += 1;
    return at;
}

pub const digit_count_max = 20;

/// A number in decimal, at the end of `buffer`.
pub fn digitsOf(number: anytype, buffer: *[digit_count_max]u8) []const u8 {
    var start: usize = buffer.len;
    var rest = number;
    while (start == buffer.len or rest != 0) : (rest /= 10) {
        start -= 1;
        buffer[start] = @intCast('0' + rest % 10);
    }
    return buffer[start..];
}
