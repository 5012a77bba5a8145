//! Values of one type, and what they must meet. A schema is a `Node`, which stands for a list of shapes.

const Shape = @This();
const std = @import("std");
const automata = @import("automata.zig");
const names = @import("names.zig");

pub const List = []*Shape;
pub const Kind = enum(u8) { null, false, true, number, string, array, object };
/// A count's `max` where it has none.
pub const unbounded = std.math.maxInt(u32);
/// The height of what has no instance.
pub const impossible = std.math.maxInt(u8);

/// The values that meet `parent` and one thing more. Without a parent it is every value, or none.
pub const Node = struct {
    parent: ?*Node = null,
    /// A `Value`; or for `negation`, a `Node`.
    subject: ?*const anyopaque = null,
    next_in_bucket: ?*Node = null,
    /// The shapes before, and after, their negations are worked out. Only the first list leaves out no instance.
    loose: []*Shape = &.{},
    shapes: []*Shape = &.{},
    term: Term = .schema,
    stage: enum(u8) { new, loose, resolving, resolved } = .new,
    is_listed: bool = false,
    /// The least nesting that an instance has.
    height: u8 = impossible,
};

pub const Term = enum(u32) { schema, constant, negation };

/// A named property; or one of an array's first items, which has no name.
pub const Member = struct {
    name: []const u8 = "",
    node: *Node,
    is_required: bool = false,
    /// Whether its place in the list is its place in the output.
    is_ordered: bool = false,
};

kind: Kind,
height: u8 = impossible,
/// Of a class: whether it has keys enough for the object's `min`, whichever are taken.
is_ample: bool = false,
/// Whether a number may be written with a point.
has_point: bool = true,
/// Of a string's characters, an array's items or an object's keys; or a number's `decimals.rank`.
min: i64 = 0,
max: i64 = unbounded,
/// The one string that it may be, or how its one number is spelled.
literal: ?[]const u8 = null,
dfa: automata.Dfa = automata.anything,
/// A number is a multiple of each positive one, and of no negative one.
steps: []f64 = &.{},
members: []Member = &.{},
/// An array's other items; or the values of a class.
rest: *Node = undefined,
/// The keys of an object that are not its members', as strings.
classes: []*Shape = &.{},
/// What the value must not be.
negations: []*Node = &.{},
/// The last shape to add one, which may add more in place.
negations_owner: ?*const Shape = null,
/// For each count of characters still missing up to `min`, and each state: the fewest that end the string.
distances: [*]const u32 = undefined,
/// For each state: whether every plain token may follow, as far as `max` has room.
takes_plain: [*]const bool = undefined,

pub const any_string: Shape = .{ .kind = .string };

pub inline fn isFree(shape: *const Shape) bool {
    return shape.dfa.ptr == automata.anything.ptr;
}

pub noinline fn keepBetween(shape: *Shape, min: i64, max: i64) void {
    shape.min, shape.max = .{ @max(shape.min, min), @min(shape.max, max) };
}

pub noinline fn member(shape: *const Shape, name: []const u8) ?*Member {
    for (shape.members) |*known| if (names.same(known.name, name)) return known;
    return null;
}

pub noinline fn item(shape: *const Shape, index: usize) *Node {
    return if (index < shape.members.len) shape.members[index].node else shape.rest;
}

/// Whether a string may be `text`.
pub noinline fn allows(shape: *const Shape, text: []const u8) bool {
    if (shape.literal) |literal| if (!names.same(literal, text)) return false;
    var length: i64 = 0;
    for (text) |byte| length += @intFromBool(byte & 0xC0 != 0x80);
    return length >= shape.min and length <= shape.max and automata.matches(shape.dfa, text);
}

/// Whether a string can still end, from `state` and after `count` characters.
pub noinline fn canEnd(shape: *const Shape, state: u32, count: u32) bool {
    if (shape.isFree()) return count <= shape.max;
    const missing: usize = @intCast(@max(shape.min - count, 0));
    const distance = shape.distances[missing * shape.dfa.len + state];
    return distance != unbounded and distance <= shape.max - count;
}

/// Whether an object can end with a count of keys that it allows, if it has or needs `certain` keys, `optional` members
/// are left, and values may nest less than `room` deep.
pub noinline fn canCount(shape: *const Shape, certain: u32, optional: u32, room: u8) bool {
    if (certain > shape.max) return false;
    for (shape.classes) |class| if (class.is_ample and class.rest.height < room) return true;
    return certain + optional >= shape.min;
}
