//! Cuts a BPE piece between characters that no merge joins.
//!
//! A token can span a place only through a merge whose left part ends there and whose right part starts there. So if
//! no merge has these two characters at its seam, the two sides encode independently. A seam at which a part holds
//! only some bytes of a character is recorded by the two bytes at it.

const Joins = @This();
const assert = @import("std").debug.assert;
const features = @import("../../features.zig");
const Arena = @import("../../base/Arena.zig");
const Range = @import("../../base/Text.zig").Range;
const bytes = @import("../../base/bytes.zig");
const no_id = @import("../../base/limits.zig").no_id;
const padding = @import("../../base/padding.zig");
const utf8 = @import("../../base/utf8.zig");

/// The small builds for byte-level models do without: their patterns cut most text into words already.
pub const is_built = features.fast or features.has(.bpe_chars);
const byte_pair_count = 1 << 16;
const hash_bits = 20;
const filter_size = (1 << hash_bits) / 8;
const seam_count = 1 << 12;
pub const memory_size = if (is_built) byte_pair_count + filter_size + 4 * seam_count else 0;
const block_size = 8;
/// The least room that `cut` needs.
pub const room_min = block_size + 2;

/// For each pair of bytes, 1 if no merge joins them.
apart: [*]u8,
/// A bit for each hash of two whole characters that aren't both ASCII: clear if a merge may join them.
filter: [*]u8,
/// By a hash of the two bytes: the lowest result of a merge that joins a part of a character to its neighbour.
first_splitters: [*]u32,

pub fn init(arena: *Arena) Joins {
    return .{
        .apart = arena.planned(u8, byte_pair_count, 1).ptr,
        .filter = arena.planned(u8, filter_size, 0xFF).ptr,
        .first_splitters = arena.planned(u32, seam_count, 0xFF).ptr,
    };
}

inline fn charPair(before: u32, after: u32) u32 {
    return (before *% 0x9E3779B1 +% after) *% 0x85EBCA6B >> 32 - hash_bits;
}

pub inline fn firstSplitter(joins: Joins, before: u8, after: u8) *u32 {
    return &joins.first_splitters[(@as(usize, before) * 67 + after) % seam_count];
}

pub inline fn mayJoinAscii(joins: *const Joins, before: usize, after: usize) bool {
    return joins.apart[after << 8 | before] == 0;
}

/// The size that a lead byte announces.
inline fn charSize(lead: u8) usize {
    return if (lead < 0x80) 1 else if (lead < 0xE0) 2 else if (lead < 0xF0) 3 else 4;
}

/// A character's bytes as a number.
inline fn charAt(at: [*]const u8, size: usize) u32 {
    return bytes.load(u32, at) << @intCast(32 - 8 * size);
}

/// Joins every place inside a token.
pub noinline fn addToken(joins: *const Joins, token: padding.Bytes) void {
    for (1..@max(token.len, 1)) |at| joins.add(token[0..at], token[at..], no_id);
}

/// `add` for a seam between two ASCII characters. Returns 1 if it is that, or else 0.
pub inline fn addIfAscii(joins: Joins, before: u8, after: u8) u32 {
    const is_ascii = bytes.unbranched((before | after) < 0x80);
    // UTF-8 has no byte 0xFF, so the last pair is never asked for.
    joins.apart[(@as(u32, after) << 8 | before | is_ascii -% 1) & 0xFFFF] = 0;
    return is_ascii;
}

pub fn add(joins: *const Joins, left_part: padding.Bytes, right_part: padding.Bytes, result: u32) void {
    const left, const right = .{ padding.plain(left_part), padding.plain(right_part) };
    assert(left.len != 0 and right.len != 0);
    const last_byte = left[left.len - 1];
    if ((last_byte | right[0]) >= 0x80) {
        if (utf8.continues(right[0])) return;
        const last = left[utf8.previous(left, left.len)..];
        const size = charSize(right[0]);
        if (!utf8.continues(last[0]) and charSize(last[0]) == last.len and size <= right.len) {
            const bit = charPair(charAt(last.ptr, last.len), charAt(right.ptr, size));
            joins.filter[bit / 8] &= ~(@as(u8, 1) << @intCast(bit % 8));
            return;
        }
        if (features.fast) {
            const first = joins.firstSplitter(last_byte, right[0]);
            first.* = @min(first.*, result);
        }
    }
    joins.apart[@as(usize, right[0]) << 8 | last_byte] = 0;
}

/// Fills `fragments` with the next ones of a text from `from` on. Returns how many.
pub noinline fn cut(shared: *const Joins, padded: padding.Bytes, from: usize, fragments: []Range) usize {
    assert(from < padded.len and fragments.len >= room_min);
    const text = padding.plain(padded);
    const joins = shared.*;
    // Each place is written as the end of one fragment and the start of the next, and kept only by counting it.
    const seams: [*]align(4) u64 = @ptrCast(&fragments[0].end);
    const one = 1 << 32 | 1;
    const count_max = fragments.len - room_min;
    var count: usize = 0;
    var at = from + charSize(text[from]);
    var before = charAt(text.ptr + from, at - from);
    fragments[0].start = @intCast(from);
    while (at < text.len) {
        if (count > count_max) return count;
        const seam = text.ptr + at - 1;
        var apart: usize = joins.apart[bytes.load(u16, seam)];
        seams[count] = @as(u64, at) * one;
        if (bytes.load(u16, seam) & 0x8080 != 0) {
            // A branch for each size, because the processor then guesses where the next character starts.
            const after, const size: usize = switch (seam[1]) {
                0xE0...0xEF => .{ charAt(seam + 1, 3), 3 },
                0x80...0xDF => .{ charAt(seam + 1, 2), 2 },
                else => .{ charAt(seam + 1, charSize(seam[1])), charSize(seam[1]) },
            };
            const bit = charPair(before, after);
            apart &= joins.filter[bit / 8] >> @intCast(bit % 8);
            before = after;
            at += size;
        } else {
            if (features.fast and at + block_size <= text.len and bytes.load(u64, seam + 1) & 0x8080808080808080 == 0) {
                inline for (1..block_size) |offset| {
                    count += apart;
                    apart = joins.apart[bytes.load(u16, seam + offset)];
                    seams[count] = (@as(u64, at) + offset) * one;
                }
                at += block_size - 1;
            }
            before = charAt(text.ptr + at, 1);
            at += 1;
        }
        count += apart;
    }
    fragments[count].end = @intCast(text.len);
    return count + 1;
}

test "a piece is cut wherever no merge has its seam" {
    const testing = @import("std").testing;
    var memory: [memory_size + 1024]u8 = undefined;
    var arena: Arena = .init(&memory, memory.len);
    const joins: Joins = .init(&arena);
    const buffer = "ab中文ba文中" ++ @as([padding.size]u8, @splat(0));
    const text = padding.within(u8, buffer, buffer[0..16]);
    joins.add(text[0..1], text[1..2], 0);
    joins.add(text[2..5], text[5..8], 1);
    var fragments: [32]Range = undefined;
    const count = joins.cut(text, 0, &fragments);
    for ([_][]const u8{ "ab", "中文", "b", "a", "文", "中" }, fragments[0..count]) |expected, fragment| {
        try testing.expectEqualStrings(expected, buffer[fragment.start..fragment.end]);
    }
}
