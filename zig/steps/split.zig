//! The steps that cut a text into pieces. They hand them over in batches, so that look-ups can overlap.

const features = @import("../features.zig");
const Range = @import("../base/Text.zig").Range;
const Work = @import("../base/Work.zig");
const Matcher = @import("../tables/Matcher.zig");
const Step = @import("Step.zig");
const utf8 = @import("../base/utf8.zig");
const by_classes = @import("split/by_classes.zig");
const scan = @import("split/scan.zig");
const has = features.has;

pub const any = scan.any or has(.split_classes) or has(.split) or has(.fixed_length);

pub const Cursor = struct {
    /// Where the next piece starts. The step is done when this is the end of the text.
    at: usize = 0,
    matches: Matcher.Cursor = null,
    after_match: bool = false,
};

/// Fills `pieces` with the next ones, and returns how many. It has room for more than a window of the vector scanner.
pub fn next(step: *const Step, work: *Work, text: []const u8, cursor: *Cursor, pieces: []Range) error{LimitWork}!usize {
    switch (step.operation) {
        .scan => if (scan.any) return scan.next(step, text, &cursor.at, pieces),
        .split_classes => if (has(.split_classes)) return by_classes.next(step.chars, text, &cursor.at, pieces),
        .split => if (has(.split)) return byMatches(step, work, text, cursor, pieces),
        .fixed_length => if (has(.fixed_length)) return byLength(step, text, cursor, pieces),
        else => {},
    }
    unreachable; // A step that the build lacks is refused at open.
}

noinline fn byLength(step: *const Step, text: []const u8, cursor: *Cursor, pieces: []Range) usize {
    const start = cursor.at;
    var left = step.arguments.fixed_length;
    while (left > 0 and cursor.at < text.len) : (left -= 1) cursor.at = utf8.next(text, cursor.at);
    pieces[0] = .{ .start = @intCast(start), .end = @intCast(cursor.at) };
    return 1;
}

/// The text is a row of matches and gaps. Each either starts a piece or joins the one before.
noinline fn byMatches(
    step: *const Step,
    work: *Work,
    text: []const u8,
    cursor: *Cursor,
    pieces: []Range,
) error{LimitWork}!usize {
    const arguments = step.arguments.split;
    var count: usize = 0;
    while (count + 3 <= pieces.len) {
        var start: u32 = cursor.matches orelse 0;
        const match = try step.matcher.next(work, text, &cursor.matches);
        const gap_end: u32 = if (match) |found| found.start else @intCast(text.len);
        for ([_]bool{ false, true }) |found| {
            if (if (found) match == null else start == gap_end) continue;
            const end = if (found) match.?.end else gap_end;
            const is_match = found != (arguments.invert != 0);
            const joins = switch (arguments.behaviour) {
                .removed, .isolated => false,
                .merged_with_previous => is_match and !cursor.after_match,
                .merged_with_next => !is_match and cursor.after_match,
                .contiguous => is_match == cursor.after_match,
            };
            if (!joins) close(cursor, start, pieces, &count);
            if (is_match and arguments.behaviour == .removed) cursor.at = end;
            cursor.after_match = is_match;
            start = end;
        }
        if (match == null) {
            close(cursor, @intCast(text.len), pieces, &count);
            break;
        }
    }
    return count;
}

inline fn close(cursor: *Cursor, end: u32, pieces: []Range, count: *usize) void {
    pieces[count.*] = .{ .start = @intCast(cursor.at), .end = end };
    count.* += @intFromBool(cursor.at != end);
    cursor.at = end;
}
