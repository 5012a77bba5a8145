//! The tokens by their bytes, built once for a tokenizer.
//!
//! Most tokens are *plain*: text that no string has to escape or end at. A free string allows them all, so they have a
//! trie of their own, which it need not walk. The others are *odd*.

const Vocabulary = @This();
const std = @import("std");
const utf8 = @import("../base/utf8.zig");
const blocks = @import("blocks.zig");
const limits = @import("limits.zig");

/// The nodes of both tries lie in level order, so a node's children end where the next node's begin.
pub const Node = extern struct {
    head: packed struct(u32) { byte: u8, first_child: u24 },
    /// The token that ends here, or else `spareId`.
    id: u32,
};

pub const plain_root = 0;
pub const odd_root = 1;
pub const plain_length_max = 254;
const odd_length = 255;
const no_id = std.math.maxInt(u32);

text: []const u8,
/// Where each token's bytes begin, and then where the last one's end.
starts: []const u32,
/// For each id, 0 if it is never text; else the characters that a plain token begins, or `odd_length`. They are padded
/// with 0 to `wordCount` words of a mask.
lengths: []u8,
stop_ids: []const u32,
/// Whether decoding drops a space from the start of a text.
strips_space: bool = false,
nodes: [*]Node = undefined,
/// Pairs of an id that is not in the tries, and the one with the same bytes that is.
twins: []const [2]u32 = &.{},
plain_mask: [*]u32 = undefined,
/// One more than the last id that is text.
text_id_end: usize = 0,
/// In bytes; and of the plain tokens, in characters.
longest: usize = 0,
longest_plain: u32 = 0,
/// Whether each byte is a token.
singles: [256]bool = @splat(false),
has_escapes: bool = false,

pub inline fn size(vocabulary: *const Vocabulary) u32 {
    return @intCast(vocabulary.starts.len - 1);
}

pub inline fn wordCount(id_count: usize) usize {
    return (id_count + 31) / 32;
}

/// An id whose bit lies in the word after a mask, so that a walk can set a bit for every node.
pub inline fn spareId(vocabulary: *const Vocabulary) u32 {
    return @intCast(vocabulary.lengths.len);
}

pub fn bytesOf(vocabulary: *const Vocabulary, id: u32) []const u8 {
    return vocabulary.text[vocabulary.starts[id]..vocabulary.starts[id + 1]];
}

pub inline fn isText(vocabulary: *const Vocabulary, id: u32) bool {
    return id < vocabulary.size() and vocabulary.lengths[id] != 0;
}

/// Quotes, the backslash and control characters; the brackets of tags; and what `.` does not match.
pub const odd_points = [_]u32{ '"', '\'', '<', '>', '\\', 0x2028, 0x2029 };

pub noinline fn isOdd(point: u32) bool {
    inline for (odd_points) |odd| if (point == odd) return true;
    return point < ' ';
}

/// On entry `lengths` is not 0 for the ids that may be text.
pub fn build(vocabulary: *Vocabulary, allocator: std.mem.Allocator) error{OutOfMemory}!void {
    const count = vocabulary.size();
    for (0..count) |id| {
        const token = vocabulary.bytesOf(@intCast(id));
        vocabulary.longest = @max(vocabulary.longest, token.len);
        if (token.len == 1 and vocabulary.lengths[id] != 0) vocabulary.singles[token[0]] = true;
    }
    vocabulary.has_escapes = vocabulary.hasAll("\\u0123456789abcdef");
    var can_finish_characters = true;
    for (vocabulary.singles[0x80..0xC0]) |is_token| can_finish_characters &= is_token;

    for (vocabulary.lengths[0..count], 0..) |*length, id| {
        if (length.* != 0) length.* = lengthOf(vocabulary.bytesOf(@intCast(id)), can_finish_characters);
        if (length.* != 0) vocabulary.text_id_end = id + 1;
        if (length.* != odd_length) vocabulary.longest_plain = @max(vocabulary.longest_plain, length.*);
    }
    vocabulary.plain_mask = try blocks.take(allocator, wordCount(count));
    vocabulary.writePlain(vocabulary.plain_mask, plain_length_max);

    const links = try blocks.take(allocator, count);
    defer blocks.give(allocator, links, count);
    // Tries have about a node for every three bytes. The twins are written from the end of the same block.
    var capacity = vocabulary.text.len * 3 / 8 + 1024;
    while (capacity >> 24 == 0) : (capacity *= 2) {
        const block = try blocks.take(allocator, 2 * capacity);
        vocabulary.nodes = @ptrCast(block);
        if (vocabulary.grow(links, capacity)) return;
        blocks.give(allocator, block, 2 * capacity);
    }
    return error.OutOfMemory;
}

