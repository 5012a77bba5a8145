//! The added tokens: their strings and flags, and the longest one at a position.

const AddedTokens = @This();
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const status = @import("../base/status.zig");
const File = @import("../format/File.zig");
const CharTable = @import("CharTable.zig");
const Loader = @import("Loader.zig");
const Strings = @import("Strings.zig");
const Vocabulary = @import("Vocabulary.zig");
const must = status.must;

pub const Flags = packed struct(u8) {
    special: bool,
    control: bool,
    normalized: bool,
    single_word: bool,
    lstrip: bool,
    rstrip: bool,
    own_pattern: bool,
    own_output: bool,
};

pub const Token = struct { pattern: []const u8, id: u32, flags: Flags };

/// The bits of the edge classes.
pub const whitespace = 1;
pub const word = 2;

/// The raw tokens, or the normalized ones.
pub const Group = struct {
    /// By first byte: the tokens that start with it.
    ranges: [256]Text.Range,
    first_byte_count: usize,
    /// The first bytes, while they are few enough to search for by vector.
    first_bytes: [8]u8,
};

tokens: []const Token,
strings: Strings,
groups: [2]Group,
/// By id, in pages: the index of an added token. Other entries, and pages of only those, are never written or read.
index_pages: [*]?*Page,
edge_classes: ?*const CharTable,
has_normalized_control: bool,

const page_size = 256;
const Page = [page_size]u32;

inline fn pageCount(file: *const File) usize {
    return file.model.id_count / page_size + 1;
}

pub fn memorySize(file: *const File) u64 {
    const count: u64 = file.count(.added_ids);
    const pages_size = @sizeOf(*Page) * pageCount(file) + @sizeOf(Page) * @as(u64, @min(count, pageCount(file)));
    return count * (@sizeOf(Token) + 12) + pages_size + 4 * Arena.alignment;
}

/// `added` starts as zeros.
pub noinline fn open(added: *AddedTokens, loader: *Loader, vocabulary: *Vocabulary) status.Error!void {
    const file = loader.file;
    var ids = file.numbers(.added_ids);
    var all_flags = file.numbers(.added_flags);
    const sizes = file.numbers(.added_sizes);
    try must(all_flags.count == ids.count and sizes.count == 3 * ids.count);
    added.strings = try .build(loader.arena, sizes, file.text(.added_bytes));
    added.index_pages = loader.arena.planned(?*Page, pageCount(file), 0).ptr;
    added.edge_classes = if (file.model.edge_classes == 0) null else try loader.chars(file.model.edge_classes);
    try must(added.edge_classes != null or !file.model.flags.trim_offsets);
    const tokens = loader.arena.planned(Token, ids.count, null);
    added.tokens = tokens;
    for (tokens, 0..) |*token, index| {
        const id = ids.next();
        const flag_bits = all_flags.next();
        try must(id < file.model.id_count and flag_bits < 256 and !vocabulary.entries[id].is(Vocabulary.Entry.added));
        const flags: Flags = @bitCast(@as(u8, @intCast(flag_bits)));
        if (flags.single_word or flags.lstrip or flags.rstrip) {
            try file.need(.added_edges);
            try must(added.edge_classes != null);
        }
        vocabulary.entries[id].place |= Vocabulary.Entry.added;
        if (flags.control) vocabulary.entries[id].place |= Vocabulary.Entry.control;
        const page = &added.index_pages[id / page_size];
        if (page.* == null) page.* = &loader.arena.planned(Page, 1, null)[0];
        page.*.?[id % page_size] = @intCast(index);
        token.* = .{
            .pattern = added.strings.get(3 * index + @intFromBool(flags.own_pattern)),
            .id = id,
            .flags = flags,
        };
        try must(index == 0 or inOrder(&tokens[index - 1], token));
        if (token.pattern.len == 0) continue;
        try file.need(.added_tokens);
        if (features.has(.parts) and flags.control and flags.normalized) added.has_normalized_control = true;
        const group = &added.groups[@intFromBool(flags.normalized)];
        const range = &group.ranges[token.pattern[0]];
        if (range.end == 0) {
            range.start = @intCast(index);
            if (features.fast) group.first_bytes[group.first_byte_count % group.first_bytes.len] = token.pattern[0];
            group.first_byte_count += 1;
        }
        range.end = @intCast(index + 1);
    }
}

fn inOrder(first: *const Token, second: *const Token) bool {
    if (first.flags.normalized != second.flags.normalized) return second.flags.normalized;
    const common = bytes.commonPrefix(first.pattern, second.pattern);
    return first.pattern.len == 0 or byteAfter(first, common) < byteAfter(second, common);
}

/// The byte at `depth` plus one, or 0 at the end: what the tokens are sorted by.
inline fn byteAfter(token: *const Token, depth: usize) u32 {
    return if (depth < token.pattern.len) @as(u32, token.pattern[depth]) + 1 else 0;
}

/// `id` is that of an added token.
pub inline fn indexOf(added: *const AddedTokens, id: u32) usize {
    return added.index_pages[id / page_size].?[id % page_size];
}

pub inline fn name(added: *const AddedTokens, index: usize) []const u8 {
    return added.strings.get(3 * index);
}

pub inline fn output(added: *const AddedTokens, index: usize) []const u8 {
    return added.strings.get(3 * index + @as(usize, if (added.tokens[index].flags.own_output) 2 else 0));
}

/// The longest token that the call allows at `start`.
pub noinline fn longestAt(
    added: *const AddedTokens,
    group: *const Group,
    work: *const Work,
    text: *const Text,
    start: usize,
) ?*const Token {
    const rest = text.bytes[start..];
    var low: usize = group.ranges[rest[0]].start;
    var high: usize = group.ranges[rest[0]].end;
    var longest: ?*const Token = null;
    var depth: usize = 1;
    // All of tokens[low..high] start with rest[0..depth], and the shortest comes first.
    while (low < high) : (depth += 1) {
        const first = &added.tokens[low];
        const whole = first.pattern.len == depth;
        if (whole and !(first.flags.control and work.isUntrusted(text, start, start + depth))) longest = first;
        if (depth == rest.len) break;
        low = added.firstAbove(low, high, depth, rest[depth]);
        high = added.firstAbove(low, high, depth, @as(u32, rest[depth]) + 1);
    }
    return longest;
}

fn firstAbove(added: *const AddedTokens, from: usize, to: usize, depth: usize, key: u32) usize {
    // Most tokens share long prefixes, so the answer is usually at one end.
    if (features.fast and (from == to or byteAfter(&added.tokens[from], depth) > key)) return from;
    if (features.fast and byteAfter(&added.tokens[to - 1], depth) <= key) return to;
    var low = from;
    var high = to;
    while (low < high) {
        const middle = (low + high) / 2;
        if (byteAfter(&added.tokens[middle], depth) > key) high = middle else low = middle + 1;
    }
    return low;
}
