//! Walks a model's syntax forward: what the reply parser would read as a reply that the app allows.
//!
//! A `place` frame has the syntax's state in `phase` and its `Flags` in `style`. Within a call, `d` is the tool's number
//! plus 1, and the other fields are those of the arguments' object, as in `containers`, until `rule` is 0.
//!
//! `machine` is a `*Machine`, which imports this file.

const Reply = @This();
const Syntax = @import("../reply/Syntax.zig");
const Frames = @import("Frames.zig");
const Shape = @import("Shape.zig");
const containers = @import("containers.zig");
const limits = @import("limits.zig");
const strings = @import("strings.zig");
const Frame = Frames.Frame;
const Id = Frames.Id;
const dead = Frames.dead;
const item = Syntax.item;

pub const Choice = enum(u32) { auto, none, required, named };
pub const Tool = struct { name: []const u8, arguments: *Shape.Node };
pub const Flags = packed struct(u8) {
    /// The state's own text is past, and an edge comes next.
    is_leaving: bool = false,
    /// Reasoning can't open any more.
    has_reasoned: bool = false,
    has_called: bool = false,
    has_answered: bool = false,
    is_in_call: bool = false,
    /// No call can open any more.
    has_left_calls: bool = false,
    _: u2 = 0,
};

syntax: Syntax,
choice: Choice = .auto,
/// One that may not be called has no arguments that it allows.
tools: []Tool = &.{},
/// What the content must be, if it is not free.
answer: ?*Shape.Node = null,
/// Each has one string: free content and reasoning, a call's id, and digits.
texts: [4]*Shape.Node = undefined,
/// What opens and closes a string in the `bare` dialect, if not JSON's quote.
quote: []const u8 = "",
has_raw_values: bool = false,

pub const Text = enum(u32) { content, reasoning, id, digits };

/// A place in no call.
pub const outside: Frame = .{ .kind = .place };

pub inline fn start(machine: anytype, flags: Flags) Id {
    return machine.open(machine.makeFrame(.{ .kind = .place, .phase = Syntax.start, .style = @bitCast(flags) }, 0, 0, dead, dead));
}

noinline fn freeText(machine: anytype, text: Text, then: Id) Id {
    return machine.open(machine.value(machine.reply.?.texts[@backingInt(text)], 0, @backingInt(Frames.Dialect.raw), then));
}

/// It changes the frame.
pub fn open(machine: anytype, frame: *Frame) Id {
    const reply = machine.reply.?;
    const flags: *Flags = @ptrCast(&frame.style);
    const kind = reply.syntax.kinds[frame.phase];
    const is_call_due = flags.has_called or @backingInt(reply.choice) >= @backingInt(Choice.required);
    if (flags.is_leaving or kind == .gap or (kind == .content and is_call_due)) return leave(machine, frame);
    var state = dead;
    if (kind.isFrom(.name) and kind != .id and frame.d == 0) {
        for (reply.tools, 1..) |tool, number| for (tool.arguments.shapes) |shape| if (shape.height <= limits.nesting_max) {
            frame.rule, frame.d, frame.room = .{ @intFromPtr(shape), @intCast(number), limits.nesting_max };
            state = machine.either(state, machine.open(machine.store(frame)));
        };
        return state;
    }
    if (kind == .content) flags.has_reasoned, flags.has_answered = .{ true, reply.answer != null };
    flags.is_leaving = true;
    const object = frame.ruleAs(?*const Shape);
    if (kind.isFrom(.json_arguments)) frame.rule = 0;
    const then = machine.store(frame);
    const style = if (kind.isFrom(.json)) (@backingInt(kind) - @backingInt(Syntax.Kind.json)) % 3 else @backingInt(Frames.Dialect.python);
    switch (kind) {
        .gap, .broken => {},
        .end => if (mayStop(reply, flags.*)) return machine.end(),
        .content => {
            const answer = reply.answer orelse return freeText(machine, .content, then);
            return machine.space(machine.whitespace_max, machine.open(machine.value(answer, limits.nesting_max, 0, then)));
        },
        .reasoning => return freeText(machine, .reasoning, then),
        .id => return freeText(machine, .id, then),
        .name => return machine.text(reply.tools[frame.d - 1].name, machine.open(then)),
        else => if (object == null) {
            return dead;
        } else if (kind == .key) {
            return containers.keys(machine, frame, .raw);
        } else if (kind.isFrom(.json_arguments)) {
            return machine.space(1, machine.start(object.?, frame.room, style, then));
        } else if (frame.b != 0) for (containers.valuesOf(frame).shapes) |shape| if (shape.height < frame.room) {
            const is_raw = shape.kind == .string and reply.has_raw_values;
            if (kind != .typed and is_raw != (kind == .string)) continue;
            state = machine.either(state, machine.start(shape, frame.room - 1, if (is_raw) @backingInt(Frames.Dialect.raw) else style, then));
        },
    }
    return state;
}

noinline fn mayStop(reply: *const Reply, flags: Flags) bool {
    const needs_more = @backingInt(reply.choice) >= @backingInt(Choice.required) or reply.answer != null;
    return !flags.is_in_call and (flags.has_called or flags.has_answered or !needs_more);
}

