//! Lists, tuples, ranges and views.
//!
//! A slice is a view of the same buffer. A buffer may have free room after its last item, which the first list that
//! ends there may take, so `items = items + [item]` in a loop takes linear time and memory.

const Machine = @import("Machine.zig");
const values = @import("value.zig");
const Object = values.Object;
const Value = values.Value;

/// The largest that Jinja's sandbox makes.
const range_count_max = 100_000;

pub noinline fn new(m: *Machine, kind: values.Kind) *Object {
    return m.new(kind, .trusted, 0, @intFromPtr(m), if (kind.bit() & values.mappings != 0) 2 else 1);
}

/// Free room for `count` values, and then a slot that is not free.
pub noinline fn buffer(m: *Machine, count: usize) ?[*]Value {
    const slots = m.array(Value, count + 1) orelse return null;
    for (slots[0..count]) |*slot| slot.* = .free;
    slots[count] = .none;
    return slots;
}

pub noinline fn of(m: *Machine, kind: values.Kind, items: []const Value) Value {
    const slots = buffer(m, items.len) orelse return m.empty.value();
    for (slots, items) |*slot, item| slot.* = item;
    return m.new(kind, .trusted, items.len, @intFromPtr(slots), 1).value();
}

/// Changes `list`, which no one else holds yet.
pub noinline fn append(m: *Machine, list: *Object, item: Value) void {
    if (!m.spend(1)) return;
    if (list.len == 0 or list.extra != 1 or list.mark == .counting or list.slots()[list.len] != .free) {
        const slots = buffer(m, 2 * @as(usize, list.len) + 2) orelse return;
        for (slots, 0..list.len) |*slot, index| slot.* = list.at(index);
        list.data = @intFromPtr(slots);
        list.extra = 1;
        list.mark = .trusted;
    }
    list.slots()[list.len] = item;
    list.len += 1;
}

pub noinline fn appendAll(m: *Machine, list: *Object, more: *const Object) void {
    for (0..more.len) |index| append(m, list, more.at(index));
}

/// What `dict.items()` gives.
pub fn pairs(m: *Machine, dict: *const Object) *Object {
    const list = new(m, .items);
    for (0..dict.len) |index| append(m, list, of(m, .tuple, dict.slots()[2 * index ..][0..2]));
    return list;
}

/// How many steps lead from `start` to `stop`, all three being small and the step not 0.
pub fn stepCount(start: isize, stop: isize, step: isize) usize {
    const distance = if (step > 0) stop - start else start - stop;
    return if (distance <= 0) 0 else @as(usize, @intCast(distance - 1)) / @abs(step) + 1;
}

pub fn range(m: *Machine, bounds: *const [3]Value) Value {
    var numbers: [3]isize = undefined;
    for (&numbers, bounds) |*number, bound| {
        number.* = m.expectIndex(bound);
        if (@abs(number.*) == Value.small_max) return m.decline(bound);
    }
    const start, const stop, const step = numbers;
    const count = if (step == 0) range_count_max + 1 else stepCount(start, stop, step);
    if (count > range_count_max) return m.failNaming(.bad_value, "step or size of a range");
    return m.new(.range, .counting, count, @bitCast(start), @bitCast(step)).value();
}
