//! Reads the output symbol by symbol. A state holds each way to read what has come so far, and each of those can be
//! finished: so a token is allowed exactly if its bytes lead to a state that is not dead.

const Machine = @This();
const Frames = @import("Frames.zig");
const Reply = @import("Reply.zig");
const Shape = @import("Shape.zig");
const Workshop = @import("Workshop.zig");
const containers = @import("containers.zig");
const limits = @import("limits.zig");
const numbers = @import("numbers.zig");
const strings = @import("strings.zig");
const Frame = Frames.Frame;
const Id = Frames.Id;
const Symbol = Frames.Symbol;
const bit = Frames.bit;
const dead = Frames.dead;

frames: Frames,
shop: *Workshop,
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

/// Stores a frame that is not a state.
pub noinline fn store(machine: *Machine, frame: *const Frame) Id {
    return machine.frames.intern(frame, 0);
}

/// Past `weight_max`, the second is dropped. That loses outputs, but leaves no dead end.
pub noinline fn either(machine: *Machine, one: Id, other: Id) Id {
    if (one == dead or one == other) return other;
    const a = machine.frames.at(one);
    const b = machine.frames.at(other);
    const weight = a.weight + b.weight;
    if (other == dead or weight > machine.weight_max) return one;
    const id = machine.frames.intern(&.{ .kind = .either, .link = one, .then = other }, a.first | b.first);
    machine.frames.at(id).weight = weight;
    return id;
}

pub noinline fn symbol(machine: *Machine, wanted: Symbol, then: Id) Id {
    return if (then == dead) dead else machine.frames.intern(&.{ .kind = .symbol, .a = wanted, .then = then }, bit(wanted));
}

/// The end of the output, which takes stop ids.
pub fn end(machine: *Machine) Id {
    return machine.frames.intern(&.{ .kind = .symbol, .a = Frames.stop }, 0);
}

pub noinline fn text(machine: *Machine, bytes: []const u8, then: Id) Id {
    if (bytes.len == 0 or then == dead) return machine.open(then);
    const frame: Frame = .{ .kind = .text, .rule = @intFromPtr(bytes.ptr), .a = @intCast(bytes.len), .then = then };
    return machine.frames.intern(&frame, bit(bytes[0]));
}

/// Up to `size` bytes of whitespace, and then a state.
pub noinline fn space(machine: *Machine, size: u32, then: Id) Id {
    if (size == 0 or then == dead) return then;
    const first = machine.frames.at(then).first | bit(' ') | bit('\n') | bit('\t') | bit('\r');
    const id = machine.frames.intern(&.{ .kind = .space, .a = size, .then = then }, first);
    machine.frames.at(id).weight = machine.frames.at(then).weight;
    return id;
}

pub fn stripped(machine: *Machine, then: Id) Id {
    return machine.frames.intern(&.{ .kind = .stripped, .then = then }, ~@as(u64, 0));
}

pub noinline fn spaced(machine: *Machine, size: u32, then: Id) Id {
    return if (then == dead) dead else machine.store(&.{ .kind = .spaced, .a = size, .then = then });
}

/// What opens and closes a string in the `bare` dialect, as an edge's items; or nothing, for JSON's quote.
pub inline fn quote(machine: *const Machine) []const u8 {
    return machine.reply.?.quote;
}

/// That, and then `then`.
pub noinline fn quoted(machine: *Machine, then: Id) Id {
    return machine.open(Reply.spell(machine, machine.quote(), &.{ .kind = .place }, then));
}

pub noinline fn value(machine: *Machine, node: *const Shape.Node, room: u8, style: u8, then: Id) Id {
    if (node.height > room) return dead;
    return machine.store(&.{ .kind = .value, .rule = @intFromPtr(node), .room = room, .style = style, .then = then });
}