/// Makes the tries, unless they need more than `capacity` nodes. Until a node's turn comes, its `id` is the first of a
/// list of the tokens below it, which `links` continues.
fn grow(vocabulary: *Vocabulary, links: [*]u32, capacity: usize) bool {
    const nodes = vocabulary.nodes;
    nodes[plain_root].id = no_id;
    nodes[odd_root].id = no_id;
    for (vocabulary.lengths[0..vocabulary.size()], 0..) |length, id| if (length != 0) {
        const root = &nodes[@intFromBool(length == odd_length)];
        links[id] = root.id;
        root.id = @intCast(id);
    };
    const pairs: [*][2]u32 = @ptrCast(nodes);
    var twins_start = capacity;
    var children: [256]u32 = @splat(0);
    var count: u32 = 2;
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

pub fn hasAll(vocabulary: *const Vocabulary, bytes: []const u8) bool {
    for (bytes) |byte| if (!vocabulary.singles[byte]) return false;
    return true;
}

fn lengthOf(token: []const u8, can_finish_characters: bool) u8 {
    if (token.len > limits.token_size_max) return 0;
    var length: usize = 0;
    var at: usize = 0;
    while (at < token.len) {
        var point: u32 = token[at];
        var char_size: usize = 1;
        if (point >= 0x80) {
            const found = utf8.sequence(token[at..]);
            char_size = found.size;
            if (found.state != .whole and !can_finish_characters) return 0;
            if (found.state != .cut) point = if (found.state == .whole) utf8.char(token, at).point else 0;
        }
        length += if (isOdd(point)) odd_length else 1;
        at += char_size;
    }
    return @min(length, odd_length);
}

/// The child of `node` for `byte`, or 0.
pub noinline fn child(vocabulary: *const Vocabulary, node: u32, byte: u8) u32 {
    const nodes = vocabulary.nodes;
    for (nodes[node].head.first_child..nodes[node + 1].head.first_child) |index| {
        if (nodes[index].head.byte == byte) return @intCast(index);
    }
    return 0;
}

/// The node that `text` leads to from `root`, or 0. `text` is not empty.
pub fn descend(vocabulary: *const Vocabulary, root: u32, text: []const u8) u32 {
    var node = root;
    for (text) |byte| {
        node = vocabulary.child(node, byte);
        if (node == 0) break;
    }
    return node;
}

/// Whether tokens can spell a character whatever follows it: byte by byte, or as one.
pub noinline fn spells(vocabulary: *const Vocabulary, point: u32) bool {
    var buffer: [4]u8 = undefined;
    const char = utf8.encode(point, &buffer);
    if (vocabulary.hasAll(char)) return true;
    const node = vocabulary.descend(@intFromBool(isOdd(point)), char);
    return node != 0 and vocabulary.nodes[node].id != vocabulary.spareId();
}

/// Writes the mask of the plain tokens that begin at most `length` characters.
pub noinline fn writePlain(vocabulary: *const Vocabulary, mask: [*]u32, length: u8) void {
    const Lengths = @Vector(16, u8);
    const halves: [*]u16 = @ptrCast(mask);
    for (0..vocabulary.lengths.len / 16) |index| {
        const lengths: Lengths = vocabulary.lengths[index * 16 ..][0..16].*;
        halves[index] = @bitCast(lengths -% @as(Lengths, @splat(1)) < @as(Lengths, @splat(length)));
    }
}
