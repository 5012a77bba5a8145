//! Remembers the ids of short pieces. It is direct-mapped, and an entry is one cache line.
//!
//! It starts small, and grows into the rest of its memory as text comes. An entry is right wherever it lies, since it
//! holds its whole key. So no id depends on the size, or on what growing keeps.

const Cache = @This();
const std = @import("std");
const builtin = @import("builtin");
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const Range = @import("../base/Text.zig").Range;
const bytes = @import("../base/bytes.zig");
const padding = @import("../base/padding.zig");
const Journal = @import("Journal.zig");

/// Otherwise the journal has only the BPE fragments that are merged alone, as long ones are. That saves phones a kilobyte.
pub const journals_all = bytes.lavish and builtin.cpu.arch == .x86_64;
const has_journal = journals_all or (bytes.lavish and features.has(.bpe));
const journal_share = if (journals_all) 2 else 16;
/// A large journal starts after so many bytes of text, and so many different pieces.
const journal_start = .{ .text_size = 128 << 10, .used_count = 128 };
const key_size = 32;
pub const piece_size_max = key_size - 1;
/// How many ids `copyIds` may write, used or not.
pub const id_places = if (can_narrow) narrow_count + 8 else 8;
/// How many ids of 16 bits an entry holds. The last may stand for up to eight more like it, as in an indent.
const narrow_count = 14;
const can_narrow = bytes.simd and features.fast;
const entry_count_max = 1 << 24;
/// A build without `fast` takes all its memory at once.
const first_entry_count_max = 512;
/// Below this, collisions cost more than memory does.
const small_entry_count = 4096;
/// Up to this, and to a quarter of its memory, the cache grows with the text, so that a long one soon has it ready.
const ready_entry_count = 16384;
/// The bytes of text for each entry that it waits for until then, and afterwards. Fresh memory takes a third as long as
/// encoding as many bytes does, so only a long run repays a large cache.
const text_per_entry = .{ .early = 16, .late = 16 * @sizeOf(Entry) };
const Block = if (bytes.simd) bytes.Vector else u64;
pub const Key = [key_size / @sizeOf(Block)]Block;

/// A key is the piece, then blanks, with the role XORed into every byte: equal bytes may give other ids in another
/// role. UTF-8 has no byte from 0xF8 up, so no key is all zeros, as an empty entry is; and the key of a piece that is
/// too long, which ends in no blank, equals none that is stored.
pub const Role = enum(u8) {
    piece = 0xF8,
    fragment,
    decoded,
    /// Nothing is stored in this role.
    uncached,
};

pub const Entry = extern struct {
    key: [key_size]u8 align(64),
    /// Seven ids, or `narrow_count` where ids fit in 16 bits; or a token's decoded text.
    value: [28]u8,
    count: u32,

    pub inline fn holds(entry: *const Entry, key: Key) bool {
        return equal(key, entry.storedKey());
    }

    inline fn storedKey(entry: *const Entry) Key {
        var stored: Key = undefined;
        inline for (&stored, 0..) |*block, index| block.* = bytes.load(Block, entry.key[index * @sizeOf(Block) ..].ptr);
        return stored;
    }

    /// Every stored key ends in a blank.
    inline fn isEmpty(entry: *const Entry) bool {
        return entry.key[key_size - 1] == 0;
    }

    inline fn isDecoded(entry: *const Entry) bool {
        return features.has(.decoder_steps) and entry.key[key_size - 1] == 0xFF ^ @backingInt(Role.decoded);
    }

    /// See `decodedEntry`.
    inline fn number(entry: *const Entry) u32 {
        return bytes.load(u32, entry.key[key_size - 8 ..]);
    }

    pub inline fn copyIds(entry: *const Entry, narrow: bool, to: [*]u32) void {
        const value: [*]const u8 = &entry.value;
        if (!narrow) return bytes.copy32(@ptrCast(to), value);
        inline for (0..2) |part| {
            bytes.store(@Vector(8, u32), @ptrCast(to + 8 * part), bytes.load(@Vector(8, u16), value + 16 * part));
        }
        if (entry.count <= narrow_count) {
            @branchHint(.likely);
            return;
        }
        bytes.store(
            @Vector(8, u32),
            @ptrCast(to + narrow_count),
            @splat(bytes.load(u16, value + 2 * (narrow_count - 1))),
        );
    }
};

