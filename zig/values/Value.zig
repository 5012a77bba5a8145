//! A value tree as nodes, for code that looks things up in it. Texts stay in the tree.

const Value = @This();
const features = @import("../features.zig");
const raw = @import("../base/bytes.zig");
const utf8 = @import("../base/utf8.zig");
const tree = @import("tree.zig");

pub const Kind = tree.Tag;
/// An add-on's trees come from our own JS, but for the JSON in them, which has been read by then.
const validates = !features.is_add_on;

/// Never `json`. A trusted string is a `string` here, a tuple a `list`, and an integer beyond 64 bits an `integer`.
kind: Kind,
/// A string's, in valid UTF-8; or a number's, as Python spells it.
text: []const u8 = "",
/// A list's; or a dict's keys and values, by turns.
items: []const Value = &.{},
/// The whole value as it stands in the tree, for putting it in another.
source: []const u8 = &.{0},

/// The value of a dict's key. Anything but a dict has none.
pub noinline fn get(value: *const Value, name: []const u8) ?*const Value {
    var index: usize = 0;
    while (value.kind == .dict and index < value.items.len) : (index += 2) {
        if (value.items[index].isString(name)) return &value.items[index + 1];
    }
    return null;
}

pub fn isString(value: *const Value, text: []const u8) bool {
    return value.kind == .string and raw.equal(value.text, text);
}

/// The value of a dict's key, unless that is none.
pub fn given(value: *const Value, name: []const u8) ?*const Value {
    const found = value.get(name) orelse return null;
    return if (found.kind == .none) null else found;
}

/// The nearest double of an integer or a float.
pub fn float(value: *const Value) f64 {
    const bits = raw.load(i64, value.source.ptr + 1);
    return if (!features.is_masks_only and value.source[0] == @backingInt(Kind.integer)) @floatFromInt(bits) else @bitCast(bits);
}

pub const Error = error{ BadTree, TooDeep, OutOfMemory };

/// `bytes` is a tree with no JSON in it. `memory` has `alloc(T, count)`, and outlives the value.
pub fn read(memory: anytype, bytes: []const u8) Error!*const Value {
    const root = &(try memory.alloc(Value, 1))[0];
    if (validates and (bytes.len == 0 or bytes[0] != tree.version)) return error.BadTree;
    try root.readFrom(memory, bytes[1..], 0);
    return if (!validates or root.source.len == bytes.len - 1) root else error.BadTree;
}

fn readFrom(value: *Value, memory: anytype, bytes: []const u8, depth: usize) Error!void {
    if (!features.is_masks_only and depth > tree.depth_max) return error.TooDeep;
    if (validates and (bytes.len == 0 or bytes[0] >= @backingInt(Kind.json))) return error.BadTree;
    const tag: Kind = @fromBackingInt(bytes[0]);
    var end = 1 + tag.fixedSize();
    if (validates and end > bytes.len) return error.BadTree;
    value.* = .{ .kind = switch (tag) {
        .trusted => .string,
        .tuple => .list,
        .huge => .integer,
        else => tag,
    } };
    if (!features.is_masks_only and tag == .integer) {
        // Only masks read a number's text, and in JS they are given it.
        if (!features.is_add_on) try value.spell(memory, raw.load(i64, bytes.ptr + 1));
    } else if (end != 1) {
        const count = raw.load(u32, bytes.ptr + end - 4);
        if (validates and count > bytes.len - end) return error.BadTree;
        if (tag.hasText()) {
            value.text = bytes[end..][0..count];
            if (validates and utf8.validSize(value.text) != count) return error.BadTree;
            end += count;
        } else {
            const items = try memory.alloc(Value, @as(usize, count) << @intFromBool(tag == .dict));
            for (items) |*item| {
                try item.readFrom(memory, bytes[end..], depth + 1);
                end += item.source.len;
            }
            value.items = items;
        }
    }
    value.source = bytes[0..end];
}

inline fn spell(value: *Value, memory: anytype, number: i64) Error!void {
    const buffer = try memory.alloc(u8, 1 + raw.digit_count_max);
    const size = raw.digitsOf(@abs(number), buffer[1..][0..raw.digit_count_max]).len + @intFromBool(number < 0);
    if (number < 0) buffer[buffer.len - size] = '-';
    value.text = buffer[buffer.len - size ..];
}
