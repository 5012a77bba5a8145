//! Remembers the ids of short pieces. It is direct-mapped and fixed in size, and an entry is one cache line.

const Cache = @This();
const builtin = @import("builtin");
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const Error = @import("../base/status.zig").Error;

pub const batch_size = 128;
const key_size = 32;
const piece_size_max = key_size - 1;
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
};

pub const Miss = *const fn (context: *const anyopaque, work: *Work, cache: *Cache, piece: *const Text) Error!void;

entries: [*]Entry,
mask: usize,
narrow_ids: bool,

/// Takes the most of the arena that is a power of two and leaves `spare` bytes.
pub fn init(arena: *Arena, spare: usize, id_count: usize) Arena.Error!Cache {
    var count: usize = 1 << 15;
    while (count * @sizeOf(Entry) + spare > arena.free()) count /= 2;
    return .{ .entries = (try arena.filled(Entry, count, 0)).ptr, .mask = count - 1, .narrow_ids = bytes.simd and id_count <= 0x10000 };
}

inline fn keyOf(piece: [*]const u8, size: usize, role: Role) Key {
    const tag: Block = if (bytes.simd) @splat(@backingInt(role)) else @as(u64, @backingInt(role)) * 0x0101010101010101;
    var key: Key = undefined;
    inline for (&key, 0..) |*block, index| {
        const offset = index * @sizeOf(Block);
        block.* = (bytes.load(Block, piece + offset) | bytes.load(Block, bytes.blanks(size) + offset)) ^ tag;
    }
    return key;
}

inline fn entryOf(cache: *const Cache, key: Key) *Entry {
    const folded: [2]u64 = switch (key.len) {
        1 => @bitCast(half(key[0], 0) +% half(key[0], 16)),
        2 => @bitCast(key[0] +% key[1]),
        else => .{ key[0] +% key[2], key[1] +% key[3] },
    };
    const hash = (folded[0] *% 0x9E3779B97F4A7C15 +% folded[1] *% 0xD6E8FEB86659FD93) >> 49;
    return &cache.entries[@as(usize, @intCast(hash)) & cache.mask];
}

inline fn half(block: Block, comptime start: usize) @Vector(16, u8) {
    return @import("std").simd.extract(block, start, 16);
}

inline fn holds(entry: *const Entry, key: Key) bool {
    var difference: Block = if (bytes.simd) @splat(0) else 0;
    inline for (key, 0..) |block, index| difference |= block ^ bytes.load(Block, entry.key[index * @sizeOf(Block) ..].ptr);
    return if (bytes.simd) @reduce(.Or, difference) == 0 else difference == 0;
}

/// Outputs the ids of at most `batch_size` pieces of `text`, calling `miss` for those that it doesn't know.
pub fn encodeAll(cache: *Cache, work: *Work, text: *const Text, pieces: []const Text.Range, role: Role, context: *const anyopaque, miss: Miss) Error!void {
    // The last pieces of the caller's text can't be read ahead of, and offsets are not cached.
    var direct_count = if (text.tracked() == null) pieces.len else 0;
    while (direct_count > 0 and !work.canOverread(text.bytes[0..pieces[direct_count - 1].end])) direct_count -= 1;
    const base = text.bytes.ptr;
    if (!builtin.cpu.arch.isWasm()) for (pieces[0..direct_count]) |piece| {
        @prefetch(cache.entryOf(keyOf(base + piece.start, @min(piece.end - piece.start, piece_size_max), role)), .{});
    };
    const table = cache.*;
    var staged = work.staged;
    for (pieces, 0..) |piece, index| {
        const size = piece.end - piece.start;
        if (staged >= Work.stage_size) {
            work.staged = staged;
            work.flush();
            staged = 0;
        }
        var key: Key = undefined;
        var entry: ?*Entry = null;
        if (size <= piece_size_max and (index < direct_count or text.tracked() == null)) {
            var copy: [key_size]u8 = undefined;
            if (index >= direct_count) @memcpy(copy[0..size], base + piece.start);
            key = keyOf(if (index < direct_count) base + piece.start else &copy, size, role);
            const candidate = table.entryOf(key);
            if (holds(candidate, key)) {
                @branchHint(.likely);
                table.copyIds(candidate, work.stage[staged..].ptr);
                staged += candidate.count;
                continue;
            }
            entry = candidate;
        }
        work.staged = staged;
        const flushed = work.flushed;
        try miss(context, work, cache, &text.slice(piece.start, piece.end));
        if (entry != null and flushed == work.flushed and work.staged >= staged) table.remember(entry.?, key, work.stage[staged..work.staged]);
        staged = work.staged;
    }
    work.staged = staged;
}

/// Writes all the places of the entry, used or not.
inline fn copyIds(cache: *const Cache, entry: *const Entry, to: [*]u32) void {
    const value: [*]const u8 = &entry.value;
    if (bytes.simd and cache.narrow_ids) {
        inline for (0..2) |part| bytes.store(@Vector(8, u32), @ptrCast(to + 8 * part), bytes.load(@Vector(8, u16), value + 16 * part));
    } else {
        inline for (0..32 / @sizeOf(Block)) |part| {
            bytes.store(Block, @as([*]u8, @ptrCast(to)) + part * @sizeOf(Block), bytes.load(Block, value + part * @sizeOf(Block)));
        }
    }
}

inline fn remember(cache: *const Cache, entry: *Entry, key: Key, ids: []const u32) void {
    const id_size: usize = if (cache.narrow_ids) 2 else 4;
    if (ids.len * id_size > entry.value.len) return;
    bytes.store(Key, &entry.key, key);
    // A narrow id's upper half is overwritten by the next id, or by the count.
    for (ids, 0..) |id, index| bytes.store(u32, @as([*]u8, &entry.value) + index * id_size, id);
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