entries: [*]Entry,
entry_count: u32,
/// How often there is room to double that.
doublings_left: u5,
/// How many entries are not empty.
used_count: usize = 0,
/// How many bytes have been encoded or spelled.
text_size: usize = 0,
small_ids: bool,
journal: if (has_journal) Journal else void,

/// Takes all of the arena, but touches little of it.
pub fn init(arena: *Arena, id_count: usize, wants_journal: bool) Cache {
    const journal_size = if (wants_journal) @min(arena.free() / journal_share, Journal.size_max) else 0;
    const journal = if (has_journal) Journal.init(arena, journal_size);
    var count = @min(arena.free() / @sizeOf(Entry), entry_count_max);
    var doublings: u5 = 0;
    while (features.fast and count > first_entry_count_max) : (count /= 2) doublings += 1;
    return .{
        .entries = arena.planned(Entry, count, 0).ptr,
        .entry_count = count,
        .doublings_left = doublings,
        .small_ids = id_count <= 0x10000,
        .journal = journal,
    };
}

/// Starts the journal once it is due. Null until then, and in a build that has none.
pub inline fn openJournal(cache: *Cache) ?*Journal {
    if (!has_journal) return null;
    if (journals_all and (cache.text_size < journal_start.text_size or cache.used_count < journal_start.used_count)) return null;
    if (!cache.journal.hasStarted()) cache.journal.start();
    return &cache.journal;
}

pub fn growIfDue(cache: *Cache) void {
    if (features.fast and cache.doublings_left != 0 and cache.isWorthGrowing()) cache.grow();
}

inline fn isWorthGrowing(cache: *const Cache) bool {
    const is_full, const share = .{ cache.used_count > cache.entry_count / 3, cache.text_size / cache.entry_count };
    if (cache.entry_count < ready_entry_count or cache.doublings_left > 2) return is_full or share >= text_per_entry.early;
    return is_full and share >= text_per_entry.late;
}

/// A hash keeps its place in the order, so from the end on, each entry moves to where none is waiting to.
noinline fn grow(cache: *Cache) void {
    const doublings = @min(cache.doublings_left, @as(u5, if (cache.entry_count <= small_entry_count) 2 else 1));
    var index = cache.entry_count;
    cache.doublings_left -= doublings;
    cache.entry_count <<= doublings;
    while (index != 0) {
        index -= 1;
        const entry = cache.entries[index];
        const places = cache.entries + (index << doublings);
        bytes.fillLines(@ptrCast(places), @as(usize, @sizeOf(Entry)) << doublings, 0);
        const home = if (entry.isDecoded()) cache.decodedEntry(entry.number())[0] else cache.entryOf(entry.storedKey());
        // An empty entry has no home, and takes any of its places.
        places[(home - cache.entries) % (@as(usize, 1) << doublings)] = entry;
    }
}

/// Whether ids are stored in 16 bits.
pub inline fn isNarrow(cache: Cache) bool {
    return can_narrow and cache.small_ids;
}

pub inline fn keyOf(padded: [*]const padding.Byte, piece: Range, role: Role) Key {
    const text: [*]const u8 = @ptrCast(padded);
    const tag: Block = if (bytes.simd) @splat(@backingInt(role)) else @as(u64, @backingInt(role)) * 0x0101010101010101;
    const blanks = bytes.blanks(@min(piece.end - piece.start, key_size));
    var key: Key = undefined;
    inline for (&key, 0..) |*block, index| {
        const offset = index * @sizeOf(Block);
        block.* = (bytes.load(Block, text + piece.start + offset) | bytes.load(Block, blanks + offset)) ^ tag;
    }
    return key;
}

pub inline fn equal(first: Key, second: Key) bool {
    var difference: Block = if (bytes.simd) @splat(0) else 0;
    inline for (first, second) |a, b| difference |= a ^ b;
    // On Arm, the usual test becomes two branches.
    if (comptime bytes.simd and builtin.cpu.arch.isAARCH64()) {
        return @reduce(.Max, @as(@Vector(4, u32), @bitCast(difference))) == 0;
    }
    return if (bytes.simd) !@reduce(.Or, difference != bytes.splat(0)) else difference == 0;
}

