//! Keeps the ids of the fragments that BPE had to merge, or Unigram to search, for when `Cache` has lost one or has no
//! room for it. Records lie end to end, so it holds many in little memory. Once that is full, it starts anew.

const Journal = @This();
const std = @import("std");
const Arena = @import("../base/Arena.zig");
const bytes = @import("../base/bytes.zig");
const padding = @import("../base/padding.zig");

/// Of a fragment's bytes, and of its ids.
const length_max = 255;
const place_bits = 23;
pub const size_max = @sizeOf(u32) << place_bits;
/// Enough for the longest record, and for what `padding.copy` writes past it.
const word_count_min = 2 * length_max;

/// The latest records of like hash. A slot has more bits of the hash, above the record's place among the words.
const Bucket = [4]u32;
const Slots = @Vector(4, u32);

/// The ids follow, and then the text.
pub const Record = extern struct {
    size: u16 align(4),
    count: u16,

    pub inline fn ids(record: *const Record) padding.Words {
        return @as([*]const padding.Item(u32), @ptrCast(record))[1..][0..record.count];
    }

    inline fn text(record: *const Record) padding.Bytes {
        return @as([*]const padding.Byte, @ptrCast(record.ids().ptr + record.count))[0..record.size];
    }

    pub inline fn holds(record: *const Record, fragment: padding.Bytes) bool {
        return padding.equal(record.text(), fragment);
    }
};

buckets: []Bucket,
words: []u32,
/// Where the next record goes. It is 0 until `start`, before which no memory is touched.
end: usize = 0,

/// Takes up to `size` bytes from the arena's end, away from the pages that short texts touch. It can `start` only with
/// several thousand.
pub fn init(arena: *Arena, size: usize) Journal {
    const start_alignment: usize = if (Arena.has_huge_pages and size > 2 * Arena.huge_page_size) Arena.huge_page_size else Arena.alignment;
    const end = arena.end;
    arena.end = std.mem.alignForward(usize, end - size, start_alignment);
    const eighth = (end - arena.end) / 8 / Arena.alignment * Arena.alignment;
    return .{
        .buckets = @as([*]Bucket, @ptrFromInt(arena.end))[0 .. eighth / @sizeOf(Bucket)],
        .words = @as([*]u32, @ptrFromInt(arena.end + eighth))[0 .. 7 * eighth / @sizeOf(u32)],
    };
}

pub inline fn hasStarted(journal: *const Journal) bool {
    return journal.end != 0;
}

pub noinline fn start(journal: *Journal) void {
    std.debug.assert(journal.words.len > word_count_min);
    bytes.fillLines(@ptrCast(journal.buckets.ptr), journal.buckets.len * @sizeOf(Bucket), 0);
    // An empty slot leads to this record, which holds no fragment.
    journal.recordAt(0).* = .{ .size = 0, .count = 0 };
    journal.end = 1;
}

pub inline fn recordAt(journal: *const Journal, place: usize) *Record {
    return @ptrCast(journal.words.ptr + place);
}

/// `hash` is the fragment's `hashing.of`.
pub inline fn bucketOf(journal: *const Journal, hash: u64) *Bucket {
    return &journal.buckets[@intCast((hash >> 32) * journal.buckets.len >> 32)];
}

inline fn tagOf(hash: u64) u32 {
    return @as(u32, @intCast(hash >> 32)) << place_bits;
}

/// That of the one record that may hold the fragment, or 0 if none may.
pub inline fn placeOf(journal: *const Journal, hash: u64) u32 {
    const least = @reduce(.Min, @as(Slots, journal.bucketOf(hash).*) ^ @as(Slots, @splat(tagOf(hash))));
    return least & 0 -% bytes.unbranched(least >> place_bits == 0);
}

pub inline fn find(journal: *const Journal, hash: u64, fragment: padding.Bytes) ?padding.Words {
    const record = journal.recordAt(journal.placeOf(hash));
    return if (record.holds(fragment)) record.ids() else null;
}

pub noinline fn add(journal: *Journal, hash: u64, fragment: padding.Bytes, ids: padding.Words) void {
    if (@max(fragment.len, ids.len) > length_max) return;
    if (journal.end + word_count_min > journal.words.len) journal.start();
    const place, const bucket = .{ journal.end, journal.bucketOf(hash) };
    bucket.* = bytes.shiftIn(tagOf(hash) | @as(u32, @intCast(place)), bucket.*);
    journal.recordAt(place).* = .{ .size = @intCast(fragment.len), .count = @intCast(ids.len) };
    const to = journal.words.ptr + place + 1;
    padding.copy(@ptrCast(to), @ptrCast(ids));
    padding.copy(@ptrCast(to + ids.len), fragment);
    journal.end = place + 1 + ids.len + (fragment.len + 3) / 4;
}

test "it gives a fragment's own ids or none, and keeps most until it is full" {
    const testing = std.testing;
    const hashing = @import("../base/hashing.zig");
    var memory: [1 << 18]u8 = @splat(0xAA);
    var arena: Arena = .init(&memory, memory.len);
    var journal: Journal = .init(&arena, 200_000);
    journal.start();
    var text: [8 + padding.size]u8 = @splat(0);
    var ids: [3 + padding.size]u32 = @splat(0);
    var found_count: usize = 0;
    for (0..30_000) |latest| for ([_]usize{ latest, latest / 2 }) |number| {
        const fragment = padding.within(u8, &text, try std.fmt.bufPrint(&text, "{d}", .{number}));
        @memset(&ids, @intCast(number));
        const own = padding.within(u32, &ids, ids[0 .. number % 3 + 1]);
        if (journal.find(hashing.of(fragment), fragment)) |found| {
            try testing.expectEqualSlices(padding.Item(u32), own, found);
            found_count += @intFromBool(latest < 3000);
        } else journal.add(hashing.of(fragment), fragment, own);
    };
    try testing.expect(found_count > 2700);
}
