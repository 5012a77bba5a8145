//! Ends a piece where the class of the characters changes.
//!
//! Whether a place is a cut depends only on the classes on its two sides, unless a class joins the piece before it. So
//! where the table has no such class, a whole window of places is judged at once, with the same result.

const SplitClasses = @This();
const features = @import("../../features.zig");
const Range = @import("../../base/Text.zig").Range;
const bytes = @import("../../base/bytes.zig");
const CharTable = @import("../../tables/CharTable.zig");
const status = @import("../../base/status.zig");
const Arguments = @import("../Arguments.zig");
const Work = @import("../../base/Work.zig");
const Cursor = @import("Cursor.zig");

const dropped = 0;
const isolated = 1;
const follows = 2;

const window_size = 64;
/// In a window, it marks the later bytes of a character.
const inner = 0x80;

pub const feature = .split_classes;
pub const lists = .{.pre_tokenizer};

chars: *const CharTable,

pub fn load(step: *SplitClasses, arguments: *Arguments) status.Error!void {
    step.chars = try arguments.chars();
}

pub fn next(step: *const SplitClasses, _: *Work, text: []const u8, cursor: *Cursor, pieces: []Range) !usize {
    const chars, const position = .{ step.chars, &cursor.at };
    const by_windows = features.fast and bytes.simd and chars.value_max < inner and
        chars.values_seen & 1 << follows == 0;
    return if (by_windows) nextByWindows(chars, text, position, pieces) else nextByChars(chars, text, position, pieces);
}

/// Every place is written as the end of one piece and the start of the next, and kept only by counting it.
noinline fn nextByChars(shared: *const CharTable, text: []const u8, position: *usize, pieces: []Range) usize {
    const chars = shared.*;
    var count: usize = 0;
    var start = position.*;
    var at = start;
    var class: u32 = dropped;
    while (at < text.len and count < pieces.len) {
        const char = chars.at(text, at);
        if (char.value != follows) {
            const cuts = @intFromBool(char.value != class) | @intFromBool(class == isolated);
            pieces[count] = .{ .start = @intCast(start), .end = @intCast(at) };
            count += cuts & @intFromBool(class != dropped);
            start += (at - start) & 0 -% @as(usize, cuts);
            class = char.value;
        }
        at += char.size;
    }
    position.* = if (count == pieces.len) start else at;
    if (count == pieces.len or class == dropped) return count;
    pieces[count] = .{ .start = @intCast(start), .end = @intCast(at) };
    return count + 1;
}

/// Writes each byte's class into a window, and compares that with itself, shifted by one.
noinline fn nextByWindows(chars: *const CharTable, text: []const u8, position: *usize, pieces: []Range) usize {
    var classes: [1 + window_size + 8]u8 = @splat(dropped);
    var start_count: usize = 0;
    var count: usize = 0;
    var at = position.*;
    while (at < text.len and count + window_size + 8 < pieces.len) {
        const size = classify(chars, text[at..], classes[1..]);
        var cuts: u64 = 0;
        var kept: u64 = 0;
        var offset: u32 = 0;
        while (offset < window_size) : (offset += bytes.lanes) {
            const here = bytes.load(bytes.Vector, classes[offset + 1 ..].ptr);
            const class = here & bytes.splat(inner - 1);
            const changes = class != bytes.load(bytes.Vector, classes[offset..].ptr) & bytes.splat(inner - 1);
            cuts |= @as(u64, bytes.bits(changes | (here == bytes.splat(isolated)))) << @intCast(offset);
            kept |= @as(u64, bytes.bits(class != bytes.splat(dropped))) << @intCast(offset);
        }
        cuts &= ~@as(u64, 0) >> @intCast(window_size - size);
        const kept_before = kept << 1 | (start_count - count);
        start_count += place(cuts & kept, at, &pieces[start_count].start);
        count += place(cuts & kept_before, at, &pieces[count].end);
        classes[0] = classes[size];
        at += size;
    }
    const is_open = start_count != count;
    position.* = if (is_open and at < text.len) pieces[count].start else at;
    if (!is_open or at < text.len) return count;
    pieces[count].end = @intCast(at);
    return count + 1;
}

/// Fills the window with whole characters, and returns their size.
noinline fn classify(shared: *const CharTable, text: []const u8, classes: *[window_size + 8]u8) usize {
    const chars = shared.*;
    const end = @min(text.len, window_size - 7);
    var at: usize = 0;
    while (at < end) {
        if (text[at] >= 0x80) {
            const char = chars.atWide(text, at);
            bytes.store(u32, classes[at..].ptr, char.value * 0x01010101 | inner * 0x01010100);
            at += char.size;
        } else if (at + 8 <= text.len and bytes.load(u64, text.ptr + at) & 0x8080808080808080 == 0) {
            inline for (0..8) |offset| {
                @as(*volatile u8, &classes[at + offset]).* = @truncate(chars.values[text[at + offset]]);
            }
            at += 8;
        } else {
            classes[at] = @truncate(chars.values[text[at]]);
            at += 1;
        }
    }
    return at;
}

/// Writes the places of the mask's bits into one field of consecutive pieces, and up to seven more. Returns how many.
noinline fn place(mask: u64, base: usize, first: *u32) usize {
    var rest = mask;
    var to: [*]volatile u32 = @ptrCast(first);
    while (rest != 0) : (to += 16) {
        inline for (0..8) |index| {
            to[2 * index] = @intCast(base + @ctz(rest));
            rest &= rest -% 1;
        }
    }
    return @popCount(mask);
}

test "windows cut where the plain loop does" {
    const std = @import("std");
    var prng: std.Random.DefaultPrng = .init(3);
    const random = prng.random();
    const blocks: [0x110000 / 64]u16 = @splat(0);
    const parts = [_][]const u8{ "a", "bcdefghij", "k", " ", ".", "é", "я", "中", "文", "😀" };
    for (0..3000) |_| {
        var values: [128]u16 = undefined;
        for (&values) |*value| value.* = ([_]u16{ dropped, isolated, 3, 3, 3, 4 })[random.uintLessThan(usize, 6)];
        const chars: CharTable = .{
            .blocks = &blocks,
            .values = &values,
            .value_max = 4,
            .values_seen = 0,
            .by_first_byte = undefined,
        };
        var text: std.ArrayList(u8) = .empty;
        defer text.deinit(std.testing.allocator);
        for (0..random.uintLessThan(usize, 100)) |_| {
            try text.appendSlice(std.testing.allocator, parts[random.uintLessThan(usize, parts.len)]);
        }
        var expected: [1000]Range = undefined;
        var found: [1100]Range = undefined;
        var at: usize = 0;
        const expected_count = nextByChars(&chars, text.items, &at, &expected);
        var count: usize = 0;
        at = 0;
        while (at < text.items.len) count += nextByWindows(&chars, text.items, &at, found[count..][0..80]);
        try std.testing.expectEqualSlices(Range, expected[0..expected_count], found[0..count]);
    }
}
