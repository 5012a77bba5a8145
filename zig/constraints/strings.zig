//! Strings in the output. Bytes and escapes are put together into characters, and a shape sees only those.
//!
//! In a frame, `a` is the state of the shape's DFA, `b` the count of characters, and `c` what has been read of the next
//! one, of which `room` bytes or digits are missing. A key also has its `text` so far, backward, and in `link` its
//! *rivals*: the rests of the keys that it may not be.

const utf8 = @import("../base/utf8.zig");
const Frames = @import("Frames.zig");
const Machine = @import("Machine.zig");
const Shape = @import("Shape.zig");
const Vocabulary = @import("Vocabulary.zig");
const automata = @import("automata.zig");
const patterns = @import("patterns.zig");
const Frame = Frames.Frame;
const Id = Frames.Id;
const bit = Frames.bit;
const dead = Frames.dead;
const forgotten = Frames.forgotten;

const Phase = enum(u8) { between, utf8, backslash, hex, low_backslash, low_u, low_hex };
const escape_letters = "\"\\/bfnrt";
const escaped = "\"\\/\x08\x0C\n\r\t";
/// How far to look for a key that none of its rivals is.
const search_depth_max = 64;

/// `rivals` is a list of `key` cells whose texts run forward, or `forgotten`. Anything but `dead` makes the string a key,
/// and `then` a `member`.
pub noinline fn start(machine: *Machine, shape: *const Shape, dialect: Frames.Dialect, rivals: Id, then: Id) Id {
    if (dialect == .raw) return inside(machine, shape, 0, rivals, then);
    if (dialect == .bare and machine.quote().len != 0) return machine.quoted(inside(machine, shape, 0, dead, machine.quoted(then)));
    var state = machine.symbol('"', inside(machine, shape, '"', rivals, then));
    if (dialect == .python) state = machine.either(state, machine.symbol('\'', inside(machine, shape, '\'', rivals, then)));
    return state;
}

noinline fn inside(machine: *Machine, shape: *const Shape, quote: u8, rivals: Id, then: Id) Id {
    if (shape.literal) |text| {
        const rest = literal(machine, text, quote, then);
        return if (quote == 0) machine.open(rest) else rest;
    }
    var frame: Frame = .{ .kind = .string, .rule = @intFromPtr(shape), .style = quote, .link = rivals, .then = then };
    frame.d = @intFromBool(rivals != dead);
    return if (isLive(machine, &frame, 0)) between(machine, &frame) else dead;
}

noinline fn literal(machine: *Machine, text: []const u8, quote: u8, then: Id) Id {
    return machine.store(&.{ .kind = .literal, .rule = @intFromPtr(text.ptr), .a = @intCast(text.len), .style = quote, .then = then });
}

/// A literal has one spelling, with an escape only where it needs one.
pub fn openLiteral(machine: *Machine, frame: *const Frame) Id {
    const text = frame.ruleAs([*]const u8)[0..frame.a];
    const quote = frame.style;
    if (quote == 0) return machine.text(text, frame.then);
    if (text.len == 0) return machine.symbol(quote, frame.then);
    var size: usize = 0;
    var char: utf8.Char = undefined;
    while (size < text.len) : (size += char.size) {
        char = utf8.decode(text, size);
        if (char.point < ' ' or char.point == quote or char.point == '\\') break;
        if (!(char.size == 1 and machine.shop.vocabulary.singles[char.point]) and !machine.shop.vocabulary.spells(char.point)) break;
    }
    if (size != 0) return machine.text(text[0..size], literal(machine, text[size..], quote, frame.then));
    var then = literal(machine, text[char.size..], quote, frame.then);
    var letter: u32 = if (char.point == quote) quote else 0;
    for (escaped, escape_letters) |byte, its_letter| if (byte == char.point) {
        letter = its_letter;
    };
    if (letter != 0) return machine.symbol('\\', machine.symbol(letter, then));
    if (char.point <= 0xFFFF) return hexEscape(machine, char.point, then);
    then = hexEscape(machine, 0xDC00 | (char.point & 0x3FF), then);
    return hexEscape(machine, 0xD7C0 + (char.point >> 10), then);
}

noinline fn hexEscape(machine: *Machine, unit: u32, then: Id) Id {
    var state = then;
    for (0..4) |place| state = machine.symbol("0123456789abcdef"[unit >> @intCast(4 * place) & 15], state);
    return machine.symbol('\\', machine.symbol('u', state));
}

/// The state between two characters. A string without quotes may end here, and what follows it begin.
noinline fn between(machine: *Machine, frame: *const Frame) Id {
    const shape = frame.ruleAs(*const Shape);
    const state = machine.frames.intern(frame, ~@as(u64, 0));
    if (frame.style != 0) return state;
    return machine.either(finish(machine, frame), if (frame.b == shape.max) dead else state);
}

