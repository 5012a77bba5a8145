//! Cuts a BPE piece between characters that no merge joins.
//!
//! A token can span a place only through a merge whose left part ends there and whose right part starts there. So if
//! no merge has these two characters at its seam, the two sides encode independently. A seam at which a part holds
//! only some bytes of a character is recorded by the two bytes at it.

const Joins = @This();
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const Range = @import("../base/Text.zig").Range;
const bytes = @import("../base/bytes.zig");
const utf8 = @import("../base/utf8.zig");

const byte_pair_count = 1 << 16;
const hash_bits = 20;
const bits_size = (byte_pair_count + (1 << hash_bits)) / 8;
const seam_count = 1 << 12;
pub const memory_size = bits_size + 4 * seam_count;

/// An exact bit for each pair of bytes, and then a filter of the pairs of whole characters that aren't both ASCII.
bits: [*]u8,
/// By a hash of the two bytes: the lowest result of a merge that joins a part of a character to its neighbour.
first_splitters: [*]u32,

pub fn init(arena: *Arena) Joins {
    return .{ .bits = arena.planned(u8, bits_size, 0).ptr, .first_splitters = arena.planned(u32, seam_count, 0xFF).ptr };
}

inline fn bytePair(before: u8, after: u8) usize {
    return @as(usize, before) << 8 | after;
}

inline fn charPair(before: u32, after: u32) usize {
    return byte_pair_count + ((before *% 0x9E3779B1 +% after) *% 0x85EBCA6B >> 32 - hash_bits);
}

pub inline fn firstSplitter(joins: Joins, before: u8, after: u8) *u32 {
    return &joins.first_splitters[(@as(usize, before) * 67 + after) % seam_count];
}

inline fn isSet(joins: Joins, bit: usize) usize {
    return joins.bits[bit / 8] >> @intCast(bit % 8) & 1;
}

/// The size that a lead byte announces.
inline fn charSize(lead: u8) usize {
    return if (lead < 0x80) 1 else if (lead < 0xE0) 2 else if (lead < 0xF0) 3 else 4;
}

/// A character's bytes as a number.
inline fn charAt(at: [*]const u8, size: usize) u32 {
    return bytes.load(u32, at) << @intCast(32 - 8 * size);
}

/// Both parts may be read ahead of, and neither is empty.
pub inline fn add(joins: Joins, left: []const u8, right: []const u8, result: u32) void {
    var bit = bytePair(left[left.len - 1], right[0]);
    if (bit & 0x8080 != 0) {
        if (utf8.continues(right[0])) return;
        const last = left[utf8.previous(left, left.len)..];
        const size = charSize(right[0]);
        if (!utf8.continues(last[0]) and charSize(last[0]) == last.len and size <= right.len) {
            bit = charPair(charAt(last.ptr, last.len), charAt(right.ptr, size));
        } else if (features.has(.fast_bpe)) {
            const first = joins.firstSplitter(left[left.len - 1], right[0]);
            first.* = @min(first.*, result);
        }
    }
    joins.bits[bit / 8] |= @as(u8, 1) << @intCast(bit % 8);
}

/// Fills `fragments` with the next ones of `text`, which may be read ahead of, from `from` on. Returns how many.
pub noinline fn cut(joins: Joins, text: []const u8, from: usize, fragments: []Range) usize {
    var count: usize = 0;
    var size = charSize(text[from]);
    var before = charAt(text.ptr + from, size);
    var at = from + size;
    fragments[0].start = @intCast(from);
    // Each place is written as a cut, and kept only by counting it.
    while (at < text.len and count + 1 < fragments.len) : (at += size) {
        const last_byte: u8 = @intCast(before >> 24);
        const lead = text[at];
        var joined = joins.isSet(bytePair(last_byte, lead));
        if ((last_byte | lead) < 0x80) {
            size = 1;
            before = @as(u32, lead) << 24;
        } else {
            size = charSize(lead);
            const after = charAt(text.ptr + at, size);
            joined |= joins.isSet(charPair(before, after));
            before = after;
        }
        fragments[count].end = @intCast(at);
        fragments[count + 1].start = @intCast(at);
        count += joined ^ 1;
    }
    if (count + 1 == fragments.len) return count;
    fragments[count].end = @intCast(text.len);
    return count + 1;
}