pub inline fn entryOf(cache: Cache, key: Key) *Entry {
    const folded: @Vector(2, u64) = switch (key.len) {
        1 => @bitCast(std.simd.extract(key[0], 0, 16) +% std.simd.extract(key[0], 16, 16)),
        2 => @bitCast(key[0] +% key[1]),
        else => .{ key[0] +% key[2], key[1] +% key[3] },
    };
    return cache.entryAt(@intCast((folded[0] +% std.math.rotl(u64, folded[1], 29)) *% 0x9E3779B97F4A7C15 >> 32));
}

inline fn entryAt(cache: Cache, hash: u32) *Entry {
    return &cache.entries[@intCast(@as(u64, hash) * cache.entry_count >> 32)];
}

pub inline fn remember(cache: *Cache, entry: *Entry, key: Key, ids: padding.Words) void {
    const value: [*]u8 = &entry.value;
    if (ids.len > @as(usize, if (cache.isNarrow()) id_places else 7)) return;
    if (cache.isNarrow() and ids.len > narrow_count) {
        for (ids[narrow_count..]) |id| if (id != ids[narrow_count - 1]) return;
    }
    if (features.fast) cache.used_count += @intFromBool(entry.isEmpty());
    inline for (key, 0..) |block, index| bytes.store(Block, entry.key[index * @sizeOf(Block) ..].ptr, block);
    if (cache.isNarrow()) {
        inline for (0..2) |part| {
            const wide = bytes.load(@Vector(8, u32), @ptrCast(ids.ptr + 8 * part));
            bytes.store(@Vector(8, u16), value + 16 * part, @truncate(wide));
        }
    } else {
        bytes.copy32(value, @ptrCast(ids.ptr));
    }
    entry.count = @intCast(ids.len);
}

/// The decoder's entries are found by a number. Their keys start with the text's size, and end in the number and a
/// blank. They count no ids.
inline fn decodedEntry(cache: Cache, number: u32) struct { *Entry, u64 } {
    const blank = @as(u64, 0xFF ^ @backingInt(Role.decoded)) << 56;
    return .{ cache.entryAt(number *% 0x9E3779B1), blank | number };
}

/// 32 bytes may be read from the start of the text.
pub inline fn decoded(cache: Cache, number: u32) ?[]const u8 {
    const entry, const mark = cache.decodedEntry(number);
    const is_decoded = bytes.load(u64, entry.key[key_size - 8 ..]) == mark;
    return if (is_decoded) @as([*]const u8, &entry.value)[0..entry.key[0]] else null;
}

pub fn rememberDecoded(cache: *Cache, number: u32, text: []const u8) void {
    cache.growIfDue();
    const entry, const mark = cache.decodedEntry(number);
    if (text.len > entry.value.len) return;
    cache.used_count += @intFromBool(entry.isEmpty());
    entry.key[0] = @intCast(text.len);
    bytes.store(u64, entry.key[key_size - 8 ..], mark);
    @memcpy(entry.value[0..text.len], text);
    entry.count = 0;
}

test "it grows with the pieces that it has, and keeps them" {
    const testing = std.testing;
    const memory = try testing.allocator.alloc(u8, 3 << 20);
    defer testing.allocator.free(memory);
    @memset(memory, 0xAA);
    var arena: Arena = .init(memory.ptr, memory.len);
    var cache: Cache = .init(&arena, 1 << 17, false);
    var text: [key_size + padding.size]u8 = @splat('a');
    var ids: [1 + padding.size]u32 = @splat(0);
    var sizes_seen: usize = 0;
    for (0..30_000) |number| {
        const piece = try std.fmt.bufPrint(&text, "{d}", .{number});
        const key = keyOf(padding.within(u8, &text, piece).ptr, .{ .start = 0, .end = @intCast(piece.len) }, .piece);
        ids[0] = @intCast(number);
        cache.remember(cache.entryOf(key), key, padding.within(u32, &ids, ids[0..1]));
        cache.text_size += if (cache.entry_count < ready_entry_count) 1 else 10_000;
        const count_before = cache.entry_count;
        cache.growIfDue();
        if (cache.entry_count == count_before) continue;
        sizes_seen += 1;
        var found: usize = 0;
        for (cache.entries[0..cache.entry_count]) |*entry| {
            found += @intFromBool(!entry.isEmpty() and cache.entryOf(entry.storedKey()) == entry);
        }
        try testing.expectEqual(cache.used_count, found);
    }
    try testing.expect(sizes_seen > 3 and cache.doublings_left == 0);
}
