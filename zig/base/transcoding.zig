//! Turns the strings of JS, Java, Dart and Python into UTF-8. A unit that is no character becomes U+FFFD.

const std = @import("std");
const Arena = @import("Arena.zig");
const bytes = @import("bytes.zig");
const utf8 = @import("utf8.zig");

/// Units are little-endian. Only in `utf16` do two surrogates make a character.
pub const Form = enum {
    latin1,
    utf16,
    ucs2,

    pub inline fn unitSize(form: Form) usize {
        return if (form == .latin1) 1 else 2;
    }
};

/// Room is checked once for so many units.
const window_units = 2048;
const block_units = 16;
/// What a window can write: its last block or pair may reach past it.
const window_room = 3 * (window_units + block_units) + 16;

pub inline fn isHighSurrogate(unit: u32) bool {
    return unit & ~@as(u32, 0x3FF) == 0xD800;
}

/// `input` is whole units. The result is in scratch, or is `input` itself if that is ASCII.
pub fn toUtf8(scratch: *Arena, input: []const u8, form: Form) Arena.Error![]const u8 {
    std.debug.assert(input.len % form.unitSize() == 0);
    if (form == .latin1 and bytes.skipBelow(input, 0, 0x80) == input.len) return input;
    const room = try scratch.alloc(u8, scratch.free());
    var state: State = .{ .rest = input, .to = room.ptr, .form = form };
    while (state.rest.len != 0) {
        const size = state.to - room.ptr;
        if (room.len - size < window_room) {
            scratch.keepUpTo(state.to);
            return scratch.fail(state.rest.len + window_room);
        }
        state.window();
    }
    scratch.keepUpTo(state.to);
    return room[0 .. state.to - room.ptr];
}

/// What `intoRoom` may write past three bytes for each unit.
pub const overwrite_size = 32;

/// `toUtf8` for a caller that has room for the worst case. Returns the size.
pub fn intoRoom(to: [*]u8, input: []const u8, form: Form) usize {
    var state: State = .{ .rest = input, .to = to, .form = form };
    while (state.rest.len != 0) state.window();
    return state.to - to;
}

/// `to` has room for a unit for each byte. Returns the number of units.
pub fn toUtf16(to: [*]u16, text: []const u8) usize {
    var count: usize = 0;
    var at: usize = 0;
    while (at < text.len) : (count += 1) {
        const char = utf8.decode(text, at);
        at += char.size;
        to[count] = @truncate(char.point);
        // A damaged file's names need not be valid, and must not lead past the room.
        if (char.point <= 0xFFFF or char.size == 1) continue;
        to[count] = @truncate(0xD7C0 + (char.point >> 10));
        count += 1;
        to[count] = @truncate(0xDC00 | (char.point & 0x3FF));
    }
    return count;
}

const State = struct {
    rest: []const u8,
    to: [*]u8,
    form: Form,

    fn window(shared: *State) void {
        var state = shared.*;
        defer shared.* = state;
        const size_left = state.rest.len -| window_units * state.form.unitSize();
        while (state.rest.len > size_left) if (!bytes.simd or !state.takeBlock()) state.takeChar();
    }

    inline fn takeChar(state: *State) void {
        var size = state.form.unitSize();
        var point: u32 = if (size == 1) state.rest[0] else bytes.load(u16, state.rest.ptr);
        if (state.form == .utf16 and isHighSurrogate(point) and state.rest.len >= 4) {
            const low = @as(u32, bytes.load(u16, state.rest.ptr + 2)) -% 0xDC00;
            if (low < 0x400) point, size = .{ 0x10000 + ((point & 0x3FF) << 10) + low, 4 };
        }
        if (point >> 11 == 0xD800 >> 11) point = 0xFFFD;
        state.to += utf8.encode(point, state.to[0..4]).len;
        state.rest = state.rest[size..];
    }

    /// Takes a block of units unless one is a surrogate, and returns whether it did.
    inline fn takeBlock(state: *State) bool {
        const Units = @Vector(block_units, u16);
        const size = block_units * state.form.unitSize();
        if (state.rest.len < size) return false;
        const units: Units = if (state.form == .latin1)
            bytes.load(@Vector(block_units, u8), state.rest.ptr)
        else
            bytes.load(Units, state.rest.ptr);
        if (!@reduce(.Or, units & @as(Units, @splat(0xFF80)) != @as(Units, @splat(0)))) {
            bytes.store(@Vector(block_units, u8), state.to, @truncate(units));
            state.to += block_units;
        } else {
            if (@reduce(.Or, units & @as(Units, @splat(0xF800)) == @as(Units, @splat(0xD800)))) return false;
            const all: [block_units]u16 = units;
            state.to = spell(&all, state.to);
        }
        state.rest = state.rest[size..];
        return true;
    }
};

