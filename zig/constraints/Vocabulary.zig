//! The tokens by their bytes, built once for a tokenizer.
//!
//! Most tokens are *plain*: text that no string has to escape or end at. A free string allows them all, so they have a
//! trie of their own, which it need not walk. A free string of JSON walks only the last of the four.

const Vocabulary = @This();
const has_vectors = @import("../base/bytes.zig").simd;
const utf8 = @import("../base/utf8.zig");
const Lender = @import("../base/Lender.zig");
const limits = @import("limits.zig");

/// The nodes of all tries lie in level order, so a node's children end where the next node's begin.
pub const Node = extern struct {
    head: packed struct(u32) { byte: u8, first_child: u24 },
    /// The token that ends here, or else `spareId`.
    id: u32,
};

/// The first nodes.
pub const root = struct {
    pub const plain = 0;
    /// Plain but for characters that only other strings than JSON's may end at.
    pub const marked = 1;
    /// No string of JSON has them, from the start of a character.
    pub const barred = 2;
    pub const rest = 3;
    pub const count = 4;
};

pub const plain_length_max = 126;
const no_length = 127;
const mark = 128;
const no_id = 0xFFFF_FFFF;

/// How many ids there are, and one more than the last that is no control token.
size: u32,
text_id_end: u32,
text: [*]u8,
/// Where each token's bytes begin, and then where the last one's end.
starts: [*]u32,
/// For each id, 0 if it is never text; else the characters that it begins, or `no_length` in the last two tries; plus `mark`
/// in the second and the fourth. They are padded with 0 to `word_count` words of a mask.
lengths: [*]u8,
word_count: u32,
stop_ids: []const u32,
nodes: [*]Node,
/// Pairs of an id that is not in the tries, and the one with the same bytes that is.
twins: []const [2]u32,
/// The plain and the marked tokens.
json_mask: [*]u32,
/// In bytes.
longest: u32,
/// Whether decoding drops a space from the start of a text.
strips_space: bool,
/// Whether each byte is a token.
singles: [256]bool,

/// An id whose bit lies in the word after a mask, so that a walk can set a bit for every node.
pub inline fn spareId(vocabulary: *const Vocabulary) u32 {
    return 32 * vocabulary.word_count;
}

/// A token's bytes, or none if it is never text.
pub noinline fn textOf(vocabulary: *const Vocabulary, id: u32) []const u8 {
    if (id >= vocabulary.size or vocabulary.lengths[id] == 0) return "";
    return vocabulary.text[vocabulary.starts[id]..vocabulary.starts[id + 1]];
}

/// Quotes, the backslash and control characters; the brackets of tags; and what `.` does not match.
pub const odd_points = [_]u32{ '"', '\'', '<', '>', '\\', 0x2028, 0x2029 };

pub noinline fn isOdd(point: u32) bool {
    inline for (odd_points) |odd| if (point == odd) return true;
    return point < ' ';
}

/// On entry, what follows `stop_ids` is zero, and `lengths` is not 0 for the ids that may be text. False if memory
/// runs out.
pub fn build(vocabulary: *Vocabulary, memory: *const Lender) bool {
    const count = vocabulary.text_id_end;
    for (0..count) |id| {
        const token = vocabulary.textOf(@intCast(id));
        if (token.len == 1) vocabulary.singles[token[0]] = true;
    }
    var can_finish_characters = true;
    for (vocabulary.singles[0x80..0xC0]) |is_token| can_finish_characters &= is_token;

    for (vocabulary.lengths[0..count], 0..) |*length, id| {
        const token = vocabulary.textOf(@intCast(id));
        length.* = lengthOf(token, can_finish_characters);
        vocabulary.longest = @intCast(@max(vocabulary.longest, token.len));
    }
    vocabulary.json_mask = memory.take(vocabulary.word_count) orelse return false;
    vocabulary.writePlain(vocabulary.json_mask, plain_length_max, true);

    const links = memory.take(count + 1) orelse return false;
    // Tries have about a node for every three bytes. The twins are written from the end of the same block.
    var capacity = vocabulary.starts[count] / 8 * 3 + 1024;
    while (capacity >> 24 == 0) : (capacity *= 2) {
        vocabulary.nodes = @ptrCast(memory.take(2 * capacity) orelse break);
        const fits = vocabulary.grow(links, capacity);
        memory.give(if (fits) links else vocabulary.nodes);
        if (fits) return true;
    }
    return false;
}

