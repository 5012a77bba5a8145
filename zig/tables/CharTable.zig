//! A 16-bit value for each code point, in blocks of 64. Blocks inside one run are shared.

const CharTable = @This();
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const bytes = @import("../base/bytes.zig");
const status = @import("../base/status.zig");
const utf8 = @import("../base/utf8.zig");
const Numbers = @import("../format/Numbers.zig");
const must = status.must;

/// The mask that every value but 0 has a bit of.
pub const any_value = 0xFFFF;
const point_count = 0x110000;
const block_size = 64;
const block_count = point_count / block_size;

/// For each 64 code points, the number of their block. The first two blocks are ASCII.
blocks: [*]const u16,
values: [*]const u16,
value_max: u32,
/// A bit for each value that occurs, modulo 32.
values_seen: u32,
/// For each byte, the bits of the values of all the characters that start with it.
by_first_byte: [*]const u16,

pub inline fn get(table: *const CharTable, point: u32) u32 {
    return table.values[@as(usize, table.blocks[point / block_size]) * block_size + point % block_size];
}

pub const Classified = struct { value: u32, size: u32 };

pub inline fn at(table: *const CharTable, text: []const u8, position: usize) Classified {
    if (text[position] < 0x80) return .{ .value = table.values[text[position]], .size = 1 };
    return table.atWide(text, position);
}

/// The character is not ASCII. Its last byte is its place in its block.
pub inline fn atWide(table: *const CharTable, text: []const u8, position: usize) Classified {
    const char = text.ptr + position;
    if (features.fast and position + 3 <= text.len) {
        if (char[0] < 0xE0) return .{ .value = table.ofTwoBytes(char), .size = 2 };
        if (char[0] < 0xF0) return .{ .value = table.ofThreeBytes(char), .size = 3 };
    }
    return table.lookUp(text, position);
}

pub inline fn ofTwoBytes(table: *const CharTable, char: [*]const u8) u32 {
    return table.inBlock(char[0] & 0x1F, char[1]);
}

pub inline fn ofThreeBytes(table: *const CharTable, char: [*]const u8) u32 {
    return table.inBlock(@as(usize, char[0] & 0xF) << 6 | (char[1] & 0x3F), char[2]);
}

inline fn inBlock(table: *const CharTable, block: usize, last_byte: u8) u32 {
    return table.values[@as(usize, table.blocks[block]) * block_size + (last_byte & 0x3F)];
}

/// `at` with a call, for places where size matters more than speed.
pub inline fn lookUp(table: *const CharTable, text: []const u8, position: usize) Classified {
    const char = utf8.char(text, position);
    return .{ .value = table.get(char.point), .size = char.size };
}

/// The start of the first character from `from` on that has a bit of `mask`, or the end.
pub noinline fn find(shared: *const CharTable, text: []const u8, from: usize, mask: u32) usize {
    const table = shared.*;
    var position = from;
    while (position < text.len) {
        if (features.fast) skip: while (position + 8 < text.len) : (position += 8) {
            inline for (0..8) |offset| if (table.by_first_byte[text[position + offset]] & mask != 0) {
                position += offset;
                break :skip;
            };
        };
        if (features.fast and utf8.continues(text[position])) {
            position += 1;
            continue;
        }
        const char = table.at(text, position);
        if (char.value & mask != 0) break;
        position += char.size;
        while (bytes.lavish and position + 3 <= text.len and text[position] & 0xF0 == 0xE0) : (position += 3) {
            if (table.ofThreeBytes(text.ptr + position) & mask != 0) return position;
        }
    }
    return position;
}

/// The size of the run of at most `count_max` characters with a bit of `mask` that starts `text`.
pub fn leading(
    table: *const CharTable,
    text: []const u8,
    mask: u32,
    count_max: u32,
) struct { size: usize, count: u32 } {
    var size: usize = 0;
    var count: u32 = 0;
    while (size < text.len and count < count_max) : (count += 1) {
        const char = table.lookUp(text, size);
        if (char.value & mask == 0) break;
        size += char.size;
    }
    return .{ .size = size, .count = count };
}

/// Where the run of at most `count_max` characters with a bit of `mask` that ends `text` starts.
pub fn trailingStart(table: *const CharTable, text: []const u8, mask: u32, count_max: u32) usize {
    var start = text.len;
    var count: u32 = 0;
    while (start > 0 and count < count_max) : (count += 1) {
        const before = utf8.previous(text, start);
        if (table.lookUp(text, before).value & mask == 0) break;
        start = before;
    }
    return start;
}

/// The most blocks that these run lengths take, or 0 if they don't cover the code points.
fn blocksNeeded(run_lengths: Numbers) usize {
    var lengths = run_lengths;
    var end: u64 = 0;
    var needed: usize = 3;
    while (lengths.left() != 0) {
        const first = end / block_size;
        end += lengths.next();
        // One for the block in which the run ends, and one for all those that it fills.
        needed += @intCast(@min(end / block_size - first, 2));
    }
    return if (end == point_count) needed else 0;
}

pub fn memorySize(lengths: Numbers) usize {
    const needed = blocksNeeded(lengths);
    return if (needed == 0) 0 else 2 * (block_count + needed * block_size + 256) + 2 * Arena.alignment;
}

pub noinline fn build(table: *CharTable, arena: *Arena, run_lengths: Numbers, run_values: Numbers) !void {
    var lengths = run_lengths;
    var values = run_values;
    const needed = blocksNeeded(lengths);
    try must(needed != 0 and lengths.count == values.count);
    const blocks = arena.planned(u16, block_count, null);
    const filled = arena.planned(u16, needed * block_size, null);
    const by_first_byte = arena.planned(u16, if (features.fast) 256 else 0, 0);
    var value_max: u32 = 0;
    var values_seen: u32 = 0;
    var point: usize = 0;
    var used: usize = 0;
    while (lengths.left() != 0) {
        const start = point;
        const end = point + lengths.next();
        const value = values.next();
        value_max = @max(value_max, value);
        if (features.fast) values_seen |= @as(u32, 1) << @truncate(value);
        if (features.fast and start < end) for (firstByte(start)..firstByte(end - 1) + 1) |byte| {
            if (!utf8.continues(@intCast(byte))) by_first_byte[byte] |= @truncate(value);
        };
        while (point < end) {
            if (point % block_size == 0) {
                const repeats = point >= @max(start + block_size, 128) and point + block_size <= end;
                blocks[point / block_size] = @intCast(used / block_size - @intFromBool(repeats));
                if (repeats) {
                    const count = if (features.fast) (end - point) / block_size else 1;
                    @memset(blocks[point / block_size ..][1..count], blocks[point / block_size]);
                    point += count * block_size;
                    continue;
                }
            }
            filled[used] = @truncate(value);
            used += 1;
            point += 1;
        }
    }
    try must(value_max <= 0xFFFF);
    table.* = .{
        .blocks = blocks.ptr,
        .values = filled.ptr,
        .value_max = value_max,
        .values_seen = values_seen,
        .by_first_byte = by_first_byte.ptr,
    };
}

fn firstByte(point: usize) usize {
    if (point < 0x80) return point;
    if (point < 0x800) return 0xC0 + (point >> 6);
    return if (point < 0x10000) 0xE0 + (point >> 12) else 0xF0 + (point >> 18);
}
