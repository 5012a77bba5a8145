//! Strings in the output. Bytes and escapes are put together into characters, and a shape sees only those.
//!
//! In a frame, `a` is the state of the shape's DFA, `b` the count of characters, and `c` what has been read of the next
//! one, of which `room` bits are missing. A key also has its `text` so far, backward, and in `link` its
//! *rivals*: the rests of the keys that it may not be.
//!
//! `machine` is a `*Machine`, which imports this file.

const utf8 = @import("../base/utf8.zig");
const Frames = @import("Frames.zig");
const Shape = @import("Shape.zig");
const Vocabulary = @import("Vocabulary.zig");
const automata = @import("automata.zig");
const limits = @import("limits.zig");
const patterns = @import("patterns.zig");
const Frame = Frames.Frame;
const Id = Frames.Id;
const dead = Frames.dead;
const forgotten = Frames.forgotten;

const Phase = enum(u8) { between, utf8, backslash, hex };
const escape_letters = "\"\\/bfnrt";
const escaped = "\"\\/\x08\x0C\n\r\t";

/// `rivals` is a list of `key` cells whose texts run forward, or `forgotten`. Anything but `dead` makes the string a key,
/// and `then` a `member`.
pub noinline fn start(machine: anytype, shape: *const Shape, dialect: Frames.Dialect, rivals: Id, then: Id) Id {
    if (dialect == .raw) return machine.open(inside(machine, shape, 0, rivals, then));
    if (dialect == .bare and machine.quote().len != 0) return machine.quoted(start(machine, shape, .raw, dead, machine.quoted(then)));
    const state = machine.symbol('"', inside(machine, shape, '"', rivals, then));
    return if (dialect == .python) machine.either(state, machine.symbol('\'', inside(machine, shape, '\'', rivals, then))) else state;
}

noinline fn inside(machine: anytype, shape: *const Shape, quote: u8, rivals: Id, then: Id) Id {
    if (shape.literal) |text| return literal(machine, text, quote, then);
    const frame: Frame = .{ .kind = .string, .rule = @intFromPtr(shape), .style = quote, .link = rivals, .then = then, .d = @intFromBool(rivals != dead) };
    return if (isLive(machine, &frame, 0)) between(machine, &frame) else dead;
}

noinline fn literal(machine: anytype, text: []const u8, quote: u8, then: Id) Id {
    return machine.make(.{ .kind = .literal, .style = quote }, @intFromPtr(text.ptr), @intCast(text.len), then);
}

/// A literal has one spelling, with an escape only where it needs one.
pub fn openLiteral(machine: anytype, frame: *const Frame) Id {
    const text = frame.ruleAs([*]const u8)[0..frame.a];
    const quote = frame.style;
    if (quote == 0) return machine.text(text, frame.then);
    if (text.len == 0) return machine.symbol(quote, frame.then);
    var size: usize = 0;
    while (size < text.len and text[size] >= ' ' and text[size] != quote and text[size] != '\\') size += 1;
    const then = literal(machine, text[@max(size, 1)..], quote, frame.then);
    if (size != 0) return machine.text(text[0..size], then);
    var letter = text[0];
    for (escaped, escape_letters) |byte, its_letter| if (byte == letter) {
        letter = its_letter;
    };
    if (letter >= ' ') return machine.symbol('\\', machine.symbol(letter, then));
    return machine.text("\\u00", machine.symbol('0' + letter / 16, machine.symbol("0123456789abcdef"[letter % 16], then)));
}

/// The state between two characters. A string without quotes may end here, and what follows it begin.
noinline fn between(machine: anytype, frame: *const Frame) Id {
    const shape = frame.ruleAs(*const Shape);
    const state = machine.store(frame);
    if (frame.style != 0) return state;
    return machine.either(finish(machine, frame), if (frame.b == shape.max) dead else state);
}

/// What follows the string, if it may end here.
noinline fn finish(machine: anytype, frame: *const Frame) Id {
    if (!mayEnd(machine, frame)) return dead;
    if (frame.d == 0) return machine.open(frame.then);
    var member: Frame = undefined;
    machine.frameOf(frame.then).copyTo(&member);
    member.link = machine.cell(.key, 0, frame.text, member.link);
    return machine.open(machine.store(&member));
}

