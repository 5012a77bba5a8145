//! Python's `+ - * / // %`. Integers have 64 bits, and what would need more is declined.

const Machine = @import("Machine.zig");
const sequences = @import("sequences.zig");
const spelling = @import("spelling.zig");
const strings = @import("strings.zig");
const values = @import("value.zig");
const Value = values.Value;

pub const Operator = enum(u32) { add, subtract, multiply, divide, floor_divide, modulo, _ };

const repeatable = values.arrays | values.kinds(&.{.string});

pub fn apply(m: *Machine, operator: Operator, first: Value, second: Value) Value {
    if (first.is(values.numbers) and second.is(values.numbers)) return onNumbers(m, operator, first, second);
    if (operator == .multiply) return if (first.is(repeatable)) repeat(m, first, second) else repeat(m, second, first);
    const is_set_difference = operator == .subtract and (first.is(values.views) or second.is(values.views));
    if (is_set_difference or (operator == .modulo and first.kind() == .string)) return m.decline(first);
    if (operator != .add) return m.refuse(if (first.is(values.numbers)) second else first, .integer);
    // Where one of the two is a string, it is as a rule the template's own, and the other is at fault.
    const left = m.expect(first, if (second.kind() == .string) second.kind().bit() else repeatable);
    const right = m.expect(second, left.kind.bit());
    if (left.kind == .string) {
        if (!left.safe and !right.safe) return strings.concatenate(m, left, right).value();
        const escaped = spelling.escape(m, left.value());
        return spelling.withSafety(m, strings.concatenate(m, escaped, spelling.escape(m, right.value())), true).value();
    }
    const sum = m.retag(left, left.kind);
    sequences.appendAll(m, sum, right);
    return sum.value();
}

fn repeat(m: *Machine, value: Value, times: Value) Value {
    const unit = m.expect(value, repeatable);
    var left: usize = @intCast(@max(0, m.expectIndex(times)));
    if (unit.kind == .string) {
        var whole = &m.empty;
        var power = unit;
        while (left != 0) : (left >>= 1) {
            if (left & 1 != 0) whole = strings.concatenate(m, whole, power);
            if (left > 1) power = strings.concatenate(m, power, power);
        }
        return spelling.withSafety(m, whole, unit.safe).value();
    }
    const list = sequences.new(m, unit.kind);
    while (left != 0 and unit.len != 0 and m.ok()) : (left -= 1) sequences.appendAll(m, list, unit);
    return list.value();
}

fn onNumbers(m: *Machine, operator: Operator, first: Value, second: Value) Value {
    const x = first.float();
    const y = second.float();
    if (@backingInt(operator) >= @backingInt(Operator.divide) and y == 0) return m.failNaming(.bad_value, "divisor: 0");
    const estimate = switch (operator) {
        .add => x + y,
        .subtract => x - y,
        .multiply => x * y,
        else => x / y,
    };
    if (first.kind() == .huge or second.kind() == .huge) return m.decline(.small(0));
    const are_integers = first.is(values.integers) and second.is(values.integers);
    if (operator == .divide and are_integers and @max(@abs(x), @abs(y)) > 1 << 53) return m.decline(first);
    if (operator == .divide or !are_integers) {
        const result = m.newNumber(.float, @bitCast(estimate));
        return if (@backingInt(operator) > @backingInt(Operator.divide)) m.decline(result) else result;
    }
    if (@abs(estimate) > 9.2e18) return m.decline(first);
    const a = first.integer();
    const b = second.integer();
    return m.newInteger(switch (operator) {
        .add => a + b,
        .subtract => a - b,
        .multiply => a * b,
        .floor_divide => @divFloor(a, b),
        else => a -% @divFloor(a, b) *% b,
    });
}

/// Python's `int` of a number.
pub fn truncate(m: *Machine, value: Value) Value {
    if (!value.is(values.numbers)) return m.refuse(value, .integer);
    if (value.kind() == .boolean) return .count(@intFromBool(value == .true));
    if (value.kind() != .float) return value;
    return if (@abs(value.float()) < 9.2e18) m.newInteger(@intFromFloat(value.float())) else m.decline(value);
}
