//! Numbers in the output. A frame keeps the magnitude so far, until every way to go on is in range.

const Frames = @import("Frames.zig");
const Machine = @import("Machine.zig");
const Range = @import("Range.zig");
const Id = Frames.Id;
const bit = Frames.bit;
const dead = Frames.dead;

const Phase = enum(u8) { start, sign, point, exponent, exponent_sign, zero, whole, fraction, exponent_digits };
/// The frame's `style`. A number that is `free` needs no more checks, and only one that was from its sign on may have an
/// exponent.
const Style = packed struct(u8) { is_negative: bool = false, is_free: bool = false, has_exponent: bool = false, _: u5 = 0 };
const free_places_max = 24;
/// With more, a double might be infinite.
const exponent_digits_max = 2;

const first_bytes = bits: {
    var all: u64 = 0;
    for ("0123456789+-.eE") |byte| all |= bit(byte);
    break :bits all;
};

pub fn start(machine: *Machine, range: *const Range, then: Id) Id {
    return machine.frames.intern(&.{ .kind = .number, .rule = @intFromPtr(range), .then = then }, first_bytes);
}

/// The frame's `room` counts the digits of its phase, and `a` to `d` are the magnitude.
pub fn step(machine: *Machine, state: Id, symbol: Frames.Symbol) Id {
    var frame = machine.frameOf(state).*;
    const range = frame.ruleAs(*const Range);
    const magnitude: *align(4) i128 = @ptrCast(&frame.a);
    const before: Phase = @fromBackingInt(frame.phase);
    var style: Style = @bitCast(frame.style);
    const digit = symbol -% '0';
    const is_whole = before == .zero or before == .whole;
    const phase: Phase = if (digit < 10) switch (before) {
        .start, .sign => if (digit == 0) .zero else .whole,
        .whole => .whole,
        .zero => return dead,
        .point, .fraction => .fraction,
        else => .exponent_digits,
    } else if (symbol == '-' and before == .start)
        .sign
    else if (symbol == '.' and is_whole and range.has_point)
        .point
    else if (symbol | 0x20 == 'e' and (is_whole or before == .fraction) and style.has_exponent)
        .exponent
    else if ((symbol == '-' or symbol == '+') and before == .exponent) .exponent_sign else return dead;

    const count = if (phase == before) frame.room + 1 else @intFromBool(digit < 10);
    const count_max: u8 = switch (phase) {
        .whole => Range.whole_digits_max,
        .fraction => if (style.is_free) free_places_max else Range.places,
        else => exponent_digits_max,
    };
    if (count > count_max) return dead;
    if (before == .start) {
        style.is_negative = phase == .sign;
        if (style.is_negative and !range.holds(true, 1, Range.limit)) return dead;
        style.is_free = range.holdsAllFrom(style.is_negative, 0);
        style.has_exponent = style.is_free and range.has_point;
    }
    var can_end = @backingInt(phase) >= @backingInt(Phase.zero);
    if (!style.is_free and phase != .sign) {
        var unit: u64 = Range.one;
        if (phase == .fraction) for (0..count) |_| {
            unit /= 10;
        };
        if (phase == .whole) magnitude.* = Range.timesTen(magnitude.*);
        if (digit < 10) magnitude.* += digit * unit;
        var least = magnitude.*;
        var width: i128 = unit;
        var digits_left = if (phase == .whole) Range.whole_digits_max - count else 0;
        while (!range.holds(style.is_negative, least, least + width - 1)) : (digits_left -= 1) {
            if (digits_left == 0) return dead;
            least = Range.timesTen(least);
            width = Range.timesTen(width);
        }
        can_end = can_end and range.holds(style.is_negative, magnitude.*, magnitude.*);
        style.is_free = range.holdsAllFrom(style.is_negative, magnitude.*);
        if (style.is_free) magnitude.* = 0;
    }
    frame.phase = @backingInt(phase);
    frame.room = count;
    frame.style = @bitCast(style);
    const next = machine.frames.intern(&frame, first_bytes);
    return if (can_end) machine.either(machine.open(frame.then), next) else next;
}
