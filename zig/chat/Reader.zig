//! Reads bytes that nothing has checked. Past their end it fails the machine, and gives zeros.

const Reader = @This();
const Machine = @import("Machine.zig");
const Problem = @import("problems.zig").Problem;

bytes: []const u8,
at: usize = 0,
/// What running out of bytes means.
problem: Problem = .malformed,

pub inline fn left(reader: *const Reader) usize {
    return reader.bytes.len - reader.at;
}

/// `size` bytes, or none.
pub noinline fn take(reader: *Reader, m: *Machine, size: usize) []const u8 {
    const start = reader.at;
    if (size <= reader.left()) reader.at += size else _ = m.fail(reader.problem);
    return reader.bytes[start..reader.at];
}

/// A varint, and then so many bytes.
pub noinline fn sized(reader: *Reader, m: *Machine) []const u8 {
    return reader.take(m, reader.varint(m));
}

pub inline fn byte(reader: *Reader, m: *Machine) u8 {
    return @truncate(reader.fixed(m, 1));
}

/// A little-endian number of up to four bytes.
pub noinline fn fixed(reader: *Reader, m: *Machine, size: usize) u32 {
    var number: u32 = 0;
    for (reader.take(m, size), 0..) |part, index| number |= @as(u32, part) << @intCast(8 * index);
    return number;
}

/// Seven bits a byte, lowest first, in at most four bytes.
pub noinline fn varint(reader: *Reader, m: *Machine) u32 {
    var number: u32 = 0;
    var shift: u5 = 0;
    while (shift < 28 and reader.at < reader.bytes.len) : (shift += 7) {
        const part = reader.bytes[reader.at];
        reader.at += 1;
        number |= @as(u32, part & 0x7F) << shift;
        if (part < 0x80) return number;
    }
    _ = m.fail(reader.problem);
    return 0;
}
