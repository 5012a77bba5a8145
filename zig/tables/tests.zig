//! The tables, built from sections as a file has them.

const std = @import("std");
const hashing = @import("../base/hashing.zig");
const no_id = @import("../base/limits.zig").no_id;
const padding = @import("../base/padding.zig");
const Sample = @import("../format/Sample.zig");
const Loader = @import("Loader.zig");
const PrefixFilter = @import("PrefixFilter.zig");
const Trie = @import("Trie.zig");
const Vocabulary = @import("Vocabulary.zig");
const expectEqual = std.testing.expectEqual;

test "a char table has each run's value, and finds characters by it" {
    var sample: Sample = try .init(&.{});
    defer sample.deinit();
    const lengths = [_]u32{ 'a', 26, 0x400 - 'a' - 26, 1, 0x10000, 0x110000 - 0x10401 };
    const values = [_]u32{ 0, 1, 0, 2, 4, 0xFFFF };
    sample.add(.table, u32, &lengths);
    const reference = sample.section_count;
    sample.add(.table, u32, &values);
    var file = try sample.finish(.wordlevel, 0);
    var arena = try sample.arena(1 << 18);
    var loader: Loader = .init(&file, &arena);
    const table = try loader.chars(reference);
    var point: u32 = 0;
    for (lengths, values) |length, value| for (0..length) |_| {
        try expectEqual(value, table.get(point));
        point += 1;
    };
    try expectEqual(15, table.find("A long text, éЀ", 0, 2));
    try expectEqual(3, table.leading("abc d", 1, 9).size);
    try expectEqual(3, table.trailingStart("中ab", 1, 9));
    try std.testing.expectError(error.Malformed, loader.chars(reference + 1));
}

test "a vocabulary finds its tokens, and the filter allows them and all their starts" {
    const long = "a token that is longer than any vector is wide, ";
    const tokens = [_][]const u8{ "a", "abc", long ++ "1", long ++ "2", "жук", "abc" };
    var sample: Sample = try .init(&tokens);
    defer sample.deinit();
    const file = try sample.finish(.wordlevel, 0);
    var arena = try sample.arena(1 << 16);
    var vocabulary: Vocabulary = undefined;
    try vocabulary.begin(&file, &arena, false);
    try vocabulary.finish(&file);
    try vocabulary.indexAll();
    var filter: PrefixFilter = .open(&vocabulary);
    filter.complete(&arena, &vocabulary, true);
    // Of two equal tokens, the higher id is used.
    for (vocabulary.entries[0..tokens.len], [_]u32{ 0, 5, 2, 3, 4, 5 }) |entry, id| {
        const text: padding.Bytes = vocabulary.textOf(entry);
        var searches = [_]Vocabulary.Search{ .of(text), .of(text[0 .. text.len - 1]) };
        vocabulary.findAll(&searches);
        try expectEqual([_]u32{ id, id, no_id }, [_]u32{ vocabulary.find(text), searches[0].id, searches[1].id });
        for (1..text.len + 1) |size| {
            const needed: u8 = if (size == text.len) PrefixFilter.may_be_token else PrefixFilter.may_grow;
            try expectEqual(needed, filter.get(hashing.quick(text[0..size]), size) & needed);
        }
    }
}

test "a trie follows its edges, and refuses one that leads nowhere" {
    var trie: Trie = .{
        .edge_ends = &.{ 2, 3, 3 },
        .labels = &.{ 'a', 'c', 'b' },
        .targets = &.{ 1, 2, 2 },
        .values = &.{ 0, 0, 7 },
    };
    try trie.validate(7);
    for ("abc", [_]?u32{ 1, null, 2 }) |label, child| try expectEqual(child, trie.child(0, label));
    try expectEqual(2, trie.child(1, 'b'));
    try std.testing.expectError(error.Malformed, trie.validate(6));
    trie.targets = &.{ 1, 2, 3 };
    try std.testing.expectError(error.Malformed, trie.validate(7));
}
