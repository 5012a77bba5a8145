//! Reads the two chat sections of a `.tok`, as docs/chat-format.md lays them out.

const utf8 = @import("../base/utf8.zig");
const Machine = @import("Machine.zig");
const Program = @import("Program.zig");
const Reader = @import("Reader.zig");
const sequences = @import("sequences.zig");
const strings = @import("strings.zig");
const Object = @import("value.zig").Object;

const version = 1;
const string_end = 0xFF;

pub fn load(m: *Machine, code: []const u8, unicode: []const u8) void {
    var reader: Reader = .{ .bytes = code };
    if (reader.varint(m) != version) _ = m.fail(.too_new);
    const template_count = reader.varint(m);
    const function_count = reader.varint(m);
    m.program.functions = &.{};
    m.program.runs = &.{};
    m.program.unicode = unicode;
    m.program.texts = &m.empty;
    if (function_count > reader.left()) _ = m.fail(.malformed);
    const functions = (m.array(Program.Function, function_count) orelse return)[0..function_count];
    for (functions) |*function| {
        function.parameter_count = reader.varint(m);
        function.slot_count = function.parameter_count + reader.varint(m);
        function.code = reader.sized(m);
    }
    m.program.texts = texts(m, code[reader.at..]);
    if (template_count > @min(function_count, m.program.texts.len)) _ = m.fail(.malformed);
    if (!m.ok()) return;
    m.program.functions = functions;
    m.program.template_count = template_count;
}

/// A list of the strings, each of which is followed by `string_end`.
pub noinline fn texts(m: *Machine, bytes: []const u8) *Object {
    const list = sequences.new(m, .list);
    var start: usize = 0;
    for (bytes, 0..) |byte, end| {
        if (byte != string_end) continue;
        // A step over one character must take a bounded time.
        if (utf8.validSize(bytes[start..end]) != end - start) _ = m.fail(.malformed);
        sequences.append(m, list, strings.literal(m, bytes[start..end]).value());
        start = end + 1;
    }
    if (start != bytes.len) _ = m.fail(.malformed);
    return list;
}

/// A character's value in a table.
pub noinline fn lookUp(m: *Machine, table: u32, point: u32) u32 {
    if (m.program.runs.len == 0) unpack(m);
    const key = table << 21 | point;
    var rest = m.program.runs;
    if (rest.len == 0) return 0;
    while (rest.len > 1) {
        const half = rest.len / 2;
        rest = if (rest[half].start <= key) rest[half..] else rest[0..half];
    }
    return rest[0].value;
}

fn unpack(m: *Machine) void {
    var reader: Reader = .{ .bytes = m.program.unicode };
    const runs = m.array(Program.Run, 1 + reader.left() / 2) orelse return;
    var count: usize = 0;
    var start: u32 = 0;
    while (m.ok()) {
        runs[count] = .{ .start = start, .value = reader.varint(m) };
        count += 1;
        if (reader.left() == 0) break;
        start +%= reader.varint(m);
    }
    m.program.runs = runs[0..count];
}
