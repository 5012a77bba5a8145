//! Resolves `$ref` within the document: a JSON pointer or an anchor, after the `$id` of one of its schemas or nothing.

const Value = @import("../values/Value.zig");
const Compiler = @import("Compiler.zig");
const Workshop = @import("Workshop.zig");
const names = @import("names.zig");
const patterns = @import("patterns.zig");

noinline fn textOf(schema: *const Value, key: []const u8) []const u8 {
    const value = schema.get(key) orelse return "";
    return if (value.kind == .string) value.text else "";
}

fn idOf(compiler: *const Compiler, schema: *const Value) []const u8 {
    if (compiler.draft.ignoresBesideReference() and schema != compiler.root and schema.get("$ref") != null) return "";
    return textOf(schema, if (compiler.draft == .four) "id" else "$id");
}

noinline fn beforeFragment(uri: []const u8) []const u8 {
    for (uri, 0..) |byte, size| if (byte == '#') return uri[0..size];
    return uri;
}

/// References within a schema that has an address of its own start from it.
pub noinline fn enter(compiler: *Compiler, schema: *const Value) void {
    if (beforeFragment(idOf(compiler, schema)).len != 0) compiler.resource = schema;
}

/// Replaces a reference with its schema, and enters the resource that holds that.
pub fn follow(compiler: *Compiler, value: **const Value) Workshop.Error!void {
    const shop = compiler.shop;
    const reference = value.*;
    shop.place = reference;
    if (reference.kind != .string) return shop.refuse(.malformed);
    const address = beforeFragment(reference.text);
    const fragment = reference.text[address.len..];
    var search: Search = .{ .compiler = compiler, .name = address, .found = compiler.resource };
    if (address.len != 0) try search.run(compiler.root);
    compiler.resource = search.found;
    if (fragment.len > 1 and fragment[1] != '/') {
        search = .{ .compiler = compiler, .name = fragment, .found = search.found };
        try search.run(search.found);
    } else if (fragment.len > 1) {
        const token = try shop.alloc(u8, fragment.len);
        var size: usize = 0;
        var at: usize = 2;
        while (at <= fragment.len) : (at += 1) {
            var byte = if (at == fragment.len) '/' else fragment[at];
            if (byte == '/') {
                try shop.spend(search.found.items.len);
                search.found = childOf(search.found, token[0..size]) orelse return shop.refuse(.reference);
                enter(compiler, search.found);
                size = 0;
                continue;
            }
            if (byte == '%' and at + 2 < fragment.len) {
                byte = @truncate(patterns.digitOf(fragment[at + 1]) * 16 + patterns.digitOf(fragment[at + 2]));
                at += 2;
            } else if (byte == '~' and at + 1 < fragment.len) {
                at += 1;
                if (fragment[at] == '1') byte = '/';
            }
            token[size] = byte;
            size += 1;
        }
    }
    value.* = search.found;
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

/// For an address, or an anchor with its `#`. Addresses are compared as they are written, or after the root's folder,
/// and one that fits several schemas is refused.
const Search = struct {
    compiler: *Compiler,
    name: []const u8,
    found: *const Value,
    count: u32 = 0,

    noinline fn run(search: *Search, top: *const Value) Workshop.Error!void {
        search.visit(top, true);
        if (search.count != 1) return search.compiler.shop.refuse(.reference);
        return search.compiler.shop.spend(0);
    }

    fn visit(search: *Search, value: *const Value, is_top: bool) void {
        const compiler = search.compiler;
        compiler.shop.work += 1 + 2 * value.items.len;
        const id = idOf(compiler, value);
        const address = beforeFragment(id);
        var fits = false;
        if (search.name[0] == '#') {
            if (address.len != 0 and !is_top) return;
            fits = names.same(id[address.len..], search.name) or names.same(textOf(value, "$anchor"), search.name[1..]);
        } else if (address.len != 0) {
            fits = names.same(search.withoutFolder(address), search.withoutFolder(search.name));
        }
        if (fits) search.found = value;
        search.count += @intFromBool(fits);
        for (value.items) |*item| search.visit(item, false);
    }

    noinline fn withoutFolder(search: *const Search, address: []const u8) []const u8 {
        var folder = beforeFragment(idOf(search.compiler, search.compiler.root));
        while (folder.len != 0 and folder[folder.len - 1] != '/') folder.len -= 1;
        return if (address.len > folder.len and names.same(address[0..folder.len], folder)) address[folder.len..] else address;
    }
};
