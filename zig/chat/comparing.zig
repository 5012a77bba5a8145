//! Python's `==` and `<`, and the search for a key.

const Machine = @import("Machine.zig");
const strings = @import("strings.zig");
const values = @import("value.zig");
const Object = values.Object;
const Value = values.Value;

/// Each is a bit, so that a comparison is a set of them. A NaN has none.
pub const Order = enum(u8) { unordered = 0, less = 1, equal = 2, greater = 4 };

inline fn orderOf(first: anytype, second: anytype) Order {
    return if (first < second) .less else if (first == second) .equal else if (first > second) .greater else .unordered;
}

pub noinline fn equal(m: *Machine, first: Value, second: Value) bool {
    if (!m.spend(1)) return false;
    const kind = first.kind();
    if (kind.bit() & values.numbers != 0) return second.is(values.numbers) and order(m, first, second) == .equal;
    if (kind != second.kind()) return false;
    if (first == second or kind == .undefined) return kind != .method or m.decline(first) == .true;
    if (kind == .string) {
        if (first.ref().len != second.ref().len) return false;
        return strings.standsAt(m, strings.flat(m, first), 0, strings.flat(m, second).bytes());
    }
    if (kind == .keys or kind == .items) _ = m.decline(first);
    if (kind.bit() & (values.indexed | values.kinds(&.{.dict})) == 0) return false;
    const one = first.ref();
    const other = second.ref();
    if (one.len != other.len or !m.enter()) return false;
    defer m.leave();
    for (0..one.len) |index| {
        if (kind == .dict) {
            const found = find(m, other, one.at(index)) orelse return false;
            if (!equal(m, one.valueAt(index).*, found.*)) return false;
        } else if (!equal(m, one.at(index), other.at(index))) return false;
    }
    return true;
}

pub noinline fn order(m: *Machine, first: Value, second: Value) Order {
    if (!m.enter()) return .unordered;
    defer m.leave();
    if (first.is(values.integers) and second.is(values.integers)) return orderOf(first.integer(), second.integer());
    if (first.is(values.numbers) and second.is(values.numbers)) {
        const found = orderOf(first.float(), second.float());
        // Python compares an integer exactly, where a float can't tell it from its neighbours.
        const is_inexact = @abs(first.float()) >= 1 << 53 and (first.kind() != .float or second.kind() != .float);
        if (found == .equal and is_inexact and first != second) _ = m.decline(first);
        return found;
    }
    const kind = first.kind();
    if (kind == .keys or kind == .items) _ = m.decline(first);
    var one = m.expect(first, values.arrays | values.kinds(&.{.string}));
    var other = m.expect(second, one.kind.bit());
    if (!m.ok()) return .unordered;
    if (kind == .string) {
        one = strings.flat(m, first);
        other = strings.flat(m, second);
    }
    for (0..@min(one.len, other.len)) |index| {
        if (!m.spend(1)) break;
        if (kind == .string) {
            if (one.bytes()[index] != other.bytes()[index]) return orderOf(one.bytes()[index], other.bytes()[index]);
        } else if (!equal(m, one.at(index), other.at(index))) return order(m, one.at(index), other.at(index));
    }
    return orderOf(one.len, other.len);
}

/// The place of a key's value.
pub noinline fn find(m: *Machine, mapping: *const Object, key: Value) ?*Value {
    for (0..mapping.len) |index| {
        if (!m.ok()) break;
        if (equal(m, mapping.slots()[2 * index], key)) return mapping.valueAt(index);
    }
    return null;
}
