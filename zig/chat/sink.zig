//! Where strings are written out byte by byte, each with its mark.

const utf8 = @import("../base/utf8.zig");
const Machine = @import("Machine.zig");
const values = @import("value.zig");
const Mark = values.Mark;
const Value = values.Value;

pub const Job = struct {
    kind: enum { repr, json, html, case, pick },
    /// For JSON: as `json.dumps` takes them, but with the indent as a string.
    indent: Value = .none,
    item_separator: Value = .none,
    key_separator: Value = .none,
    ascii_only: bool = false,
    sorts_keys: bool = false,
    /// For a change of case: the first of its three tables.
    table: u32 = 0,
    /// For picking characters.
    start: usize = 0,
    count: usize = 0,
    step: isize = 0,
};

pub noinline fn indexIn(list: []const u8, point: u32) ?u8 {
    for (list, 0..) |byte, index| if (byte == point) return @intCast(index);
    return null;
}

pub noinline fn put(m: *Machine, bytes: []const u8, mark: Mark) void {
    if (bytes.len > m.sink.capacity - m.sink.size) _ = m.fail(.limit_memory);
    if (!m.spend(bytes.len)) return;
    if (m.sink.bytes) |into| for (bytes, m.sink.size..) |byte, at| {
        into[at] = byte;
        into[m.sink.capacity + at] = @backingInt(mark);
    };
    m.sink.size += bytes.len;
}

pub noinline fn putChar(m: *Machine, point: u32, mark: Mark) void {
    var bytes: [4]u8 = undefined;
    put(m, utf8.encode(point, &bytes), mark);
}
