//! UTF-8. Input is validated, but a file's own strings are not, so everything here is safe on any bytes.

const std = @import("std");
const features = @import("../features.zig");
const bytes = @import("bytes.zig");

pub const replacement = "\u{FFFD}";
pub const Char = struct { point: u32, size: u32 };

pub inline fn continues(byte: u8) bool {
    return byte & 0xC0 == 0x80;
}

/// The character at `at`. Its code point is below 0x110000 and its size stays inside `text`.
pub inline fn decode(text: []const u8, at: usize) Char {
    const lead: u32 = text[at];
    const left = text.len - at;
    const rest = text.ptr + at + 1;
    if (lead < 0x80) return .{ .point = lead, .size = 1 };
    if (lead < 0xE0) {
        if (left >= 2) return .{ .point = (lead & 0x1F) << 6 | low(rest[0]), .size = 2 };
    } else if (lead < 0xF0 and left >= 3) {
        return .{ .point = (lead & 0xF) << 12 | low(rest[0]) << 6 | low(rest[1]), .size = 3 };
    }
    return char(text, at);
}

/// `decode` as a call, for places where size matters more than speed.
pub inline fn char(text: []const u8, at: usize) Char {
    const both = decodePacked(text.ptr + at, text.len - at);
    return .{ .point = both >> 3, .size = both & 7 };
}

/// One number, because WASM returns a pair through memory.
noinline fn decodePacked(at: [*]const u8, left: usize) u32 {
    const size: u32 = if (at[0] < 0x80) 1 else if (at[0] < 0xE0) 2 else if (at[0] < 0xF0) 3 else 4;
    if (size == 1) return @as(u32, at[0]) << 3 | 1;
    if (size > left) return 0xFFFD << 3 | 1;
    var point: u32 = at[0] & @as(u8, 0x7F) >> @intCast(size);
    for (at[1..size]) |byte| point = point << 6 | low(byte);
    return @as(u32, @min(point, 0x10FFFF)) << 3 | size;
}

inline fn low(byte: u8) u32 {
    return byte & 0x3F;
}

/// The start of the character after the one at `at`.
pub inline fn next(text: []const u8, at: usize) usize {
    var end = at + 1;
    while (end < text.len and continues(text[end])) end += 1;
    return end;
}

/// The size that the first byte of a character announces. It takes no branch.
pub inline fn announcedSize(lead: u8) u32 {
    return (@as(u32, 0xE5550000) >> @intCast(lead >> 3 & 30) & 3) + 1;
}

/// `next` by the size that the first byte announces, which takes no loop.
pub inline fn after(text: []const u8, at: usize) usize {
    return @min(text.len, at + announcedSize(text[at]));
}

/// The start of the character that ends at `end`, which is not 0.
pub fn previous(text: []const u8, end: usize) usize {
    var at = end - 1;
    while (at > 0 and end - at < 4 and continues(text[at])) at -= 1;
    return at;
}

pub fn encode(point: u32, buffer: *[4]u8) []const u8 {
    const size: usize = if (point < 0x80) 1 else if (point < 0x800) 2 else if (point < 0x10000) 3 else 4;
    var rest = point;
    var at = size - 1;
    while (at > 0) : (at -= 1) {
        buffer[at] = @intCast(0x80 | (rest & 0x3F));
        rest >>= 6;
    }
    buffer[0] = @truncate(if (size == 1) rest else rest | @as(u32, 0xF00) >> @intCast(size));
    return buffer[0..size];
}

pub const Sequence = struct { size: usize, state: enum { whole, cut, invalid } };

