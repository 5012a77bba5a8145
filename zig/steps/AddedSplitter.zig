//! Finds the added tokens of one group in a text, as the reference does.

const AddedSplitter = @This();
const features = @import("../features.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const AddedTokens = @import("../tables/AddedTokens.zig");

pub const Match = struct { id: u32, start: usize, end: usize };
const unlimited = 0xFFFFFFFF;

added: *const AddedTokens,
group: *const AddedTokens.Group,
text: *const Text,
skips_special: bool,
/// Where the search goes on: after the last token's own text, even if it took in more.
at: usize = 0,
/// Where the last match ended, with the whitespace that it took in.
taken: usize = 0,
/// The end of the last run of whitespace measured, so that each is measured once.
space_end: usize = 0,

pub inline fn init(added: *const AddedTokens, text: *const Text, normalized: bool, skips_special: bool) AddedSplitter {
    const group = &added.groups[@intFromBool(normalized)];
    return .{ .added = added, .group = group, .text = text, .skips_special = skips_special };
}

pub fn next(splitter: *AddedSplitter, work: *const Work) ?Match {
    const text = splitter.text.bytes;
    const group = splitter.group;
    if (group.first_byte_count == 0) return null;
    var at = splitter.at;
    while (true) {
        at = nextFirstByte(group, text, at);
        if (at == text.len) return null;
        const token = splitter.added.longestAt(group, work, splitter.text, at) orelse {
            at += 1;
            continue;
        };
        var match: Match = .{ .id = token.id, .start = at, .end = at + token.pattern.len };
        at = match.end;
        if (token.flags.special and splitter.skips_special) continue;
        if (features.has(.added_edges) and splitter.added.edge_classes != null and
            !splitter.fitEdges(token.flags, &match)) continue;
        splitter.at = at;
        splitter.taken = match.end;
        return match;
    }
}

noinline fn nextFirstByte(group: *const AddedTokens.Group, text: []const u8, from: usize) usize {
    var at = from;
    if (features.fast and group.first_byte_count <= group.first_bytes.len) {
        at = bytes.skipUntil(text, at, group.first_bytes[0..group.first_byte_count]);
    }
    while (at < text.len and group.ranges[text[at]].end == 0) at += 1;
    return at;
}

/// Widens the match over whitespace, and returns whether it stands.
noinline fn fitEdges(splitter: *AddedSplitter, flags: AddedTokens.Flags, match: *Match) bool {
    const text = splitter.text.bytes;
    const classes = splitter.added.edge_classes.?;
    if (flags.single_word) {
        if (classes.trailingStart(text[0..match.start], AddedTokens.word, 1) != match.start) return false;
        if (classes.leading(text[match.end..], AddedTokens.word, 1).size != 0) return false;
    }
    if (flags.lstrip) {
        const free = text[@min(splitter.taken, match.start)..match.start];
        match.start = splitter.taken + classes.trailingStart(free, AddedTokens.whitespace, unlimited);
    }
    if (flags.rstrip) {
        if (match.end > splitter.space_end) {
            splitter.space_end = match.end + classes.leading(text[match.end..], AddedTokens.whitespace, unlimited).size;
        }
        match.end = splitter.space_end;
    }
    return match.start < match.end;
}
