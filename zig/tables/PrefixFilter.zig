//! Tells a search that grows a string when to look it up and when to stop. It may say yes wrongly, but never no.

const PrefixFilter = @This();
const Arena = @import("../base/Arena.zig");
const hashing = @import("../base/hashing.zig");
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

inline fn locate(filter: PrefixFilter, hash: u64) struct { cell: *u8, shift: u3 } {
    return .{
        .cell = &filter.cells[@intCast((hash >> 32) * filter.cells.len >> 32)],
        .shift = @intCast(hash >> 31 & 6),
    };
}

/// `hash` is the string's `hashing.quick`.
pub inline fn get(filter: PrefixFilter, hash: u64, size: usize) u8 {
    if (size > filter.token_size_max) return 0;
    const place = filter.locate(hash);
    return place.cell.* >> place.shift;
}

/// Prefixes end on character boundaries, unless `by_bytes`.
pub fn build(arena: *Arena, vocabulary: *const Vocabulary, by_bytes: bool) PrefixFilter {
    var filter: PrefixFilter = .{
        .cells = arena.planned(u8, cellCount(vocabulary.entries.len), 0),
        .token_size_max = 0,
    };
    for (vocabulary.entries) |entry| filter.add(vocabulary.textOf(entry), by_bytes);
    return filter;
}

noinline fn add(filter: *PrefixFilter, token: []const u8, by_bytes: bool) void {
    filter.token_size_max = @max(filter.token_size_max, token.len);
    const local = filter.*;
    var flag: u8 = may_be_token;
    var size = token.len;
    while (size > 0) : (flag = may_grow) {
        const place = local.locate(hashing.quick(token[0..size]));
        place.cell.* |= flag << place.shift;
        size -= 1;
        while (size > 0 and !by_bytes and utf8.continues(token[size])) size -= 1;
    }
}
