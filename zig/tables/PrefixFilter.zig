//! Tells a search that grows a string when to look it up and when to stop. It may say yes wrongly, but never no.

const PrefixFilter = @This();
const Arena = @import("../base/Arena.zig");
const utf8 = @import("../base/utf8.zig");
const Vocabulary = @import("Vocabulary.zig");

pub const may_be_token = 1;
pub const may_grow = 2;

/// Two bits for each hash value.
cells: []u8,
token_size_max: usize,

fn cellCount(id_count: usize) usize {
    return 2 * id_count + 1024;
}

pub fn memorySize(id_count: usize) usize {
    return cellCount(id_count) + Arena.alignment;
}

inline fn locate(filter: *const PrefixFilter, string: []const u8) struct { cell: *u8, shift: u3 } {
    const hash = Vocabulary.quickHash(string);
    return .{ .cell = &filter.cells[@intCast((hash >> 32) * filter.cells.len >> 32)], .shift = @intCast(hash & 6) };
}

/// `string` may be read ahead of.
pub inline fn get(filter: *const PrefixFilter, string: []const u8) u8 {
    if (string.len > filter.token_size_max) return 0;
    const place = filter.locate(string);
    return place.cell.* >> place.shift;
}

/// Prefixes end on character boundaries, unless `by_bytes`.
pub fn build(arena: *Arena, vocabulary: *const Vocabulary, by_bytes: bool) PrefixFilter {
    var filter: PrefixFilter = .{ .cells = arena.planned(u8, cellCount(vocabulary.entries.len), 0), .token_size_max = 0 };
    for (vocabulary.entries) |entry| {
        const token = vocabulary.textOf(entry);
        filter.token_size_max = @max(filter.token_size_max, token.len);
        var size: usize = 0;
        while (size < token.len) {
            size = if (by_bytes) size + 1 else utf8.next(token, size);
            const place = filter.locate(token[0..size]);
            place.cell.* |= @as(u8, if (size == token.len) may_be_token else may_grow) << place.shift;
        }
    }
    return filter;
}
