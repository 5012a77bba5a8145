//! Looks names and ids up in lists, with one loop for all callers.

const bytes = @import("../base/bytes.zig");

/// The last value stands for every other name.
pub inline fn find(comptime Enum: type, name: []const u8) Enum {
    const list = comptime listed: {
        const all = @typeInfo(Enum).@"enum".field_names;
        var text: []const u8 = "";
        for (all[0 .. all.len - 1]) |known| text = text ++ .{known.len} ++ known;
        break :listed text ++ .{0};
    };
    return @fromBackingInt(indexIn(list.ptr, name));
}

/// `list` has each name after its size, and then 0.
noinline fn indexIn(list: [*]const u8, name: []const u8) u8 {
    var index: u8 = 0;
    var at = list;
    while (at[0] != 0 and !same(at[1..][0..at[0]], name)) : (at += at[0] + 1) index += 1;
    return index;
}

/// `bytes.equal`, with only the comparison of sizes inline.
pub inline fn same(a: []const u8, b: []const u8) bool {
    return a.len == b.len and bytes.commonPrefix(a, b) == a.len;
}

pub noinline fn contains(ids: []align(1) const u32, id: u32) bool {
    for (ids) |known| if (known == id) return true;
    return false;
}
