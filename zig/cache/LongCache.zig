//! Remembers the ids of BPE fragments that are merged alone, most of which are too long for `Cache`. Few texts have
//! many, but code repeats its indents and rulers, and each costs as much as a hundred short ones.

const LongCache = @This();
const Arena = @import("../base/Arena.zig");
const Output = @import("../base/Output.zig");
const bytes = @import("../base/bytes.zig");
const hashing = @import("../base/hashing.zig");
const padding = @import("../base/padding.zig");

pub const size_max = 512 << 10;

pub const Entry = extern struct {
    /// 0 in an empty entry.
    size: u16,
    count: u16,
    text: [124]u8,
    ids: [96]u32,

    /// Outputs the ids of `fragment` if this has them, and returns whether it does.
    pub fn recall(entry: *const Entry, fragment: padding.Bytes, output: *Output) bool {
        if (!bytes.equal(entry.text[0..entry.size], padding.plain(fragment))) return false;
        for (entry.ids[0..entry.count]) |id| output.push(id);
        return true;
    }

    pub fn remember(entry: *Entry, fragment: padding.Bytes, ids: padding.Words) void {
        if (fragment.len > entry.text.len or ids.len > entry.ids.len) return;
        entry.size = @intCast(fragment.len);
        entry.count = @intCast(ids.len);
        @memcpy(entry.text[0..fragment.len], padding.plain(fragment));
        @memcpy(entry.ids[0..ids.len], @as([]const u32, @ptrCast(ids)));
    }
};

entries: []Entry,
entry_count_max: usize,
/// Entries missed since it last grew.
miss_count: usize = 0,

/// Takes about `size` bytes, but touches only one entry.
pub fn init(arena: *Arena, size: usize) LongCache {
    const entries = arena.planned(Entry, size / @sizeOf(Entry) + 1, null);
    entries[0].size = 0;
    return .{ .entries = entries[0..1], .entry_count_max = entries.len };
}

pub inline fn entryOf(cache: *const LongCache, fragment: padding.Bytes) *Entry {
    return &cache.entries[@intCast((hashing.of(fragment) >> 32) * cache.entries.len >> 32)];
}

/// Counts a miss. After as many as it has entries, it starts anew with more, as far as there is room.
pub fn noteMiss(cache: *LongCache) void {
    cache.miss_count +%= 1;
    if (cache.miss_count <= cache.entries.len or cache.entries.len == cache.entry_count_max) return;
    cache.entries.len = @min(8 * cache.entries.len, cache.entry_count_max);
    cache.miss_count = 0;
    for (cache.entries) |*entry| entry.size = 0;
}
