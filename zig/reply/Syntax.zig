//! How a model writes its replies: the states and edges of docs/reply-format.md.

const Syntax = @This();
const raw = @import("../base/bytes.zig");

pub const section_kind = 33;
pub const marker_count_max = 60;
pub const space_size_max = 64;

/// The states that every syntax has.
pub const prompt = 0;
pub const start = 1;
pub const broken = 2;

pub const Kind = enum(u8) {
    gap,
    content,
    reasoning,
    broken,
    end,
    name,
    id,
    key,
    string,
    typed,
    json,
    python,
    bare,
    json_arguments,
    python_arguments,
    bare_arguments,

    pub inline fn isFrom(kind: Kind, first: Kind) bool {
        return @backingInt(kind) >= @backingInt(first);
    }
};

/// What an edge holds besides text. UTF-8 has none of these bytes.
pub const item = struct {
    pub const end = 0xF6;
    pub const word = 0xF7;
    pub const outer_key = 0xF8;
    pub const key = 0xF9;
    pub const tool = 0xFA;
    pub const peek = 0xFB;
    pub const number = 0xFC;
    pub const lines = 0xFD;
    pub const spaces = 0xFE;
    pub const marker = 0xFF;
};

pub const Flags = packed struct(u8) { calls_unknown: bool, id_follows_arguments: bool, reasoning_unknown: bool, sorts_keys: bool, _: u4 };
pub const Actions = packed struct(u8) { open: bool, close: bool, nest: bool, unnest: bool, quote: bool, lenient: bool, _: u2 };

/// As it lies in the file, before its items.
pub const Edge = extern struct {
    from: u8,
    to: u8,
    actions: Actions,
    put: u8,
    size: u8,

    pub inline fn items(edge: *const Edge) []const u8 {
        return @as([*]const u8, @ptrCast(edge))[@sizeOf(Edge)..][0..edge.size];
    }
};

flags: Flags,
id_size: u8,
id_prefix: []const u8,
list_key: []const u8,
markers: []align(1) const u32,
kinds: []const Kind,
/// Take them with `nextEdge`.
edges: []const u8,

/// The syntax points into `section`. Every edge's states exist; a marker's number is for its reader to check.
pub fn read(syntax: *Syntax, section: []const u8, has_tools: bool) error{Malformed}!void {
    var rest = section;
    var body: []const u8 = &.{};
    for (0..@as(usize, 1) + @intFromBool(has_tools)) |_| if (rest.len >= 2) {
        const end = @min(rest.len, @as(usize, 2) + raw.load(u16, rest.ptr));
        body, rest = .{ rest[2..end], rest[end..] };
    };
    if (body.len < 2) return error.Malformed;
    syntax.flags = @bitCast(body[0]);
    syntax.id_size = body[1];
    body = body[2..];
    var lists: [4][]const u8 = undefined;
    for (&lists, 0..) |*list, index| {
        if (body.len == 0) return error.Malformed;
        const end = 1 + @as(usize, body[0]) * @as(usize, if (index == 2) 4 else 1);
        if (end > body.len) return error.Malformed;
        list.*, body = .{ body[1..end], body[end..] };
    }
    syntax.id_prefix, syntax.list_key, const markers, const kinds = lists;
    if (markers.len > 4 * marker_count_max or kinds.len <= broken) return error.Malformed;
    for (kinds) |kind| if (kind > @backingInt(Kind.bare_arguments)) return error.Malformed;
    syntax.markers = @as([*]align(1) const u32, @ptrCast(markers.ptr))[0 .. markers.len / 4];
    syntax.kinds = @ptrCast(kinds);
    syntax.edges = body;
    while (body.len != 0) {
        if (body.len < @sizeOf(Edge) or body.len - @sizeOf(Edge) < body[@offsetOf(Edge, "size")]) return error.Malformed;
        const edge = nextEdge(&body).?;
        if (@max(edge.from, edge.to) >= kinds.len) return error.Malformed;
    }
}

/// Takes the first edge off `rest`, which began as `edges`.
pub inline fn nextEdge(rest: *[]const u8) ?*const Edge {
    if (rest.len == 0) return null;
    const edge: *const Edge = @ptrCast(rest.ptr);
    rest.* = rest.*[@sizeOf(Edge) + @as(usize, edge.size) ..];
    return edge;
}