noinline fn leave(machine: anytype, frame: *const Frame) Id {
    const reply = machine.reply.?;
    const before: Flags = @bitCast(frame.style);
    const kind = reply.syntax.kinds[frame.phase];
    var state = if (mayStop(reply, before)) machine.end() else dead;
    var edges = reply.syntax.edges;
    while (Syntax.nextEdge(&edges)) |edge| {
        const actions = edge.actions;
        if (edge.from != frame.phase or edge.put != 0 or actions.lenient or actions.quote or actions.nest or actions.unnest) continue;
        const target = reply.syntax.kinds[edge.to];
        var items = edge.items();
        var next: Frame = undefined;
        (if (actions.close) &outside else frame).copyTo(&next);
        var flags = before;
        if (actions.close) {
            if (frame.d == 0 or (frame.rule != 0 and !containers.mayClose(machine, frame))) continue;
            flags.is_in_call, flags.has_called = .{ false, true };
        }
        // After an empty edge, the parser would take the start of another call for a longer one.
        flags.has_left_calls |= flags.has_called and ((edge.size == 0 and !before.is_in_call) or reply.choice == .named);
        if (actions.open) {
            if (reply.choice == .none or flags.has_left_calls) continue;
            flags.is_in_call = true;
        }
        // Outside a call, whitespace at an edge's end is left to what follows.
        if (!flags.is_in_call) while (items.len != 0 and isSpace(items[items.len - 1]) and !endsInMarker(items)) {
            items.len -= 1;
        };
        const skips_reasoning = frame.phase == Syntax.start and target == .gap and items.len != 0;
        if ((target == .reasoning or skips_reasoning) and flags.has_reasoned) continue;
        if (flags.has_answered and target != .end) continue;
        flags.has_reasoned |= kind == .reasoning or skips_reasoning or actions.open;
        flags.is_leaving = false;
        next.phase, next.style = .{ edge.to, @bitCast(flags) };
        var then = machine.store(&next);
        // These can always go on, and opening them now might lead in a circle.
        if (target != .gap and target != .reasoning) then = machine.open(then);
        state = machine.either(state, machine.open(spell(machine, items, frame, then)));
    }
    return state;
}

pub inline fn endsInMarker(items: []const u8) bool {
    return items.len > 1 and items[items.len - 2] == item.marker;
}

pub noinline fn isBlank(symbol: Frames.Symbol) bool {
    return symbol == ' ' or symbol == '\n' or symbol == '\r' or symbol == '\t';
}

pub noinline fn isSpace(code: u8) bool {
    return isBlank(code) or code == item.spaces or code == item.lines;
}

/// An edge's items, and then `then`. `frame` is the place that it leaves.
pub noinline fn spell(machine: anytype, items: []const u8, frame: *const Frame, then: Id) Id {
    if (items.len == 0 or then == dead) return then;
    const code = items[0];
    var size: usize = 0;
    var is_loose = !@as(Flags, @bitCast(frame.style)).is_in_call;
    while (size < items.len and isSpace(items[size])) : (size += 1) is_loose |= items[size] == item.spaces;
    if (size != 0 and is_loose) return machine.spaced(machine.whitespace_max, spell(machine, items[size..], frame, then));
    const is_peek = code == item.peek;
    // Of what is peeked at, the first symbol is enough to choose the way.
    var at: usize = @intFromBool(is_peek);
    while (is_peek and at < items.len and isSpace(items[at])) at += 1;
    if (at == items.len) return then;
    var symbol: Frames.Symbol = items[at];
    if (symbol == item.marker) {
        at += 1;
        const markers = machine.reply.?.syntax.markers;
        if (at == items.len or items[at] >= markers.len) return dead;
        symbol = Frames.marker +% markers[items[at]];
    } else if (symbol == item.end) symbol = Frames.stop;
    const is_code = symbol > item.end and symbol < item.marker;
    var rest = if (is_peek) then else spell(machine, items[at + 1 ..], frame, then);
    if (is_peek and !is_code) rest = machine.after(machine.open(rest), symbol);
    if (symbol == Frames.stop) rest = machine.after(machine.open(rest), Frames.stop);
    if (!is_code) return machine.symbol(symbol, rest);
    return switch (code) {
        item.peek, item.lines => rest,
        item.number, item.word => freeText(machine, if (code == item.word) .id else .digits, rest),
        item.key => if (frame.rule != 0 and frame.c < frame.ruleAs(*const Shape).members.len)
            machine.text(frame.ruleAs(*const Shape).members[frame.c].name, rest)
        else
            dead,
        else => dead,
    };
}

/// The state after a prompt, which may have begun the reply: the symbols after its last header are read.
pub fn afterPrompt(machine: anytype, symbols: []const Frames.Symbol) Id {
    var state = start(machine, .{});
    const rest = symbols[headerEnd(machine, symbols)..];
    machine.keeps_keys = true;
    for (rest) |symbol| state = machine.after(state, symbol);
    machine.keeps_keys = false;
    return state;
}

fn headerEnd(machine: anytype, symbols: []const Frames.Symbol) usize {
    var latest: usize = 0;
    var found = symbols.len;
    var edges = machine.reply.?.syntax.edges;
    while (Syntax.nextEdge(&edges)) |edge| if (edge.from == Syntax.prompt and edge.size != 0) {
        // One that is peeked at reaches the prompt's end, and is left to be read.
        const is_peek = edge.items()[0] == item.peek;
        const header = machine.open(spell(machine, edge.items()[@intFromBool(is_peek)..], &outside, machine.end()));
        for (latest..symbols.len) |from| {
            var state, var end = .{ header, from };
            while (end < symbols.len and state != dead and (is_peek or !machine.mayStop(state))) : (end += 1) {
                state = machine.after(state, symbols[end]);
            }
            if (machine.mayStop(state)) latest, found = .{ from, if (is_peek) from else end };
        }
    };
    return found;
}
