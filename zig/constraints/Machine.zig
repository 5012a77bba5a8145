//! Reads the output symbol by symbol. A state holds each way to read what has come so far, and each of those can be
//! finished: so a token is allowed exactly if its bytes lead to a state that is not dead.

const Machine = @This();
const Frames = @import("Frames.zig");
const Reply = @import("Reply.zig");
const Shape = @import("Shape.zig");
const Vocabulary = @import("Vocabulary.zig");
const containers = @import("containers.zig");
const limits = @import("limits.zig");
const numbers = @import("numbers.zig");
const strings = @import("strings.zig");
const Frame = Frames.Frame;
const Id = Frames.Id;
const Symbol = Frames.Symbol;
const bit = Frames.bit;
const dead = Frames.dead;

/// It comes first, so that both have one address.
frames: Frames align(16),
vocabulary: *const Vocabulary,
reply: ?*const Reply = null,
whitespace_max: u32 = limits.whitespace_default,
weight_max: u32 = limits.readings_max,
/// Whether the text of a key that is not a member's is kept, so that it can't come again. Masks are made without, or every
/// token would lead to a state of its own; they allow no token that would need it.
keeps_keys: bool = false,
/// Whether there has been such a key.
has_open_keys: bool = false,
/// The nodes of the tries that the last mask has looked at.
visits: u32 = 0,

pub inline fn frameOf(machine: *const Machine, id: Id) *const Frame {
    return &machine.frames.at(id).frame;
}

pub inline fn store(machine: *Machine, frame: *const Frame) Id {
    return machine.frames.intern(frame);
}

/// Stores a frame of the commonest fields. One that goes on to nothing is dead.
pub noinline fn make(machine: *Machine, head: Frames.Head, rule: usize, a: u32, then: Id) Id {
    return if (then == dead) dead else machine.makeFrame(head, rule, a, then, dead);
}

pub noinline fn makeFrame(machine: *Machine, head: Frames.Head, rule: usize, a: u32, then: Id, link: Id) Id {
    var frame: Frame = .{ .kind = undefined, .rule = rule, .a = a, .then = then, .link = link };
    @as(*Frames.Head, @ptrCast(&frame)).* = head;
    return machine.store(&frame);
}

/// Adds a cell to the front of a list.
pub noinline fn cell(machine: *Machine, kind: Frames.Kind, a: u32, its_text: Id, list: Id) Id {
    return machine.makeFrame(.{ .kind = kind }, 0, a, its_text, list);
}

pub noinline fn either(machine: *Machine, one: Id, other: Id) Id {
    if (one == dead or one == other) return other;
    return if (other == dead) one else machine.cell(.either, 0, other, one);
}

pub noinline fn symbol(machine: *Machine, wanted: Symbol, then: Id) Id {
    return machine.make(.{ .kind = .symbol }, 0, wanted, then);
}

/// The end of the output, which takes stop ids.
pub noinline fn end(machine: *Machine) Id {
    return machine.cell(.symbol, Frames.stop, dead, dead);
}

pub noinline fn text(machine: *Machine, bytes: []const u8, then: Id) Id {
    return if (bytes.len == 0) machine.open(then) else machine.make(.{ .kind = .text }, @intFromPtr(bytes.ptr), @intCast(bytes.len), then);
}

/// Up to `size` bytes of whitespace, and then a state.
pub noinline fn space(machine: *Machine, size: u32, then: Id) Id {
    return if (size == 0) then else machine.make(.{ .kind = .space }, 0, size, then);
}

pub noinline fn spaced(machine: *Machine, size: u32, then: Id) Id {
    return machine.make(.{ .kind = .spaced }, 0, size, then);
}

/// What opens and closes a string in the `bare` dialect, as an edge's items; or nothing, for JSON's quote.
pub inline fn quote(machine: *const Machine) []const u8 {
    return machine.reply.?.quote;
}

/// That, and then `then`.
pub noinline fn quoted(machine: *Machine, then: Id) Id {
    return machine.open(Reply.spell(machine, machine.quote(), &Reply.outside, then));
}

pub noinline fn value(machine: *Machine, node: *const Shape.Node, room: u8, style: u8, then: Id) Id {
    if (node.height > room) return dead;
    return machine.make(.{ .kind = .value, .room = room, .style = style }, @intFromPtr(node), 0, then);
}

