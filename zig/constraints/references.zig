//! Resolves `$ref` within the document: a JSON pointer, from the nearest schema around it that has an address.
//!
//! `compiler` is a `*Compiler`, which imports this file.

const Value = @import("../values/Value.zig");
const Workshop = @import("Workshop.zig");
const names = @import("names.zig");
const patterns = @import("patterns.zig");

/// Which of a value's items is, or holds, `place`; or their count.
pub noinline fn indexToward(value: *const Value, place: *const Value) usize {
    for (value.items, 0..) |*item, index| {
        if (@intFromPtr(place.source.ptr) -% @intFromPtr(item.source.ptr) < item.source.len) return index;
    }
    return value.items.len;
}

noinline fn sizeBeforeFragment(uri: *const Value) usize {
    for (uri.text, 0..) |byte, size| if (byte == '#') return size;
    return uri.text.len;
}

/// Replaces a reference with its schema.
pub noinline fn follow(compiler: anytype, value: **const Value) Workshop.Error!void {
    const shop = &compiler.shop;
    const reference = value.*;
    shop.place = reference;
    if (reference.kind != .string) return shop.refuse(.malformed);
    var found = compiler.root;
    var address: []const u8 = "";
    var around = found;
    while (around != reference) : (around = &around.items[indexToward(around, reference)]) {
        const id = names.field(around, if (compiler.draft == .four) "id" else "$id");
        // Older drafts ignore what stands beside a reference.
        const is_ignored = compiler.draft != .newest and around.get("$ref") == reference;
        if (id.kind == .string and !is_ignored and sizeBeforeFragment(id) != 0) found, address = .{ around, id.text[0..sizeBeforeFragment(id)] };
        shop.work += around.items.len;
    }
    const uri = reference.text;
    var at = sizeBeforeFragment(reference);
    if ((at != 0 and !names.same(uri[0..at], address)) or (at + 1 < uri.len and uri[at + 1] != '/')) return shop.refuse(.reference);
    const token = try shop.alloc(u8, uri.len);
    var size: usize = 0;
    at += 2;
    while (at <= uri.len) : (at += 1) {
        var byte = if (at == uri.len) '/' else uri[at];
        if (byte == '/') {
            try shop.spend(found.items.len);
            found = childOf(found, token[0..size]) orelse return shop.refuse(.reference);
            size = 0;
            continue;
        }
        if (byte == '%' and at + 2 < uri.len) {
            byte = @truncate(patterns.digitOf(uri[at + 1]) * 16 + patterns.digitOf(uri[at + 2]));
            at += 2;
        } else if (byte == '~' and at + 1 < uri.len) {
            at += 1;
            if (uri[at] == '1') byte = '/';
        }
        token[size] = byte;
        size += 1;
    }
    value.* = found;
}

fn childOf(value: *const Value, token: []const u8) ?*const Value {
    if (value.kind != .list) return value.get(token);
    var index: usize = 0;
    for (token) |digit| {
        if (digit -% '0' > 9 or index >= value.items.len) return null;
        index = index * 10 + (digit - '0');
    }
    return if (index < value.items.len) &value.items[index] else null;
}