/// What follows the string, if it may end here.
noinline fn finish(machine: *Machine, frame: *const Frame) Id {
    if (!mayEnd(machine, frame)) return dead;
    if (frame.d == 0) return machine.open(frame.then);
    var member = machine.frameOf(frame.then).*;
    member.link = machine.store(&.{ .kind = .key, .text = frame.text, .link = member.link });
    return machine.open(machine.store(&member));
}

noinline fn mayEnd(machine: *Machine, frame: *const Frame) bool {
    const shape = frame.ruleAs(*const Shape);
    var rival = frame.link;
    while (rival > forgotten and machine.frameOf(rival).text != dead) rival = machine.frameOf(rival).link;
    return rival == dead and frame.b >= shape.min and shape.dfa[frame.a].accepts;
}

/// Whether a string that is between characters can be finished.
noinline fn isLive(machine: *Machine, frame: *const Frame, depth: u32) bool {
    const shape = frame.ruleAs(*const Shape);
    if (!shape.canEnd(frame.a, frame.b)) return false;
    if (frame.link == dead or (shape.isFree() and shape.max == Shape.unbounded)) return true;
    if (frame.link == forgotten or depth == search_depth_max) return false;
    return mayEnd(machine, frame) or takesAny(machine, frame, 0, automata.point_max, depth + 1);
}

/// Whether some character from `first` to `last` leaves the string live.
noinline fn takesAny(machine: *Machine, frame: *const Frame, first: u32, last: u32, depth: u32) bool {
    const shape = frame.ruleAs(*const Shape);
    var point = first;
    while (point <= last) {
        const edge = shape.dfa[frame.a].edgeOf(point);
        const end = @min(edge.last, last);
        if (shape.canEnd(automata.target(frame.a, edge.jump), frame.b + 1)) while (true) : (point += 1) {
            point = machine.shop.firstWritable(point, end);
            if (point > end) break;
            var next = frame.*;
            if (take(machine, &next, point, depth)) return true;
        };
        point = end + 1;
    }
    return false;
}

/// Moves a frame past a character, and returns whether it is still live.
noinline fn take(machine: *Machine, frame: *Frame, point: u32, depth: u32) bool {
    const shape = frame.ruleAs(*const Shape);
    frame.phase, frame.room, frame.c = .{ 0, 0, 0 };
    frame.a = automata.target(frame.a, shape.dfa[frame.a].edgeOf(point).jump);
    if (frame.b < shape.min or shape.max != Shape.unbounded) frame.b += 1;
    if (frame.d != 0) {
        frame.text = if (machine.keeps_keys) machine.store(&.{ .kind = .char, .a = point, .link = frame.text }) else forgotten;
        var rival = frame.link;
        if (rival != forgotten) frame.link = dead;
        while (rival > forgotten) : (rival = machine.frameOf(rival).link) {
            const rest = machine.frameOf(machine.frameOf(rival).text);
            if (rest.a != point or machine.frameOf(rival).text == dead) continue;
            frame.link = machine.store(&.{ .kind = .key, .text = rest.link, .link = frame.link });
        }
    }
    return isLive(machine, frame, depth);
}

noinline fn after(machine: *Machine, frame: *Frame, point: u32) Id {
    return if (take(machine, frame, point, 0)) between(machine, frame) else dead;
}

pub noinline fn tail(machine: *Machine, size: u32, then: Id) Id {
    if (size == 0 or then == dead) return then;
    return machine.frames.intern(&.{ .kind = .tail, .a = size, .then = then }, ~@as(u64, 0));
}

