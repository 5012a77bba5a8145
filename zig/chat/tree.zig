//! The value tree in which a host writes a request. Its strings are used in place.

const utf8 = @import("../base/utf8.zig");
const Tag = @import("../values/tree.zig").Tag;
const Machine = @import("Machine.zig");
const Reader = @import("Reader.zig");
const sequences = @import("sequences.zig");
const values = @import("value.zig");
const Value = values.Value;

pub fn read(m: *Machine, reader: *Reader) Value {
    if (!m.enter()) return .none;
    defer m.leave();
    const tag: Tag = @fromBackingInt(reader.byte(m));
    switch (tag) {
        .none => return .none,
        .false => return .false,
        .true => return .true,
        .integer => {
            const low: u64 = reader.fixed(m, 4);
            return m.newInteger(@bitCast(low | @as(u64, reader.fixed(m, 4)) << 32));
        },
        .float, .huge, .string, .trusted, .@"opaque" => {
            const is_number = tag == .float or tag == .huge;
            const bits = reader.take(m, if (is_number) 8 else 0);
            const text = reader.take(m, reader.fixed(m, 4));
            if (!m.spendOnBytes(text.len)) return .none;
            if (utf8.validSize(text) != text.len) return m.fail(.invalid_utf8);
            const kind: values.Kind = switch (tag) {
                .float => .float,
                .huge => .huge,
                .@"opaque" => .@"opaque",
                else => .string,
            };
            const mark: values.Mark = if (tag == .trusted) .trusted else .untrusted;
            return m.new(kind, mark, text.len, @intFromPtr(text.ptr), @intFromPtr(bits.ptr)).value();
        },
        .list, .tuple, .dict => {
            const count = reader.fixed(m, 4);
            if (count > reader.left()) return m.fail(reader.problem);
            const kind: values.Kind = if (tag == .list) .list else if (tag == .tuple) .tuple else .dict;
            const stride: usize = if (tag == .dict) 2 else 1;
            const slots = sequences.buffer(m, count * stride) orelse return .none;
            for (slots[0 .. count * stride]) |*slot| slot.* = read(m, reader);
            return m.new(kind, .trusted, count, @intFromPtr(slots), stride).value();
        },
        else => return m.fail(reader.problem),
    }
}
