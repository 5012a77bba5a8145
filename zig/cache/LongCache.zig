//! Remembers the ids of BPE fragments that are merged alone, most of which are too long for `Cache`. Few texts have
//! many, but code repeats its indents and rulers, and each costs as much as a hundred short ones.

const LongCache = @This();
const Arena = @import("../base/Arena.zig");
const Output = @import("../base/Output.zig");
const bytes = @import("../base/bytes.zig");
const hashing = @import("../base/hashing.zig");
const padding = @import("../base/padding.zig");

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

/// Takes about `size` bytes.
pub fn init(arena: *Arena, size: usize) LongCache {
    return .{ .entries = arena.planned(Entry, size / @sizeOf(Entry) + 1, 0) };
}

pub inline fn entryOf(cache: LongCache, fragment: padding.Bytes) *Entry {
    return &cache.entries[@intCast((hashing.of(fragment) >> 32) * cache.entries.len >> 32)];
}
