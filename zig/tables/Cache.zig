//! Remembers the ids of short pieces. It is direct-mapped and fixed in size, and an entry is one cache line.

const Cache = @This();
const std = @import("std");
const Arena = @import("../base/Arena.zig");
const Range = @import("../base/Text.zig").Range;
const bytes = @import("../base/bytes.zig");

const key_size = 32;
pub const piece_size_max = key_size - 1;
/// How many ids `copyIds` writes, used or not.
pub const id_places = 16;
const Block = if (bytes.simd) bytes.Vector else u64;
const Key = [key_size / @sizeOf(Block)]Block;

/// Equal bytes may give other ids in another role, so the role is XORed into every byte of a key. A key ends in a
/// blank, which tells the roles apart from each other and from an empty entry.
pub const Role = enum(u8) { piece, fragment, decoded };

pub const Entry = extern struct {
    key: [key_size]u8 align(64),
    /// Seven ids, or 14 where ids fit in 16 bits; or a token's decoded text.
    value: [28]u8,
    count: u32,

    pub inline fn holds(entry: *const Entry, key: Key) bool {
        var difference: Block = if (bytes.simd) @splat(0) else 0;
        inline for (key, 0..) |block, index| difference |= block ^ bytes.load(Block, entry.key[index * @sizeOf(Block) ..].ptr);
        return if (bytes.simd) @reduce(.Or, difference) == 0 else difference == 0;
    }
};

entries: [*]Entry,
mask: u32,
narrow_ids: bool,

/// Takes the most of the arena that is a power of two and leaves `spare` bytes.
pub fn init(arena: *Arena, spare: usize, id_count: usize) Cache {
    var count: u32 = 1 << 15;
    while (count * @sizeOf(Entry) + spare > arena.free()) count /= 2;
    return .{ .entries = arena.planned(Entry, count, 0).ptr, .mask = count - 1, .narrow_ids = bytes.simd and id_count <= 0x10000 };
}

/// A piece that is too long gives a key with no blank, which no entry holds.
pub inline fn keyOf(text: [*]const u8, piece: Range, role: Role) Key {
    const tag: Block = if (bytes.simd) @splat(@backingInt(role)) else @as(u64, @backingInt(role)) * 0x0101010101010101;
    const blanks = bytes.blanks(@min(piece.end - piece.start, key_size));
    var key: Key = undefined;
    inline for (&key, 0..) |*block, index| {
        const offset = index * @sizeOf(Block);
        block.* = (bytes.load(Block, text + piece.start + offset) | bytes.load(Block, blanks + offset)) ^ tag;
    }
    return key;
}

pub inline fn slotOf(cache: Cache, key: Key) u32 {
    const folded: @Vector(2, u64) = switch (key.len) {
        1 => @bitCast(std.simd.extract(key[0], 0, 16) +% std.simd.extract(key[0], 16, 16)),
        2 => @bitCast(key[0] +% key[1]),
        else => .{ key[0] +% key[2], key[1] +% key[3] },
    };
    return @as(u32, @intCast(folded[0] *% 0x9E3779B97F4A7C15 +% folded[1] *% 0xD6E8FEB86659FD93 >> 49)) & cache.mask;
}

pub inline fn copyIds(cache: Cache, entry: *const Entry, to: [*]u32) void {
    const value: [*]const u8 = &entry.value;
    if (bytes.simd and cache.narrow_ids) {
        inline for (0..2) |part| bytes.store(@Vector(8, u32), @ptrCast(to + 8 * part), bytes.load(@Vector(8, u16), value + 16 * part));
    } else {
        bytes.copy32(@ptrCast(to), value);
    }
}

/// `ids` may be read ahead of.
pub inline fn remember(cache: Cache, slot: u32, key: Key, ids: []const u32) void {
    const entry = &cache.entries[slot];
    const value: [*]u8 = &entry.value;
    if (ids.len > @as(usize, 7) << @intFromBool(cache.narrow_ids)) return;
    inline for (key, 0..) |block, index| bytes.store(Block, entry.key[index * @sizeOf(Block) ..].ptr, block);
    if (bytes.simd and cache.narrow_ids) {
        inline for (0..2) |part| bytes.store(@Vector(8, u16), value + 16 * part, @truncate(bytes.load(@Vector(8, u32), @ptrCast(ids.ptr + 8 * part))));
    } else {
        bytes.copy32(value, @ptrCast(ids.ptr));
    }
    entry.count = @intCast(ids.len);
}

/// The decoder's entries are found by id. Their keys end in the id and this mark.
const decoded_mark = @as(u64, 0xFF ^ @backingInt(Role.decoded)) << 56;

pub inline fn decoded(cache: *const Cache, id: u32) ?*const Entry {
    const entry = &cache.entries[id & cache.mask];
    return if (bytes.load(u64, entry.key[key_size - 8 ..]) == decoded_mark | id) entry else null;
}

pub fn rememberDecoded(cache: *const Cache, id: u32, text: []const u8) void {
    const entry = &cache.entries[id & cache.mask];
    if (text.len > entry.value.len) return;
    bytes.store(u64, entry.key[key_size - 8 ..], decoded_mark | id);
    @memcpy(entry.value[0..text.len], text);
    entry.count = @intCast(text.len);
}
