//! Cuts at the matches of a literal or a regex.

const Split = @This();
const Work = @import("../../base/Work.zig");
const status = @import("../../base/status.zig");
const Matcher = @import("../../tables/Matcher.zig");
const Range = @import("../../base/Text.zig").Range;
const Arguments = @import("../Arguments.zig");
const Cursor = @import("Cursor.zig");

pub const feature = .split;
pub const lists = .{.pre_tokenizer};

matcher: Matcher,
behaviour: enum { removed, isolated, merged_with_previous, merged_with_next, contiguous },
inverts: bool,

pub fn load(step: *Split, arguments: *Arguments) status.Error!void {
    try arguments.matcher(&step.matcher);
    step.behaviour = try arguments.take(@TypeOf(step.behaviour));
    step.inverts = try arguments.take(bool);
}

/// The text is a row of matches and gaps. Each either starts a piece or joins the one before.
pub noinline fn next(step: *const Split, work: *Work, text: []const u8, cursor: *Cursor, pieces: []Range) !usize {
    var count: usize = 0;
    while (count + 3 <= pieces.len) {
        var start: u32 = cursor.matches orelse 0;
        const match = try step.matcher.next(work, text, &cursor.matches);
        const gap_end: u32 = if (match) |found| found.start else @intCast(text.len);
        for ([_]bool{ false, true }) |found| {
            if (if (found) match == null else start == gap_end) continue;
            const end = if (found) match.?.end else gap_end;
            const is_match = found != step.inverts;
            const joins = switch (step.behaviour) {
                .removed, .isolated => false,
                .merged_with_previous => is_match and !cursor.after_match,
                .merged_with_next => !is_match and cursor.after_match,
                .contiguous => is_match == cursor.after_match,
            };
            if (!joins) close(cursor, start, pieces, &count);
            if (is_match and step.behaviour == .removed) cursor.at = end;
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
