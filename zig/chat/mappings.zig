//! Building dicts and namespaces.

const Machine = @import("Machine.zig");
const comparing = @import("comparing.zig");
const sequences = @import("sequences.zig");
const values = @import("value.zig");
const Object = values.Object;
const Value = values.Value;

pub noinline fn put(m: *Machine, mapping: *Object, key: Value, value: Value) void {
    if (comparing.find(m, mapping, key)) |place| {
        place.* = value;
        return;
    }
    var flat = mapping.*;
    flat.len *= 2;
    flat.extra = 1;
    sequences.append(m, &flat, key);
    sequences.append(m, &flat, value);
    if (!m.ok()) return;
    mapping.data = flat.data;
    mapping.len += 1;
}

/// Fails for a value that Python can't hash.
pub noinline fn checkKey(m: *Machine, key: Value) void {
    if (key.is(values.kinds(&.{ .list, .dict, .keys, .items }))) _ = m.refuse(key, .string);
    if (key.kind() != .tuple or !m.spend(key.ref().len) or !m.enter()) return;
    for (0..key.ref().len) |index| checkKey(m, key.ref().at(index));
    m.leave();
}