/// The state that a frame stands for.
pub noinline fn open(machine: *Machine, id: Id) Id {
    const entry = machine.frames.at(id);
    if (@backingInt(entry.frame.kind) < @backingInt(Frames.Kind.spaced)) return id;
    if (entry.opened != 0) return entry.opened - 1;
    entry.opened = dead + 1; // A reply's syntax may lead back here without a symbol.
    var frame: Frame = undefined;
    entry.frame.copyTo(&frame);
    const state = switch (frame.kind) {
        .spaced => machine.space(frame.a, machine.open(frame.then)),
        .literal => strings.openLiteral(machine, &frame),
        .value => machine.openValue(&frame),
        .container => containers.open(machine, &frame),
        .member => containers.openMember(machine, &frame),
        else => Reply.open(machine, &frame),
    };
    machine.frames.at(id).opened = state + 1;
    return state;
}

fn openValue(machine: *Machine, frame: *const Frame) Id {
    var state = dead;
    for (frame.ruleAs(*const Shape.Node).shapes) |shape| {
        if (shape.height <= frame.room) state = machine.either(state, machine.start(shape, frame.room, frame.style, frame.then));
    }
    return state;
}

/// The start of a value of one shape.
pub noinline fn start(machine: *Machine, shape: *const Shape, room: u8, style: u8, then: Id) Id {
    const dialect: Frames.Dialect = @fromBackingInt(style);
    const kind = shape.kind;
    if (kind == .string) return strings.start(machine, shape, dialect, dead, then);
    if (shape.literal) |number| return machine.text(number, then);
    if (kind == .number) return machine.make(.{ .kind = .number }, @intFromPtr(shape), 0, then);
    if (@backingInt(kind) > @backingInt(Shape.Kind.string)) {
        const rest = machine.make(.{ .kind = .container, .room = room, .style = style }, @intFromPtr(shape), 0, then);
        return machine.symbol(if (kind == .object) '{' else '[', rest);
    }
    const word = "null falsetrue None FalseTrue ".ptr + 5 * @as(usize, @backingInt(kind));
    const size: usize = if (kind == .false) 5 else 4;
    // Templates that write Python's literals also write JSON's, within lists and objects.
    return machine.either(machine.text(word[0..size], then), machine.text(word[15..][0..size], if (dialect == .python) then else dead));
}

/// The state after a symbol.
pub noinline fn after(machine: *Machine, state: Id, next: Symbol) Id {
    if (next >= Frames.stop or machine.keeps_keys or machine.frames.at(state).first & bit(next) == 0) return machine.derive(state, next);
    const known = machine.frames.transition(state, next);
    return if (known.key == state << 8 | next) known.next else machine.learn(state, next);
}

pub noinline fn mayStop(machine: *Machine, state: Id) bool {
    return machine.derive(state, Frames.stop) != dead;
}

pub noinline fn learn(machine: *Machine, state: Id, byte: u32) Id {
    const next = machine.derive(state, byte);
    machine.frames.transition(state, byte).* = .{ .key = state << 8 | byte, .next = next };
    return next;
}

noinline fn derive(machine: *Machine, state: Id, next: Symbol) Id {
    const entry = machine.frames.at(state);
    const first = if (next < Frames.stop) bit(next) else 0;
    if (entry.first & first != first) return dead;
    const a, const then = .{ entry.frame.a, entry.frame.then };
    switch (entry.frame.kind) {
        .either => {
            var result = dead;
            var rest = state;
            while (machine.frameOf(rest).kind == .either) : (rest = machine.frameOf(rest).link) {
                result = machine.either(result, machine.derive(machine.frameOf(rest).then, next));
                // Dropping readings loses outputs, but leaves no dead end.
                if (machine.frames.at(result).weight > machine.weight_max) return result;
            }
            return machine.either(result, machine.derive(rest, next));
        },
        .symbol => return if (next != a) dead else if (then == dead) state else machine.open(then),
        .text => {
            const bytes = entry.frame.ruleAs([*]const u8)[0..a];
            return if (next == bytes[0]) machine.text(bytes[1..], then) else dead;
        },
        .space => return if (Reply.isBlank(next)) machine.space(a - 1, then) else machine.after(then, next),
        .stripped => return if (next == ' ') then else machine.after(then, next),
        .tail => return if (next >> 6 == 2) strings.tail(machine, a - 1, then) else dead,
        .string, .number => |kind| {
            if (next >= Frames.stop) return dead;
            var frame: Frame = undefined;
            entry.frame.copyTo(&frame);
            return if (kind == .string) strings.step(machine, &frame, next) else numbers.step(machine, &frame, next);
        },
        else => return dead,
    }
}