noinline fn mayEnd(machine: anytype, frame: *const Frame) bool {
    const shape = frame.ruleAs(*const Shape);
    var rival = frame.link;
    while (rival > forgotten and machine.frameOf(rival).then != dead) rival = machine.frameOf(rival).link;
    return rival == dead and frame.b >= shape.min and shape.dfa[frame.a].accepts;
}

/// Whether a string that is between characters can be finished.
noinline fn isLive(machine: anytype, frame: *const Frame, depth: u32) bool {
    const shape = frame.ruleAs(*const Shape);
    if (!shape.canEnd(frame.a, frame.b)) return false;
    if (frame.link == dead or (takesPlain(frame) and shape.max == Shape.unbounded)) return true;
    if (frame.link == forgotten or depth == limits.key_search_max) return false;
    return mayEnd(machine, frame) or takesAny(machine, frame, 0, automata.point_max, depth + 1);
}

/// Whether some character from `first` to `last` leaves the string live.
noinline fn takesAny(machine: anytype, frame: *const Frame, first: u32, last: u32, depth: u32) bool {
    const shape = frame.ruleAs(*const Shape);
    var point = first;
    while (point <= last) {
        const edge = shape.dfa[frame.a].edgeOf(point);
        const end = @min(edge.last, last);
        if (shape.canEnd(automata.target(frame.a, edge.jump), frame.b + 1)) while (true) : (point += 1) {
            // A character that has begun can be finished whatever the vocabulary lacks.
            if (point >> 11 == 0xD800 >> 11) point = 0xE000;
            if (depth != 0) point = machine.vocabulary.firstSpelled(point, end);
            if (point > end) break;
            var next: Frame = undefined;
            frame.copyTo(&next);
            if (take(machine, &next, point, depth)) return true;
        };
        point = end + 1;
    }
    return false;
}

/// Moves a frame past a character, and returns whether it is still live.
noinline fn take(machine: anytype, frame: *Frame, point: u32, depth: u32) bool {
    const shape = frame.ruleAs(*const Shape);
    frame.phase, frame.room, frame.c = .{ 0, 0, 0 };
    frame.a = automata.target(frame.a, shape.dfa[frame.a].edgeOf(point).jump);
    if (frame.b < shape.min or shape.max != Shape.unbounded) frame.b += 1;
    if (frame.d != 0) {
        frame.text = if (machine.keeps_keys) machine.cell(.char, point, dead, frame.text) else forgotten;
        var rival = frame.link;
        if (rival != forgotten) frame.link = dead;
        while (rival > forgotten) : (rival = machine.frameOf(rival).link) {
            const rest = machine.frameOf(machine.frameOf(rival).then);
            if (rest.a != point or machine.frameOf(rival).then == dead) continue;
            frame.link = machine.cell(.key, 0, rest.link, frame.link);
        }
    }
    return isLive(machine, frame, depth);
}

noinline fn after(machine: anytype, frame: *Frame, point: u32) Id {
    return if (point >> 11 != 0xD800 >> 11 and take(machine, frame, point, 0)) between(machine, frame) else dead;
}

pub noinline fn tail(machine: anytype, size: u32, then: Id) Id {
    return if (size == 0) then else machine.make(.{ .kind = .tail }, 0, size, then);
}

