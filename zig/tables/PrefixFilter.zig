//! Tells a search that grows a string when to look it up and when to stop. It may say yes wrongly, but never no.

const PrefixFilter = @This();
const Arena = @import("../base/Arena.zig");
const bytes = @import("../base/bytes.zig");
const hashing = @import("../base/hashing.zig");
const padding = @import("../base/padding.zig");
const utf8 = @import("../base/utf8.zig");
const Vocabulary = @import("Vocabulary.zig");

pub const may_be_token = 1;
pub const may_grow = 2;
/// Most strings this short start some token, so they may always grow, and need not be recorded.
const unrecorded_size_max = 2;

/// Two bits for each hash value.
cells: []const u8,
token_size_max: usize,

fn cellCount(id_count: usize) usize {
    return 2 * id_count + 1024;
}

pub fn memorySize(id_count: usize) usize {
    return cellCount(id_count) + Arena.alignment;
}

pub inline fn locate(filter: PrefixFilter, hash: u64) struct { cell: *const u8, shift: u3 } {
    return .{
        .cell = &filter.cells[@intCast((hash >> 32) * filter.cells.len >> 32)],
        .shift = @intCast(hash >> 31 & 6),
    };
}

/// `hash` is the string's `hashing.quick`.
pub inline fn get(filter: PrefixFilter, hash: u64, size: usize) u8 {
    return if (size > filter.token_size_max) 0 else filter.at(hash, size);
}

/// `get` for a string that is no longer than `token_size_max`.
pub inline fn at(filter: PrefixFilter, hash: u64, size: usize) u8 {
    const place = filter.locate(hash);
    return place.cell.* >> place.shift | @as(u8, may_grow) * @intFromBool(size <= unrecorded_size_max);
}

/// Whether a search can do without a filter: it then tries every string up to the size of the longest token.
pub inline fn isOptional(filter: PrefixFilter) bool {
    return filter.token_size_max <= 128;
}

/// One that says yes to all.
pub noinline fn open(vocabulary: *const Vocabulary) PrefixFilter {
    var token_size_max: usize = 0;
    for (vocabulary.entries) |entry| token_size_max = @max(token_size_max, entry.size);
    return .{ .cells = &.{0xFF}, .token_size_max = token_size_max };
}

/// Prefixes end on character boundaries, unless `by_bytes`.
pub fn complete(filter: *PrefixFilter, arena: *Arena, vocabulary: *const Vocabulary, by_bytes: bool) void {
    filter.cells = arena.planned(u8, cellCount(vocabulary.entries.len), 0);
    var first: usize = 0;
    while (first < vocabulary.entries.len) : (first += Vocabulary.group_size) {
        filter.addGroup(vocabulary, first, by_bytes);
    }
}

noinline fn addGroup(shared: *const PrefixFilter, vocabulary: *const Vocabulary, first: usize, by_bytes: bool) void {
    const filter = shared.*;
    for (vocabulary.group(first)) |entry| {
        const token = vocabulary.textOf(entry);
        filter.set(token, may_be_token);
        if (bytes.lavish and bytes.simd and token.len < bytes.lanes and !by_bytes) {
            const starts = bytes.load(bytes.Vector, padding.plain(token).ptr) & bytes.splat(0xC0) != bytes.splat(0x80);
            var sizes = bytes.bits(starts) & ~(~@as(u32, 0) << @intCast(token.len)) &
                ~@as(u32, 1) << unrecorded_size_max;
            while (sizes != 0) : (sizes &= sizes - 1) filter.set(token[0..@ctz(sizes)], may_grow);
        } else {
            shared.addPrefixes(token, by_bytes);
        }
    }
}

noinline fn addPrefixes(filter: *const PrefixFilter, token: padding.Bytes, by_bytes: bool) void {
    var size: usize = unrecorded_size_max + 1;
    while (size < token.len) : (size += 1) {
        if (by_bytes or !utf8.continues(padding.plain(token)[size])) filter.set(token[0..size], may_grow);
    }
}

inline fn set(filter: PrefixFilter, string: padding.Bytes, flag: u8) void {
    const place = filter.locate(hashing.quick(string));
    @constCast(place.cell).* |= flag << place.shift;
}
