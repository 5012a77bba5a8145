//! What the pair table says of each two ASCII characters. Half of the look-ups for code and English are of those, and
//! here they lie close together and need no hash.

const AsciiPairs = @This();
const Arena = @import("../../base/Arena.zig");
const bytes = @import("../../base/bytes.zig");
const no_id = @import("../../base/limits.zig").no_id;
const padding = @import("../../base/padding.zig");
const Joins = @import("Joins.zig");
const Merges = @import("Merges.zig");
const PairTable = @import("PairTable.zig");
const Speller = @import("Speller.zig");

pub const is_built = bytes.lavish and bytes.simd;
const char_count = 128;
pub const memory_size = if (is_built) 4 * char_count * char_count else 0;

/// Null unless the starting symbols of ASCII text are just the tokens of its characters.
values: ?*const [char_count][char_count]u32,

pub noinline fn build(arena: *Arena, merges: *const Merges, joins: *const Joins, speller: *const Speller) AsciiPairs {
    const ids = speller.single_byte_ids[0..char_count];
    if (speller.prefix.len + speller.suffix.len != 0) return .{ .values = null };
    for (ids) |id| if (id == no_id) return .{ .values = null };
    const values = arena.planned([char_count]u32, char_count, 0xFF)[0..char_count];
    for (values, ids, 0..) |*row, right, after| for (row, ids, 0..) |*value, left, before| {
        if (joins.mayJoinAscii(before, after)) value.* = merges.find(PairTable.pairOf(left, right));
    };
    return .{ .values = values };
}

/// Whether `get` knows every pair of `text`, which has fewer than 32 bytes.
pub inline fn covers(table: AsciiPairs, text: padding.Bytes) bool {
    var wide: u32 = 0;
    inline for (0..32 / bytes.lanes) |part| {
        const block = bytes.load(bytes.Vector, padding.plain(text).ptr + part * bytes.lanes);
        wide |= bytes.bits(block >= bytes.splat(0x80)) << part * bytes.lanes;
    }
    return table.values != null and @ctz(wide) >= text.len;
}

/// The number of their merge, or more than any if there is none.
pub inline fn get(table: AsciiPairs, before: u8, after: u8) u32 {
    return table.values.?[after][before];
}
