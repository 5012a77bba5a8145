//! The scanner families of docs/format.md. `Scanner` is the plain form, one piece at a time; `window.zig` finds
//! many pieces at once.

const Scan = @This();
const features = @import("../../features.zig");
const Range = @import("../../base/Text.zig").Range;
const bytes = @import("../../base/bytes.zig");
const status = @import("../../base/status.zig");
const Arguments = @import("../Arguments.zig");
const Work = @import("../../base/Work.zig");
const Cursor = @import("Cursor.zig");
const Lookahead = @import("Lookahead.zig");
const Scanner = @import("Scanner.zig");
const window = @import("window.zig");

pub const is_built = Scanner.built_families != 0;
pub const lists = .{.pre_tokenizer};

/// With no text yet.
scanner: Scanner,
codes: Lookahead.Codes,

pub fn load(step: *Scan, arguments: *Arguments) status.Error!void {
    const family = try arguments.take(Scanner.Family);
    if (Scanner.built_families >> @backingInt(family) & 1 == 0 or !is_built) {
        return arguments.loader.file.lacks(@backingInt(features.Feature.scan_gpt2) + @as(u8, @backingInt(family)));
    }
    const chars = try arguments.chars();
    const digits_max = arguments.next();
    const Options = packed struct(u3) { no_contractions: bool, whole_final_space: bool, ascii_case: bool };
    const options = try arguments.take(Options);
    if (options.ascii_case) try arguments.loader.file.need(.scan_ascii_case);
    step.scanner = .{
        .text = "",
        .chars = chars.*,
        .family = family,
        .digits_max = if (digits_max == 0 or family == .gpt2) Scanner.unlimited else digits_max,
        .contractions = !options.no_contractions and family != .deepseek,
        .whole_final_space = options.whole_final_space,
        .ascii_case = options.ascii_case,
    };
    if (Lookahead.has_codes) Lookahead.codesOf(family, &step.codes);
}

pub noinline fn next(step: *const Scan, _: *Work, text: []const u8, cursor: *Cursor, pieces: []Range) !usize {
    var scanner = step.scanner;
    scanner.text = text;
    const windows = features.fast and bytes.simd and
        (scanner.digits_max <= 3 or scanner.digits_max == Scanner.unlimited);
    var ahead: Lookahead = undefined;
    ahead.end = 0;
    var at = cursor.at;
    var count: usize = 0;
    while (at < text.len and count + window.size < pieces.len) {
        const is_worthwhile = windows and at + 8 <= text.len and
            (Lookahead.has_codes or bytes.load(u64, text.ptr + at) & 0x8080808080808080 == 0);
        var ends: u64 = 0;
        if (is_worthwhile) ends = window.pieceEnds(&scanner, ahead.windowAt(&scanner, &step.codes, at), at);
        if (ends == 0) {
            const end = scanner.pieceEnd(at);
            pieces[count] = .{ .start = @intCast(at), .end = @intCast(end) };
            count += 1;
            at = end;
            continue;
        }
        const base: u32 = @intCast(at);
        var to = pieces.ptr + count;
        to[0].start = base;
        count += @popCount(ends);
        at += 63 - @clz(ends);
        // Eight at a time, used or not, because the loop's last turn is what costs.
        const stride = 8;
        while (ends != 0) : (to += stride) {
            inline for (0..stride) |index| {
                // The end of one piece and the start of the next, in one store.
                const seam: *align(4) volatile u64 = @ptrCast(&to[index].end);
                seam.* = @as(u64, base + @ctz(ends)) * (1 << 32 | 1);
                ends &= ends -% 1;
            }
        }
    }
    cursor.at = at;
    return count;
}

test "windows cut where the plain scanner does" {
    const std = @import("std");
    const CharTable = @import("../../tables/CharTable.zig");
    const S = Scanner;
    const cased = S.letter | S.letter_or_mark;
    const caseless = cased | S.upper | S.lower;
    // A character's class goes by its last six bits, whatever its size.
    const blocks: [0x110000 / 64]u16 = @splat(0);
    var values: [64]u16 = @splat(cased | S.lower);
    values[0..9].* = .{ cased | S.upper, caseless, caseless | S.cjk, caseless ^ S.letter, S.punctuation } ++
        .{ S.punctuation | S.cjk, S.number, S.space, 0 };
    const chars: CharTable = .{
        .blocks = &blocks,
        .values = &values,
        .value_max = 0,
        .values_seen = 0,
        .by_first_byte = undefined,
    };
    const parts = [_][]const u8{ " ", " ", "  ", "\n", "\r", "\t", "a", "word", "A", "B", "1", "23" } ++
        [_][]const u8{ "'", "'s", "'LL", "'re", "/", ".", "(", "é", "ſ", "\u{400}", "\u{1001}", "\u{401}" } ++
        [_][]const u8{ "\u{5002}", "\u{404}", "\u{2004}", "\u{1F004}", "\u{303}", "\u{3005}", "\u{406}" } ++
        [_][]const u8{ "\u{3007}", "\u{408}", "\x01" };
    var prng: std.Random.DefaultPrng = .init(2);
    const random = prng.random();
    for (0..4000) |_| {
        var buffer: [4000]u8 = undefined;
        var size: usize = 0;
        const part_count = parts.len - random.uintAtMost(usize, 15);
        for (0..random.uintLessThan(usize, if (random.int(u5) == 0) 1000 else 100)) |_| {
            const part = parts[random.uintLessThan(usize, part_count)];
            @memcpy(buffer[size..][0..part.len], part);
            size += part.len;
        }
        const family = random.enumValue(Scanner.Family);
        const digits_max = random.int(u2);
        const scanner: Scanner = .{
            .text = buffer[0..size],
            .chars = chars,
            .family = family,
            .digits_max = if (digits_max == 0 or family == .gpt2) Scanner.unlimited else digits_max,
            .contractions = random.boolean() and family != .deepseek,
            .whole_final_space = random.boolean(),
            .ascii_case = random.boolean(),
        };
        var step: Scan = .{ .scanner = scanner, .codes = undefined };
        Lookahead.codesOf(family, &step.codes);
        var pieces: [512]Range = undefined;
        var cursor: Cursor = .{};
        while (cursor.at < size) {
            for (pieces[0..try step.next(undefined, buffer[0..size], &cursor, &pieces)]) |piece| {
                try std.testing.expectEqual(scanner.pieceEnd(piece.start), piece.end);
            }
        }
    }
}