/// It changes the frame.
pub fn step(machine: anytype, frame: *Frame, byte: u32) Id {
    // The characters that it may yet be have `c` above so many bits.
    var bit_count: u5 = 0;
    var least: u32 = 0;
    switch (@as(Phase, @fromBackingInt(frame.phase))) {
        .between => if (byte >= 0x80) {
            if (byte < 0xC2 or byte > 0xF4) return dead;
            const size = utf8.announcedSize(@intCast(byte)) - 1;
            frame.phase, frame.c = .{ @backingInt(Phase.utf8), byte & @as(u32, 0x3F) >> @intCast(size) };
            bit_count, least = .{ @intCast(6 * size), @as(u32, 2) << @intCast(5 * size) };
        } else if (frame.style == 0 or (byte >= ' ' and byte != frame.style and byte != '\\')) {
            return after(machine, frame, byte);
        } else if (byte == '\\') {
            frame.phase, bit_count = .{ @backingInt(Phase.backslash), 16 };
        } else return if (byte == frame.style) finish(machine, frame) else dead,
        .utf8 => {
            if (byte >> 6 != 2) return dead;
            frame.c = frame.c << 6 | (byte & 0x3F);
            // After E0 and F0, some bytes would spell a character that has a shorter form.
            bit_count, least = .{ @intCast(frame.room - 6), @as(u32, 2) << @intCast(frame.room / 6 * 5) };
        },
        .backslash => {
            if (byte == frame.style) return after(machine, frame, byte);
            for (escape_letters, escaped) |letter, point| if (byte == letter) return after(machine, frame, point);
            if (byte != 'u') return dead;
            frame.phase, bit_count = .{ @backingInt(Phase.hex), 16 };
        },
        .hex => {
            const digit = patterns.digitOf(byte);
            if (digit >= 16) return dead;
            frame.c, bit_count = .{ frame.c << 4 | digit, @intCast(frame.room - 4) };
        },
    }
    const low = frame.c << bit_count;
    const high = low + (@as(u32, 1) << bit_count) - 1;
    if (bit_count == 0) return after(machine, frame, low);
    if (!takesAny(machine, frame, @max(low, least), @min(high, automata.point_max), 0)) return dead;
    // Where all its endings lead to one state, which character it is doesn't matter.
    const is_whole_range = least != 0 and low >= least and low >> 12 != 0xD;
    if (is_whole_range and frame.ruleAs(*const Shape).dfa[frame.a].edgeOf(low).last >= high) {
        if (frame.link == dead and (frame.d == 0 or !machine.keeps_keys)) return tail(machine, bit_count / 6, after(machine, frame, low));
    }
    frame.room = bit_count;
    return machine.store(frame);
}

/// Whether every plain character leaves the string live, but for its `max` and its rivals.
noinline fn takesPlain(frame: *const Frame) bool {
    const shape = frame.ruleAs(*const Shape);
    return shape.isFree() or shape.takes_plain[frame.a];
}

/// The length up to which a reading allows every plain token, and no longer one; and whether it is a free string of JSON.
pub const Freedom = struct { length: u32 = 0, is_json: bool = false };

/// Keeps the longer of a reading's freedom and `free`.
pub fn addFreedom(machine: anytype, state: Id, free: *Freedom) void {
    const frame = machine.frameOf(state);
    if (frame.kind != .string or frame.phase != 0 or !takesPlain(frame)) return;
    const shape = frame.ruleAs(*const Shape);
    const length: u32 = @intCast(shape.max - frame.b);
    // Without quotes, a longer token may end the string and begin what follows.
    const is_unsure = (frame.link != dead and shape.max != Shape.unbounded) or (frame.style == 0 and length < Vocabulary.plain_length_max);
    if (!is_unsure and length > free.length) free.* = .{ .length = length, .is_json = frame.style == '"' and shape.isFree() };
}

/// A number for what plain tokens see of a state. None ends a string in quotes, so all those of one format share it.
pub fn withSamePlainTokens(machine: anytype, state: Id) Id {
    var frame: Frame = undefined;
    machine.frameOf(state).copyTo(&frame);
    if (frame.kind != .string or frame.phase != 0 or frame.style == 0) return state;
    const shape = frame.ruleAs(*const Shape);
    frame.rule, frame.then, frame.c, frame.d = .{ @intFromPtr(shape.dfa.ptr), dead, @intCast(shape.min), @intCast(shape.max) };
    return machine.store(&frame);
}

/// A state with the same mask, which more places in a string share.
pub fn withSameMask(machine: anytype, state: Id) Id {
    var frame: Frame = undefined;
    machine.frameOf(state).copyTo(&frame);
    if (frame.kind != .string or frame.phase != 0) return state;
    const shape = frame.ruleAs(*const Shape);
    if (frame.d != 0) frame.text = forgotten;
    if (frame.link == dead and frame.b > shape.min and shape.max - frame.b > machine.vocabulary.longest + shape.dfa.len) frame.b = @intCast(shape.min);
    return machine.store(&frame);
}