/// Makes the tries, unless they need more than `capacity` nodes. Until a node's turn comes, its `id` is the first of a
/// list of the tokens below it, which `links` continues.
fn grow(vocabulary: *Vocabulary, links: [*]u32, capacity: usize) bool {
    const nodes = vocabulary.nodes;
    for (nodes[0..root.count]) |*node| node.id = no_id;
    for (vocabulary.lengths[0..vocabulary.size], 0..) |length, id| if (length != 0) {
        const node = &nodes[length / mark + 2 * ((length % mark + 1) / mark)];
        links[id] = node.id;
        node.id = @intCast(id);
    };
    const pairs: [*][2]u32 = @ptrCast(nodes);
    var twins_start = capacity;
    var children: [256]u32 = @splat(0);
    var count: u32 = root.count;
    var level_end = count;
    var depth: usize = 0;
    var index: u32 = 0;
    while (index < count) : (index += 1) {
        if (index == level_end) {
            level_end = count;
            depth += 1;
        }
        const first_child = count;
        var own = vocabulary.spareId();
        var id = nodes[index].id;
        while (id != no_id) {
            if (count + 2 >= twins_start) return false;
            const next = links[id];
            const at = vocabulary.starts[id] + depth;
            if (at != vocabulary.starts[id + 1]) {
                const byte = vocabulary.text[at];
                if (children[byte] < first_child) {
                    children[byte] = count;
                    nodes[count] = .{ .head = .{ .byte = byte, .first_child = 0 }, .id = no_id };
                    count += 1;
                }
                links[id] = nodes[children[byte]].id;
                nodes[children[byte]].id = id;
            } else if (own == vocabulary.spareId()) {
                own = id;
            } else {
                twins_start -= 1;
                pairs[twins_start] = .{ id, own };
            }
            id = next;
        }
        nodes[index].head.first_child = @intCast(first_child);
        nodes[index].id = own;
    }
    nodes[count].head.first_child = @intCast(count);
    vocabulary.twins = pairs[twins_start..capacity];
    return true;
}

pub noinline fn hasAll(vocabulary: *const Vocabulary, bytes: []const u8) bool {
    for (bytes) |byte| if (!vocabulary.singles[byte]) return false;
    return true;
}

fn lengthOf(token: []const u8, can_finish_characters: bool) u8 {
    if (token.len > limits.token_size_max) return 0;
    var length: usize = 0;
    var code: u8 = 0;
    var at: usize = 0;
    while (at < token.len) : (length += 1) {
        var point: u32 = token[at];
        var char_size: usize = 1;
        if (point >= 0x80) {
            const found = utf8.sequence(token[at..]);
            char_size = found.size;
            if (found.state != .whole and !can_finish_characters) return 0;
            if (found.state != .cut) point = if (found.state == .whole) utf8.char(token, at).point else 0;
        }
        if (code % mark == 0 and isOdd(point)) code = if (point < ' ') no_length else if (point == '"' or point == '\\') no_length + mark else mark;
        at += char_size;
    }
    return if (length > plain_length_max) no_length + mark else code | @as(u8, @intCast(length));
}

/// Whether tokens can spell a character whatever follows it: byte by byte, or as one.
pub noinline fn spells(vocabulary: *const Vocabulary, point: u32) bool {
    var buffer: [4]u8 = undefined;
    const char = utf8.encode(point, &buffer);
    if (vocabulary.hasAll(char)) return true;
    const nodes = vocabulary.nodes;
    tries: for (0..root.count) |first| {
        var node = first;
        for (char) |byte| node = for (nodes[node].head.first_child..nodes[node + 1].head.first_child) |index| {
            if (nodes[index].head.byte == byte) break index;
        } else continue :tries;
        if (nodes[node].id != vocabulary.spareId()) return true;
    }
    return false;
}

/// The first character from `first` to `last` that tokens can spell, or else more than `last`.
pub noinline fn firstSpelled(vocabulary: *const Vocabulary, first: u32, last: u32) u32 {
    const tries_max = 512;
    var point = first;
    for (0..tries_max) |_| {
        if (point >> 11 == 0xD800 >> 11) point = 0xE000;
        if (point > last or vocabulary.spells(point)) return point;
        point += 1;
    }
    return last + 1;
}

/// Writes the mask of the plain tokens, and perhaps the marked ones, that begin at most `length` characters.
pub noinline fn writePlain(vocabulary: *const Vocabulary, mask: [*]u32, length: u8, has_marked: bool) void {
    const kept: u8 = if (has_marked) mark - 1 else 0xFF;
    const Lengths = @Vector(16, u8);
    const halves: [*]u16 = @ptrCast(mask);
    for (halves[0 .. 2 * vocabulary.word_count], @as([*]const [16]u8, @ptrCast(vocabulary.lengths))) |*half, *lengths| {
        if (has_vectors) {
            half.* = @bitCast((@as(Lengths, lengths.*) & @as(Lengths, @splat(kept))) -% @as(Lengths, @splat(1)) < @as(Lengths, @splat(length)));
        } else for (lengths) |own| half.* = half.* >> 1 | @as(u16, @intFromBool((own & kept) -% 1 < length)) << 15;
    }
}