/// The state that a frame stands for.
pub noinline fn open(machine: *Machine, id: Id) Id {
    const entry = machine.frames.at(id);
    if (@backingInt(entry.frame.kind) < @backingInt(Frames.Kind.spaced)) return id;
    if (entry.opened != 0) return entry.opened - 1;
    entry.opened = dead + 1; // A reply's syntax may lead back here without a symbol.
    const frame = entry.frame;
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
    for (frame.ruleAs(*const Shape.Node).shapes.?) |shape| {
        if (shape.height <= frame.room) state = machine.either(state, machine.start(shape, frame));
    }
    return state;
}

/// The start of a value of one shape, in the place that `frame` describes.
pub fn start(machine: *Machine, shape: *const Shape, frame: *const Frame) Id {
    const dialect: Frames.Dialect = @fromBackingInt(frame.style);
    return switch (shape.kind) {
        .null, .false, .true => {
            const words = [_][]const u8{ "null", "false", "true", "None", "False", "True" };
            const state = machine.text(words[@backingInt(shape.kind)], frame.then);
            // Templates that write Python's literals also write JSON's, within lists and objects.
            return if (dialect == .python) machine.either(state, machine.text(words[3 + @backingInt(shape.kind)], frame.then)) else state;
        },
        .number => numbers.start(machine, shape.range, frame.then),
        .string => strings.start(machine, shape, dialect, dead, frame.then),
        .array, .set, .object => machine.symbol(if (shape.kind == .object) '{' else '[', machine.store(&.{
            .kind = .container,
            .rule = @intFromPtr(shape),
            .room = frame.room,
            .style = frame.style,
            .then = frame.then,
        })),
    };
}

/// The state after a symbol.
pub inline fn step(machine: *Machine, state: Id, next: Symbol) Id {
    if (next >= Frames.stop or machine.keeps_keys) return machine.derive(state, next);
    return machine.stepByte(state, next);
}

/// `step`, while keys are not kept.
pub inline fn stepByte(machine: *Machine, state: Id, byte: u32) Id {
    if (machine.frames.at(state).first & bit(byte) == 0) return dead;
    const known = machine.frames.transition(state, byte);
    return if (known.key == state << 8 | byte) known.next else machine.learn(state, byte);
}

pub noinline fn learn(machine: *Machine, state: Id, byte: u32) Id {
    const next = machine.derive(state, byte);
    machine.frames.transition(state, byte).* = .{ .key = state << 8 | byte, .next = next };
    return next;
}

/// `step` as a call.
pub noinline fn after(machine: *Machine, state: Id, next: Symbol) Id {
    return machine.step(state, next);
}

noinline fn derive(machine: *Machine, state: Id, next: Symbol) Id {
    const entry = machine.frames.at(state);
    const frame = &entry.frame;
    const first = if (next < Frames.stop) bit(next) else 0;
    if (entry.first & first != first) return dead;
    switch (frame.kind) {
        .either => {
            var result = dead;
            var rest = state;
            while (machine.frameOf(rest).kind == .either) : (rest = machine.frameOf(rest).link) {
                const reading = machine.frameOf(rest).then;
                if (machine.frames.at(reading).first & first != first) continue;
                const found = machine.derive(reading, next);
                if (found != dead) result = machine.either(result, found);
            }
            return machine.either(result, machine.derive(rest, next));
        },
        .symbol => return if (next != frame.a) dead else if (frame.then == dead) state else machine.open(frame.then),
        .text => {
            const bytes = frame.ruleAs([*]const u8)[0..frame.a];
            return if (next == bytes[0]) machine.text(bytes[1..], frame.then) else dead;
        },
        .space => {
            const is_space = next == ' ' or next == '\n' or next == '\t' or next == '\r';
            return if (is_space) machine.space(frame.a - 1, frame.then) else machine.after(frame.then, next);
        },
        .stripped => return if (next == ' ') frame.then else machine.after(frame.then, next),
        .tail => return if (next >> 6 == 2) strings.tail(machine, frame.a - 1, frame.then) else dead,
        .string => return if (next < Frames.stop) strings.step(machine, state, next) else dead,
        .number => return numbers.step(machine, state, next),
        else => return dead,
    }
}