/// Spells each unit in all three ways and keeps one, so no branch depends on the text.
inline fn spell(units: *const [block_units]u16, start: [*]u8) [*]u8 {
    const count = bytes.lanes / 4;
    const Words = @Vector(count, u32);
    const of = struct {
        inline fn of(number: u32) Words {
            return @splat(number);
        }
    }.of;
    var to = start;
    for (0..block_units / count) |part| {
        const points: Words = @as(@Vector(count, u16), units[part * count ..][0..count].*);
        const last = points & of(0x3F);
        const two = of(0x80C0) | points >> @splat(6) | last << @splat(8);
        const three = of(0x8080E0) | points >> @splat(12) | (points << @splat(2) & of(0x3F00)) | last << @splat(16);
        // The top byte, which the next character overwrites, has the size.
        const wide = @select(u32, points < of(0x800), two | of(2 << 24), three | of(3 << 24));
        const words = @select(u32, points < of(0x80), points | of(1 << 24), wide);
        if (can_shuffle) {
            to = storePacked(words, @bitCast(points >= of(0x80)), @bitCast(points >= of(0x800)), to);
        } else inline for (@as([count]u32, words)) |word| {
            bytes.store(u32, to, word);
            to += word >> 24;
        }
    }
    return to;
}

const can_shuffle = @import("builtin").cpu.has(.x86, .avx2);

/// Stores eight words without their unused bytes. The masks tell which have at least two bytes, and which three.
inline fn storePacked(words: @Vector(8, u32), twos: u8, threes: u8, start: [*]u8) [*]u8 {
    const halves = [2]Half{ @bitCast(std.simd.extract(words, 0, 4)), @bitCast(std.simd.extract(words, 4, 4)) };
    var to = start;
    inline for (halves, .{ (twos & 0xF) | threes << 4, twos >> 4 | (threes & 0xF0) }) |half, sizes| {
        bytes.store(Half, to, asm ("vpshufb %[order], %[half], %[result]"
            : [result] "=x" (-> Half),
            : [half] "x" (half),
              [order] "x" (orders[sizes]),
        ));
        to += 4 + @as(usize, @popCount(sizes));
    }
    return to;
}

const Half = @Vector(16, u8);

/// By four bits of each mask, where the bytes that are kept come from.
const orders = orders: {
    @setEvalBranchQuota(10_000);
    var all: [256]Half = undefined;
    for (&all, 0..) |*order, sizes| {
        var sources: [16]u8 = @splat(0);
        var count = 0;
        for (0..4) |word| for (0..1 + (sizes >> word & 1) + (sizes >> word + 4 & 1)) |byte| {
            sources[count] = 4 * word + byte;
            count += 1;
        };
        order.* = sources;
    }
    break :orders all;
};

test "every form gives what the standard library does, character by character" {
    var prng: std.Random.DefaultPrng = .init(4);
    const random = prng.random();
    const points = [_]u32{ 'a', 0, 0x7F, 0x80, 0xFF, 0x7FF, 0x800, 0xD7FF, 0xFFFF, 0xD83D, 0xDE00 };
    var memory: [1 << 16]u8 = undefined;
    var input: [2 * 5000]u8 = undefined;
    var units: [5001]u32 = undefined;
    for (0..600) |round| {
        const form = random.enumValue(Form);
        const size = form.unitSize();
        const count = random.uintLessThan(usize, if (round % 20 == 0) 5000 else 100);
        const kinds = points[0 .. 1 + random.uintLessThan(usize, points.len)];
        @memset(&units, 0);
        for (units[0..count], 0..) |*unit, index| {
            const is_plain = random.uintLessThan(usize, 1 + round % 30) != 0;
            const point = if (is_plain) 'x' else kinds[random.uintLessThan(usize, kinds.len)];
            @memcpy(std.mem.asBytes(unit)[0..size], std.mem.asBytes(&point)[0..size]);
            @memcpy(input[index * size ..][0..size], std.mem.asBytes(unit)[0..size]);
        }
        var scratch: Arena = .init(&memory, memory.len);
        var found = try toUtf8(&scratch, input[0 .. count * size], form);
        var index: usize = 0;
        while (index < count) : (index += 1) {
            var point: u21 = @intCast(units[index]);
            const is_pair = form == .utf16 and units[index] == 0xD83D and units[index + 1] == 0xDE00;
            if (is_pair) point, index = .{ 0x1F600, index + 1 };
            var expected: [4]u8 = utf8.replacement.* ++ .{0};
            const expected_size = std.unicode.utf8Encode(point, &expected) catch 3;
            try std.testing.expectEqualSlices(u8, expected[0..expected_size], found[0..expected_size]);
            found = found[expected_size..];
        }
        try std.testing.expectEqual(0, found.len);
    }
}

test "toUtf16 gives what the standard library does" {
    const text = "a\u{7FF}\u{FFFF}\u{10000}\u{1F469}\u{10FFFF}";
    var units: [text.len]u16 = undefined;
    try std.testing.expectEqualSlices(u16, std.unicode.utf8ToUtf16LeStringLiteral(text), units[0..toUtf16(&units, text)]);
}
