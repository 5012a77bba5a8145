//! Cuts after every so many characters.

const FixedLength = @This();
const Work = @import("../../base/Work.zig");
const utf8 = @import("../../base/utf8.zig");
const status = @import("../../base/status.zig");
const Range = @import("../../base/Text.zig").Range;
const Arguments = @import("../Arguments.zig");
const Cursor = @import("Cursor.zig");

pub const feature = .fixed_length;
pub const lists = .{.pre_tokenizer};

char_count: u32,

pub fn load(step: *FixedLength, arguments: *Arguments) status.Error!void {
    step.char_count = arguments.next();
    try status.must(step.char_count != 0);
}

pub noinline fn next(step: *const FixedLength, _: *Work, text: []const u8, cursor: *Cursor, pieces: []Range) !usize {
    const start = cursor.at;
    var left = step.char_count;
    while (left > 0 and cursor.at < text.len) : (left -= 1) cursor.at = utf8.next(text, cursor.at);
    pieces[0] = .{ .start = @intCast(start), .end = @intCast(cursor.at) };
    return 1;
}