pub fn step(machine: *Machine, state: Id, byte: u32) Id {
    var frame = machine.frameOf(state).*;
    const quote = frame.style;
    var phase: Phase = @fromBackingInt(frame.phase);
    var first: u32 = 0;
    var last: u32 = automata.point_max;
    switch (phase) {
        .between, .utf8 => {
            if (phase == .utf8) {
                if (byte >> 6 != 2) return dead;
                frame.c = frame.c << 6 | (byte & 0x3F);
                frame.room -= 1;
            } else if (byte >= 0x80) {
                if (byte < 0xC2 or byte > 0xF4) return dead;
                frame.room = @intCast(utf8.announcedSize(@intCast(byte)) - 1);
                frame.c = byte & @as(u32, 0x3F) >> @intCast(frame.room);
                first = if (byte == 0xE0) 0x800 else if (byte == 0xF0) 0x10000 else 0;
            } else if (quote == 0 or (byte >= ' ' and byte != quote and byte != '\\')) {
                return after(machine, &frame, byte);
            } else if (byte == quote) {
                return finish(machine, &frame);
            } else if (byte != '\\' or !machine.shop.vocabulary.has_escapes) return dead;
            if (byte == '\\') {
                phase = .backslash;
            } else {
                // After E0 and F0, some bytes would spell a character that has a shorter form.
                if (phase == .utf8 and frame.room != 0 and frame.c << @intCast(6 * frame.room) < @as(u32, 0x40) << @intCast(5 * frame.room)) return dead;
                if (frame.room == 0) return after(machine, &frame, frame.c);
                phase = .utf8;
                const low = frame.c << @intCast(6 * frame.room);
                const high = low + (@as(u32, 1) << @intCast(6 * frame.room)) - 1;
                first, last = .{ @max(first, low), @min(last, high) };
                const is_whole_range = first == low and last == high and byte != 0xED and low >> 11 != 0xD800 >> 11;
                const is_alike = frame.ruleAs(*const Shape).dfa[frame.a].edgeOf(low).last >= high;
                // Where all its endings lead to one state, which character it is doesn't matter.
                if (is_whole_range and is_alike and frame.link == dead and (frame.d == 0 or !machine.keeps_keys)) {
                    const size = frame.room;
                    return tail(machine, size, after(machine, &frame, low));
                }
            }
        },
        .backslash => {
            if (byte == quote) return after(machine, &frame, byte);
            for (escape_letters, escaped) |letter, point| if (byte == letter) return after(machine, &frame, point);
            if (byte != 'u') return dead;
            phase = .hex;
            frame.room = 4;
        },
        .hex, .low_hex => {
            const digit = patterns.digitOf(byte);
            if (digit >= 16) return dead;
            frame.room -= 1;
            frame.c |= digit << @intCast(4 * frame.room);
            if (phase == .hex and frame.room == 0 and frame.c >> 10 == 0xD800 >> 10) {
                frame.c <<= 16;
                phase = .low_backslash;
            }
        },
        .low_backslash, .low_u => {
            if (byte != @as(u8, if (phase == .low_u) 'u' else '\\')) return dead;
            phase = @fromBackingInt(frame.phase + 1);
            frame.room = 4;
        },
    }
    if (@backingInt(phase) >= @backingInt(Phase.hex)) {
        const low = frame.c & 0xFFFF;
        const high = if (phase == .low_backslash) 0xFFFF else low + (@as(u32, 1) << @intCast(4 * frame.room)) - 1;
        // The characters that a pair of escapes may yet be: by its second half, or by its first.
        const half: u32 = if (phase == .hex) 0xD800 else 0xDC00;
        const least = @max(low, half);
        const most = @min(high, half + 0x3FF);
        first = if (phase == .hex) patterns.joinSurrogates(least, 0) else patterns.joinSurrogates(frame.c >> 16, least);
        last = if (least > most) 0 else if (phase == .hex) patterns.joinSurrogates(most, 0x3FF) else patterns.joinSurrogates(frame.c >> 16, most);
        if (phase == .hex and !takesAny(machine, &frame, first, last, 0)) first, last = .{ low, high };
    }
    if (!takesAny(machine, &frame, first, last, 0)) return dead;
    if (frame.room == 0 and (phase == .hex or phase == .low_hex)) return after(machine, &frame, first);
    frame.phase = @backingInt(phase);
    return machine.frames.intern(&frame, ~@as(u64, 0));
}

/// The length up to which a reading allows every plain token, if it allows no longer one; or else null.
pub fn plainLength(machine: *Machine, state: Id) ?u32 {
    const frame = machine.frameOf(state).*;
    if (frame.kind != .string or frame.phase != 0) return null;
    const shape = frame.ruleAs(*const Shape);
    if (!shape.isFree() and !shape.takes_plain[frame.a]) return null;
    if (frame.link != dead and !(shape.isFree() and shape.max == Shape.unbounded)) return null;
    const length = shape.max - frame.b;
    if (frame.style == 0 and length < machine.shop.vocabulary.longest_plain) {
        // A longer token may end the string, and begin what follows.
        const then = machine.open(frame.then);
        for (0..0x100) |byte| if (!Vocabulary.isOdd(@intCast(byte)) and machine.after(then, @intCast(byte)) != dead) return null;
    }
    return length;
}

/// A state with the same mask, which more places in a string share.
pub fn withSameMask(machine: *Machine, state: Id) Id {
    var frame = machine.frameOf(state).*;
    if (frame.kind != .string or frame.phase != 0) return state;
    const shape = frame.ruleAs(*const Shape);
    if (frame.d != 0) frame.text = forgotten;
    if (shape.isFree() and frame.link == dead and shape.max - frame.b > machine.shop.vocabulary.longest) frame.b = @min(frame.b, shape.min);
    return machine.frames.intern(&frame, ~@as(u64, 0));
}
