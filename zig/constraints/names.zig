//! Lists of texts, each ended by a NUL, which are smaller than slices; and one loop for each kind of look-up.

const std = @import("std");
const bytes = @import("../base/bytes.zig");
const Value = @import("../values/Value.zig");

pub const absent: Value = .{ .kind = .none };

pub const List = [*:0]const u8;

/// The texts of `fields`, in the order of the enum's values.
pub fn list(comptime Enum: type, comptime fields: anytype) List {
    var text: [:0]const u8 = "";
    for (@typeInfo(Enum).@"enum".field_names) |name| text = text ++ @field(fields, name) ++ "\x00";
    return text;
}

pub noinline fn at(texts: List, index: usize) List {
    var text = texts;
    for (0..index) |_| text += sizeOf(text) + 1;
    return text;
}

pub noinline fn sizeOf(text: List) usize {
    var size: usize = 0;
    while (text[size] != 0) size += 1;
    return size;
}

/// The last value stands for every other name.
pub inline fn find(comptime Enum: type, name: []const u8) Enum {
    const known = @typeInfo(Enum).@"enum".field_names;
    if (bytes.lavish) return std.meta.stringToEnum(Enum, name) orelse @field(Enum, known[known.len - 1]);
    const all = comptime listed: {
        var text: [:0]const u8 = "";
        for (known[0 .. known.len - 1]) |one| text = text ++ one ++ "\x00";
        break :listed text;
    };
    return @fromBackingInt(@intCast(indexIn(all, name)));
}

noinline fn indexIn(texts: List, name: []const u8) u32 {
    var index: u32 = 0;
    var text = texts;
    while (text[0] != 0) : (index += 1) {
        const size = sizeOf(text);
        if (same(text[0..size], name)) break;
        text += size + 1;
    }
    return index;
}

/// `bytes.equal`, which a small build would repeat at each use.
pub fn same(a: []const u8, b: []const u8) bool {
    return bytes.equal(a, b);
}

pub noinline fn contains(ids: []align(1) const u32, id: u32) bool {
    for (ids) |known| if (known == id) return true;
    return false;
}

/// A key's value, or a null with no text and no items.
pub noinline fn field(schema: *const Value, key: []const u8) *const Value {
    return schema.get(key) orelse &absent;
}