/// The character that starts `text`, or else the maximal part of one, which is at least a byte.
pub fn sequence(text: []const u8) Sequence {
    const lead = text[0];
    if (lead < 0x80) return .{ .size = 1, .state = .whole };
    if (lead < 0xC2 or lead > 0xF4) return .{ .size = 1, .state = .invalid };
    const size: usize = @clz(~lead);
    var least: u8 = if (lead == 0xE0) 0xA0 else if (lead == 0xF0) 0x90 else 0x80;
    var most: u8 = if (lead == 0xED) 0x9F else if (lead == 0xF4) 0x8F else 0xBF;
    for (1..size) |at| {
        if (at == text.len) return .{ .size = at, .state = .cut };
        if (text[at] < least or text[at] > most) return .{ .size = at, .state = .invalid };
        least = 0x80;
        most = 0xBF;
    }
    return .{ .size = size, .state = .whole };
}

/// The size of the longest prefix that is whole, valid characters.
pub noinline fn validSize(text: []const u8) usize {
    if (!features.fast or !bytes.simd) return validUntil(text, 0, text.len);
    // The vector check looks three bytes back, so it starts after them.
    var at = validUntil(text, 0, @min(text.len, 3));
    if (at >= 3) {
        while (at + bytes.lanes <= text.len and blockIsValid(text.ptr + at)) at += bytes.lanes;
        at = previous(text, at);
    }
    return validUntil(text, at, text.len);
}

fn validUntil(text: []const u8, from: usize, until: usize) usize {
    var at = from;
    while (at < until) {
        if (text[at] < 0x80) {
            at += 1;
            continue;
        }
        const found = sequence(text[at..]);
        if (found.state != .whole) break;
        at += found.size;
    }
    return at;
}

/// Whether each byte is right, given the three before it.
inline fn blockIsValid(at: [*]const u8) bool {
    const splat = bytes.splat;
    const here = bytes.load(bytes.Vector, at);
    const back3 = bytes.load(bytes.Vector, at - 3);
    if (bytes.bits(here | back3 >= splat(0x80)) == 0) return true;
    const back1 = bytes.load(bytes.Vector, at - 1);
    const back2 = bytes.load(bytes.Vector, at - 2);
    const must_continue = (back1 -| splat(0xBF)) | (back2 -| splat(0xDF)) | (back3 -| splat(0xEF)) != splat(0);
    var bad = must_continue != (here & splat(0xC0) == splat(0x80));
    bad |= (here & splat(0xFE) == splat(0xC0)) | (here > splat(0xF4));
    bad |= @select(bool, here < splat(0xA0), back1 == splat(0xE0), back1 == splat(0xED));
    bad |= @select(bool, here < splat(0x90), back1 == splat(0xF0), back1 == splat(0xF4));
    return bytes.bits(bad) == 0;
}

test "validSize agrees with the standard library on damaged text" {
    var prng: std.Random.DefaultPrng = .init(1);
    const random = prng.random();
    const parts = [_][]const u8{ "a", "plain words ", "é", "\u{800}", "\u{D7FF}", "中", "\u{10000}", "\u{10FFFF}" };
    var buffer: [200]u8 = undefined;
    for (0..20_000) |_| {
        var size: usize = 0;
        for (0..random.uintLessThan(usize, 16)) |_| {
            const part = parts[random.uintLessThan(usize, parts.len)];
            @memcpy(buffer[size..][0..part.len], part);
            size += part.len;
        }
        if (size > 0) buffer[random.uintLessThan(usize, size)] = random.int(u8);
        var expected = size;
        while (!std.unicode.utf8ValidateSlice(buffer[0..expected])) expected -= 1;
        try std.testing.expectEqual(expected, validSize(buffer[0..size]));
    }
}

test "encode and decode agree with the standard library" {
    for ([_]u21{ 0, 0x7F, 0x80, 0x7FF, 0x800, 0xFFFF, 0x10000, 0x10FFFF }) |point| {
        var ours: [4]u8 = undefined;
        var theirs: [4]u8 = undefined;
        const expected = theirs[0..try std.unicode.utf8Encode(point, &theirs)];
        try std.testing.expectEqualStrings(expected, encode(point, &ours));
        try std.testing.expectEqual(Char{ .point = point, .size = @intCast(expected.len) }, char(expected, 0));
    }
}
