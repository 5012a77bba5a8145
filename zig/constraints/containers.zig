//! Arrays and objects in the output.
//!
//! In a frame, `rule` is the shape and `b` counts the items or keys, as far as the count matters. The ordered members
//! before `a` are past, and `link` lists the other keys that have come. In a `member`, `c` is the index of its member, or
//! past those, of its class.
//!
//! `machine` is a `*Machine`, which imports this file.

const utf8 = @import("../base/utf8.zig");
const Frames = @import("Frames.zig");
const Shape = @import("Shape.zig");
const strings = @import("strings.zig");
const Frame = Frames.Frame;
const Id = Frames.Id;
const dead = Frames.dead;
const forgotten = Frames.forgotten;

/// After the opening bracket, or after a value.
pub fn open(machine: anytype, frame: *Frame) Id {
    const shape = frame.ruleAs(*const Shape);
    const dialect: Frames.Dialect = @fromBackingInt(frame.style);
    const closing = machine.symbol(if (shape.kind == .object) '}' else ']', if (mayClose(machine, frame)) frame.then else dead);
    const index, const space = .{ frame.b, spaceIn(machine, frame) };
    var more = dead;
    if (shape.kind != .array) {
        frame.kind = .member;
        more = keys(machine, frame, if (dialect == .bare) .raw else dialect);
    } else if (index < shape.max) {
        count(frame);
        more = machine.open(machine.value(shape.item(index), frame.room - 1, frame.style, machine.store(frame)));
    }
    if (index != 0) more = machine.symbol(',', machine.spaced(space, more));
    return machine.space(space, machine.either(more, closing));
}

/// Whitespace would be part of a bare key.
inline fn spaceIn(machine: anytype, frame: *const Frame) u32 {
    return if (frame.style == @backingInt(Frames.Dialect.bare)) 0 else machine.whitespace_max;
}

noinline fn count(frame: *Frame) void {
    const shape = frame.ruleAs(*const Shape);
    if (shape.max != Shape.unbounded or frame.b < shape.min or frame.b <= shape.members.len) frame.b += 1;
}

pub noinline fn mayClose(machine: anytype, frame: *const Frame) bool {
    const shape = frame.ruleAs(*const Shape);
    for (shape.members, 0..) |member, index| if (member.is_required and isLeft(machine, frame, index)) return false;
    return frame.b >= shape.min;
}

/// Whether a member may still come.
noinline fn isLeft(machine: anytype, frame: *const Frame, index: usize) bool {
    const member = &frame.ruleAs(*const Shape).members[index];
    if (member.node.height >= frame.room) return false;
    if (member.is_ordered) return index >= frame.a;
    var key = frame.link;
    while (key != dead and machine.frameOf(key).a != index + 1) key = machine.frameOf(key).link;
    return key == dead;
}

/// The start of each key after which the object can still be finished.
pub noinline fn keys(machine: anytype, frame: *const Frame, dialect: Frames.Dialect) Id {
    const shape = frame.ruleAs(*const Shape);
    const members = shape.members;
    var certain = frame.b;
    var optional: u32 = 0;
    for (members, 0..) |member, index| if (isLeft(machine, frame, index)) {
        if (member.is_required) certain += 1 else optional += 1;
    };
    var next: Frame = undefined;
    frame.copyTo(&next);
    count(&next);
    var state = dead;
    for (members, 0..) |member, index| if (isLeft(machine, frame, index)) {
        const is_optional = @intFromBool(!member.is_required);
        next.c = @intCast(index);
        next.a = if (member.is_ordered) next.c + 1 else @intCast(members.len);
        if (!member.is_ordered) next.link = machine.cell(.key, next.c + 1, dead, frame.link);
        if (shape.canCount(certain + is_optional, optional - is_optional, frame.room)) {
            var key: Shape = undefined;
            key.literal = member.name;
            state = machine.either(state, strings.start(machine, &key, dialect, dead, machine.store(&next)));
        }
        // A later key passes an ordered one for good.
        if (member.is_ordered and member.is_required) return state;
        if (member.is_ordered) optional -= 1;
    };
    if (shape.classes.len == 0 or !shape.canCount(certain + 1, optional, frame.room)) return state;
    const rivals = rivalsOf(machine, frame);
    next.a = @intCast(members.len);
    next.link = frame.link;
    for (shape.classes, members.len..) |class, index| if (class.height == 0 and class.rest.height < frame.room) {
        next.c = @intCast(index);
        state = machine.either(state, strings.start(machine, class, dialect, rivals, machine.store(&next)));
    };
    return state;
}

/// The names that a key of a class may not be: the members', and those that have come. The list is never empty.
fn rivalsOf(machine: anytype, frame: *const Frame) Id {
    machine.has_open_keys = true;
    const no_char = 0xFFFFFFFF;
    var rivals = machine.cell(.key, 0, machine.cell(.char, no_char, dead, dead), dead);
    for (frame.ruleAs(*const Shape).members) |member| {
        var text = dead;
        var end = member.name.len;
        while (end != 0) {
            end -= 1;
            if (!utf8.continues(member.name[end])) text = machine.cell(.char, utf8.char(member.name, end).point, dead, text);
        }
        rivals = machine.cell(.key, 0, text, rivals);
    }
    var key = frame.link;
    while (key != dead) : (key = machine.frameOf(key).link) {
        if (machine.frameOf(key).a != 0) continue;
        var text = dead;
        var char = machine.frameOf(key).then;
        while (char != dead) : (char = machine.frameOf(char).link) {
            if (char == forgotten) return forgotten;
            text = machine.cell(.char, machine.frameOf(char).a, dead, text);
        }
        rivals = machine.cell(.key, 0, text, rivals);
    }
    return rivals;
}

/// The values that a `member` frame allows.
pub noinline fn valuesOf(frame: *const Frame) *Shape.Node {
    const shape = frame.ruleAs(*const Shape);
    return if (frame.c < shape.members.len) shape.members[frame.c].node else shape.classes[frame.c - shape.members.len].rest;
}

/// After a key.
pub fn openMember(machine: anytype, frame: *Frame) Id {
    const values, const space = .{ valuesOf(frame), spaceIn(machine, frame) };
    frame.kind, frame.c = .{ .container, 0 };
    const rest = machine.store(frame);
    return machine.space(space, machine.symbol(':', machine.spaced(space, machine.value(values, frame.room - 1, frame.style, rest))));
}
