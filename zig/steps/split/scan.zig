//! The scanner families of docs/format.md. `Scanner` is the plain form, one piece at a time; `ascii_window.zig` finds
//! many pieces at once where the text is ASCII.

const features = @import("../../features.zig");
const Range = @import("../../base/Text.zig").Range;
const bytes = @import("../../base/bytes.zig");
const Step = @import("../Step.zig");
const Scanner = @import("Scanner.zig");
const ascii_window = @import("ascii_window.zig");
const has = features.has;

pub const any = has(.scan_gpt2) or has(.scan_cl100k) or has(.scan_o200k) or has(.scan_deepseek);

pub noinline fn next(step: *const Step, text: []const u8, position: *usize, pieces: []Range) usize {
    const scanner: Scanner = .init(step, text);
    const windows = bytes.simd and (scanner.digits_max <= 3 or scanner.digits_max == Scanner.unlimited);
    var at = position.*;
    var count: usize = 0;
    while (at < text.len and count + ascii_window.size <= pieces.len) {
        const ascii_ahead = at + 8 <= text.len and bytes.load(u64, text.ptr + at) & 0x8080808080808080 == 0;
        var ends: u64 = if (windows and ascii_ahead) ascii_window.pieceEnds(&scanner, at) else 0;
        if (ends == 0) {
            const end = scanner.pieceEnd(at);
            pieces[count] = .{ .start = @intCast(at), .end = @intCast(end) };
            count += 1;
            at = end;
            continue;
        }
        const base: u32 = @intCast(at);
        var start = base;
        var to = pieces.ptr + count;
        count += @popCount(ends);
        at += 63 - @clz(ends);
        // Eight at a time, used or not, because the loop's last turn is what costs.
        const stride = if (features.fast) 8 else 1;
        while (ends != 0) : (to += stride) {
            inline for (0..stride) |index| {
                const end = base + @ctz(ends);
                to[index] = .{ .start = start, .end = end };
                start = end;
                ends &= ends -% 1;
            }
        }
    }
    position.* = at;
    return count;
}

test "windows cut where the plain scanner does" {
    const std = @import("std");
    const CharTable = @import("../../tables/CharTable.zig");
    // Outside ASCII, the classes are made up: every code point is a lowercase letter.
    const blocks: [0x110000 / 64]u16 = @splat(0);
    const values: [64]u16 = @splat(Scanner.letter | Scanner.lower | Scanner.letter_or_mark);
    const chars: CharTable = .{
        .blocks = &blocks,
        .values = &values,
        .value_max = 0,
        .values_seen = 0,
        .by_first_byte = undefined,
    };
    const parts = [_][]const u8{ " ", " ", "  ", "\n", "\r", "\t", "a", "word", "A", "B", "1", "23" } ++
        [_][]const u8{ "'", "'s", "'LL", "'re", "/", ".", "(", "\x01", "é", "ſ" };
    var prng: std.Random.DefaultPrng = .init(2);
    const random = prng.random();
    for (0..6000) |_| {
        var step: Step = undefined;
        step.chars = &chars;
        step.arguments.raw = .{ random.int(u2), 0, random.int(u2), random.int(u2), 0, 0 };
        var buffer: [400]u8 = undefined;
        var size: usize = 0;
        const part_count = parts.len - 3 * @as(usize, random.int(u1));
        for (0..random.uintLessThan(usize, 100)) |_| {
            const part = parts[random.uintLessThan(usize, part_count)];
            @memcpy(buffer[size..][0..part.len], part);
            size += part.len;
        }
        const scanner: Scanner = .init(&step, buffer[0..size]);
        var pieces: [128]Range = undefined;
        var at: usize = 0;
        while (at < size) {
            for (pieces[0..next(&step, buffer[0..size], &at, &pieces)]) |piece| {
                try std.testing.expectEqual(scanner.pieceEnd(piece.start), piece.end);
            }
        }
    }
}
