//! Numbers in the output. A frame keeps the digits so far, until every way to go on is in range.
//!
//! `machine` is a `*Machine`, which imports this file.

const Frames = @import("Frames.zig");
const Shape = @import("Shape.zig");
const decimals = @import("decimals.zig");
const Id = Frames.Id;
const dead = Frames.dead;

const Phase = enum(u8) { start, sign, point, exponent, exponent_sign, zero, whole, fraction, exponent_digits };
/// The frame's `style`. A free number needs no more checks, and may have an exponent if that too keeps it in range.
const Freedom = enum(u8) { none, free, with_exponent };
const digits_max = 20;
/// With more, a double might be infinite.
const exponent_digits_max = 2;

/// The frame's `room` counts the digits of its phase, and `a` to `d` hold those of the number and their scale.
pub fn step(machine: anytype, frame: *Frames.Frame, symbol: Frames.Symbol) Id {
    const shape = frame.ruleAs(*const Shape);
    const digits, const scale = .{ @as(*f64, @ptrCast(&frame.a)), @as(*f64, @ptrCast(@alignCast(&frame.c))) };
    const before: Phase = @fromBackingInt(frame.phase);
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
    else if (symbol == '.' and is_whole and shape.has_point)
        .point
    else if (symbol | 0x20 == 'e' and (is_whole or before == .fraction) and frame.style == @backingInt(Freedom.with_exponent))
        .exponent
    else if ((symbol == '-' or symbol == '+') and before == .exponent) .exponent_sign else return dead;

    frame.phase = @backingInt(phase);
    frame.room = if (phase == before) frame.room + 1 else 1;
    if (frame.room > @as(u8, if (phase == .exponent_digits) exponent_digits_max else digits_max)) return dead;
    var can_end = frame.phase >= @backingInt(Phase.zero);
    if (frame.style == @backingInt(Freedom.none)) {
        if (before == .start) scale.* = if (phase == .sign) -1 else 1;
        if (phase == .sign and !decimals.hasSign(shape, -1)) return dead;
        if (phase == .fraction) scale.* *= 10;
        if (digit < 10) digits.* = digits.* * 10 + @as(f64, @floatFromInt(digit));
        if (phase == .point) {
            if (!decimals.reaches(shape, digits.* * 10, 10, scale.* * 10)) return dead;
        } else if (phase != .sign) {
            var width: f64 = 1;
            while (!decimals.reaches(shape, digits.* * width, width, scale.*)) : (width *= 10) {
                if (phase != .whole or width == 1e16) return dead;
            }
        }
        const is_held = decimals.holds(shape, digits.* / scale.*);
        can_end = can_end and is_held;
        const far = comptime decimals.rank(decimals.far);
        if (is_held and shape.steps.len == @intFromBool(!shape.has_point) and (if (scale.* < 0) shape.min <= -far else shape.max >= far)) {
            frame.style = @backingInt(if (shape.has_point and decimals.holds(shape, 0)) Freedom.with_exponent else Freedom.free);
            digits.*, scale.* = .{ 0, 0 };
        }
    }
    const next = machine.store(frame);
    return if (can_end) machine.either(machine.open(frame.then), next) else next;
}
