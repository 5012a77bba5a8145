//! Measures the whitespace that `trim_offsets` takes off each end of a token.

const Trim = @This();
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const utf8 = @import("../base/utf8.zig");
const AddedTokens = @import("AddedTokens.zig");
const CharTable = @import("CharTable.zig");

/// Null where offsets are not trimmed.
edge_classes: ?*const CharTable,

/// In the call's unit. In a name, GPT-2's character for the space counts too; in `raw_bytes`, only the space does.
pub fn measure(trim: Trim, work: *const Work, name: []const u8, raw_bytes: bool) [2]u32 {
    var spaces: [2]u32 = .{ 0, 0 };
    const classes = trim.edge_classes orelse return spaces;
    var all_spaces = true;
    var at: usize = 0;
    while (at < name.len) {
        const char = if (raw_bytes) utf8.Char{ .point = name[at], .size = 1 } else utf8.char(name, at);
        at += char.size;
        const is_space = if (raw_bytes)
            char.point == ' '
        else
            char.point == 'Ġ' or classes.get(char.point) & AddedTokens.whitespace != 0;
        const size = if (work.counts_bytes and char.point != 'Ġ') char.size else 1;
        spaces[1] = if (is_space) spaces[1] + size else 0;
        all_spaces = all_spaces and is_space;
        if (all_spaces) spaces[0] = spaces[1];
    }
    return spaces;
}

/// Outputs a token that the reference trims by the text that it matched, and not by its own name.
pub inline fn emit(trim: Trim, work: *Work, id: u32, text: *const Text, start: usize, end: usize) void {
    if (!work.tracking.wantsOffsets() or work.tracking.guards()) return work.emit(id, text, start, end);
    const spaces = trim.measure(work, text.bytes[start..end], false);
    work.output.pushToken(id, text.span(start, end), spaces[0], spaces[1]);
}
