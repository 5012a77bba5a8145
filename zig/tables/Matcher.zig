//! Finds the matches of a literal or of a compiled regex, one after another.

const Matcher = @This();
const features = @import("../features.zig");
const Range = @import("../base/Text.zig").Range;
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const utf8 = @import("../base/utf8.zig");
const Automaton = @import("Automaton.zig");

/// Empty for a regex.
literal: []const u8,
automaton: Automaton,

/// Where the last match ended; null before the first.
pub const Cursor = ?u32;

pub fn next(matcher: *const Matcher, work: *Work, text: []const u8, cursor: *Cursor) error{LimitWork}!?Range {
    const from = cursor.* orelse 0;
    var match: Range = undefined;
    if (features.has(.regex) and matcher.literal.len == 0) {
        if (text.len == 0) return null;
        match = try matcher.automaton.search(work, text, from) orelse return null;
        if (match.end == cursor.*) {
            if (from == text.len) return null;
            match = try matcher.automaton.search(work, text, utf8.next(text, from)) orelse return null;
        }
    } else {
        match = findLiteral(matcher.literal, text, from) orelse return null;
    }
    cursor.* = match.end;
    return match;
}

noinline fn findLiteral(literal: []const u8, text: []const u8, from: usize) ?Range {
    var at = from;
    while (true) : (at += 1) {
        if (features.fast) at = bytes.skipUntil(text, at, literal[0..1]);
        while (at < text.len and text[at] != literal[0]) at += 1;
        if (at == text.len) return null;
        if (bytes.startsWith(text[at..], literal)) return .{ .start = @intCast(at), .end = @intCast(at + literal.len) };
    }
}
