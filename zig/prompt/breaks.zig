//! Where a chunk had best end. It knows only the few characters that end sentences, and needs no Unicode data.

const std = @import("std");
const utf8 = @import("../base/utf8.zig");

const Rank = enum { none, punctuation, word, line, sentence, paragraph };

/// These may follow the end of a sentence.
const closers = std.unicode.utf8ToUtf16LeStringLiteral("\"')]*»’”」』）");
/// From Armenian, Arabic, Urdu, Devanagari, Tibetan, Burmese, Ethiopic and Khmer too.
const full_stops = std.unicode.utf8ToUtf16LeStringLiteral(".!?…։؟۔।།။።។。！？");
/// So far past the limit, whitespace still tells what kind of break the limit is in.
const look_ahead_bytes = 16;

/// Control characters count too.
pub inline fn isSpace(byte: u8) bool {
    return byte <= ' ';
}

fn isAmong(point: u32, members: []const u16) bool {
    for (members) |member| if (member == point) return true;
    return false;
}

/// CJK punctuation, which no space follows.
inline fn isWideMark(point: u32) bool {
    return point -% 0x3000 < 0x20 or point -% 0xFF00 < 0x20;
}

/// Whether the character at `at` is the last of a run of CJK punctuation and closers.
fn endsWideClause(text: []const u8, at: usize) bool {
    const char = utf8.char(text, at);
    const next = at + char.size;
    return (isWideMark(char.point) or char.point == '”') and
        (next == text.len or !isAmong(utf8.char(text, next).point, closers));
}

fn endsSentence(text: []const u8, end: usize, has_space: bool) bool {
    var at = end;
    while (at > end -| look_ahead_bytes) {
        at = utf8.previous(text, at);
        const point = utf8.char(text, at).point;
        if (!isAmong(point, closers)) return isAmong(point, full_stops) and (has_space or isWideMark(point));
    }
    return false;
}

/// The last of the best places after `floor` and up to `limit`, which lies between characters. Whitespace stays with
/// what comes before it, as far as the limit allows, but for the indentation of the next line.
pub fn best(text: []const u8, floor: usize, limit: usize) usize {
    var chosen = limit;
    var chosen_rank: Rank = .none;
    var at = limit;
    while (at > floor and chosen_rank != .paragraph) {
        var start = at;
        while (start > 0 and isSpace(text[start - 1])) start -= 1;
        var place = at;
        var newline_count: usize = 0;
        var end = start;
        while (end < @min(text.len, at + look_ahead_bytes) and isSpace(text[end])) : (end += 1) {
            if (text[end] != '\n') continue;
            newline_count += 1;
            if (end >= floor) place = @min(end + 1, at);
        }
        at = if (start == 0) 0 else utf8.previous(text, start);
        const has_space = end != start;
        if (!has_space and text[at] != ',' and (text[at] < 0xE0 or !endsWideClause(text, at))) continue;
        const may_be_sentence = chosen_rank != .sentence and !std.ascii.isLower(text[at]);
        const rank: Rank = if (newline_count > 1)
            .paragraph
        else if (may_be_sentence and endsSentence(text, start, has_space))
            .sentence
        else if (newline_count != 0) .line else if (has_space) .word else .punctuation;
        if (@backingInt(rank) > @backingInt(chosen_rank)) chosen, chosen_rank = .{ place, rank };
    }
    return chosen;
}

test "a paragraph wins over a sentence, and that over a line, a word and a comma" {
    for ([_][2][]const u8{
        .{ "One.\r\n\r\n", "  Two. Three\nfour five,six" },
        .{ "He said \"one.\" ", "Two\nthree four,five" },
        .{ "version 1.5\n", "two three,four" },
        .{ "one two ", "three,four" },
        .{ "一，二。」", "三，四" },
        .{ "{\"a\":1,", "\"b\":2" },
        .{ "nothing", "" },
    }) |parts| {
        var buffer: [64]u8 = undefined;
        const text = try std.fmt.bufPrint(&buffer, "{s}{s}", .{ parts[0], parts[1] });
        try std.testing.expectEqual(parts[0].len, best(text, 0, text.len));
    }
}
