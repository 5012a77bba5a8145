//! The fields of a dict by name, for the code that prepares a request.

const Machine = @import("Machine.zig");
const comparing = @import("comparing.zig");
const mappings = @import("mappings.zig");
const strings = @import("strings.zig");
const values = @import("value.zig");
const Object = values.Object;
const Value = values.Value;

/// `free` if there is none.
pub noinline fn get(m: *Machine, mapping: *const Object, name: []const u8) Value {
    var key = m.empty;
    key.len = @intCast(name.len);
    key.data = @intFromPtr(name.ptr);
    return (comparing.find(m, mapping, key.value()) orelse return .free).*;
}

pub noinline fn set(m: *Machine, mapping: *Object, name: []const u8, value: Value) void {
    mappings.put(m, mapping, strings.literal(m, name).value(), value);
}
