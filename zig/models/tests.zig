//! Each model beside its definition in docs/format.md.

const std = @import("std");
const Work = @import("../base/Work.zig");
const Cache = @import("../cache/Cache.zig");
const File = @import("../format/File.zig");
const Sample = @import("../format/Sample.zig");
const Model = @import("Model.zig");
const expectEqualSlices = std.testing.expectEqualSlices;

const Opened = struct {
    model: Model,
    cache: Cache,
    work: Work,
    ids: [256]u32,

    fn init(opened: *Opened, sample: *Sample, kind: File.ModelKind, unknown_plus_one: u32) !void {
        var file = try sample.finish(kind, unknown_plus_one);
        var arena = try sample.arena(1 << 20);
        @memset(std.mem.asBytes(&opened.model), 0);
        try opened.model.open(&file, &arena);
        opened.cache = .init(&arena, file.model.id_count, kind == .bpe);
        opened.work = try sample.work();
    }

    fn encode(opened: *Opened, text: []const u8) ![]const u32 {
        try opened.work.begin(text);
        opened.work.output.sendTo(&opened.ids);
        try opened.model.encode(&opened.work, &opened.cache, &.{ .bytes = text });
        return opened.work.output.since(0).?;
    }
};

test "BPE merges the leftmost pair of the lowest rank, at every length, cached or not" {
    var prng: std.Random.DefaultPrng = .init(5);
    const random = prng.random();
    var sample: Sample = try .init(&.{ "a", "b", "c" });
    defer sample.deinit();
    const lefts = [_]u32{ 0, 1, 3, 2, 0, 4, 3, 6, 5, 1, 2 };
    const rights = [_]u32{ 0, 2, 1, 2, 1, 0, 3, 6, 2, 7, 8 };
    try sample.addMerges(&lefts, &rights);
    var opened: Opened = undefined;
    try opened.init(&sample, .bpe, 0);
    for (0..400) |_| {
        var text: [140]u8 = undefined;
        var symbols: [140]u32 = undefined;
        var count = 1 + random.uintLessThan(usize, text.len);
        const size = count;
        for (text[0..size], symbols[0..size]) |*byte, *symbol| {
            symbol.* = random.uintLessThan(u32, 3);
            byte.* = @intCast('a' + symbol.*);
        }
        // A merge's parts come before it, so one rank after the other is always the lowest.
        for (lefts, rights, 3..) |left, right, result| {
            while (std.mem.find(u32, symbols[0..count], &.{ left, right })) |at| : (count -= 1) {
                symbols[at] = @intCast(result);
                @memmove(symbols[at + 1 .. count - 1], symbols[at + 2 .. count]);
            }
        }
        for (0..2) |_| try expectEqualSlices(u32, symbols[0..count], try opened.encode(text[0..size]));
    }
}

test "Unigram takes the best path, the longer last token on a tie, and one unknown token for a run" {
    var sample: Sample = try .init(&.{ "?", "a", "b", "c", "ab", "bc", "abé" });
    defer sample.deinit();
    sample.add(.scores, u32, &@as([9]u32, @bitCast([9]f32{ 0, -2, -2, -2, -3, -3, -1, 0, -20 })));
    var opened: Opened = undefined;
    try opened.init(&sample, .unigram, 1);
    try expectEqualSlices(u32, &.{ 4, 1 }, try opened.encode("aba"));
    try expectEqualSlices(u32, &.{ 1, 5 }, try opened.encode("abc"));
    try expectEqualSlices(u32, &.{ 6, 0, 3 }, try opened.encode("abééxc"));
}

test "WordPiece takes the longest token each time, or gives up on the whole word" {
    var sample: Sample = try .init(&.{ "?", "un", "unb", "##believ", "##e", "##ed" });
    defer sample.deinit();
    sample.add(.prefix, u8, "##");
    var opened: Opened = undefined;
    try opened.init(&sample, .wordpiece, 1);
    try expectEqualSlices(u32, &.{ 1, 5, 4 }, try opened.encode("unede"));
    try expectEqualSlices(u32, &.{0}, try opened.encode("unbelieve"));
}

test "a model that needs an unknown token and has none says so" {
    var sample: Sample = try .init(&.{"a"});
    defer sample.deinit();
    var opened: Opened = undefined;
    try opened.init(&sample, .wordlevel, 0);
    try expectEqualSlices(u32, &.{0}, try opened.encode("a"));
    try std.testing.expectError(error.NoUnknownToken, opened.encode("aa"));
}
