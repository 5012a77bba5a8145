//! Strings that are written out byte by byte: Python's `repr`, JSON, HTML escapes, case changes and stepped slices.
//!
//! Each is written twice, first only to measure it, so no memory is wasted. What stands for a character has that
//! character's mark; quotes, brackets and padding are the template's.

const utf8 = @import("../base/utf8.zig");
const Machine = @import("Machine.zig");
const Table = @import("Program.zig").Table;
const printing = @import("printing.zig");
const strings = @import("strings.zig");
const values = @import("value.zig");
const words = @import("words.zig");
const Mark = values.Mark;
const Object = values.Object;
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

pub noinline fn build(m: *Machine, job: *const Job, value: Value) *Object {
    m.sink = .{ .bytes = null, .size = 0, .capacity = m.memory_limit / 2 };
    write(m, job, value);
    const size = m.sink.size;
    const bytes = strings.buffer(m, size) orelse return &m.empty;
    m.sink = .{ .bytes = bytes, .size = 0, .capacity = size };
    write(m, job, value);
    const text = m.new(.string, .mixed, size, @intFromPtr(bytes), @intFromPtr(bytes + size));
    text.safe = job.kind == .html or ((job.kind == .case or job.kind == .pick) and value.ref().safe);
    return text;
}

fn write(m: *Machine, job: *const Job, value: Value) void {
    if (job.kind == .repr or job.kind == .json) return printing.putValue(m, job, value, 0);
    const text = strings.flat(m, value);
    var at = job.start;
    var count: usize = 0;
    while (at < text.len and m.ok() and (job.kind != .pick or count < job.count)) : (count += 1) {
        const point = utf8.char(text.bytes(), at).point;
        const mark = text.markAt(at);
        const entity = if (job.kind == .html) indexIn("&<>'\"", point) else null;
        if (entity) |index| {
            put(m, words.at("&amp; &lt; &gt; &#39; &#34;", index), mark);
        } else if (job.kind != .case) {
            putChar(m, point, mark);
        } else if (point == 'Σ' and job.table == Table.lower) {
            putChar(m, if (isCasedBeside(m, text, at, -1) and !isCasedBeside(m, text, at, 1)) 'ς' else 'σ', mark);
        } else {
            const distance = m.program.lookUp(m, job.table, point);
            putChar(m, point +% (distance >> 1 ^ 0 -% (distance & 1)), mark);
            for (1..3) |place| {
                const further = m.program.lookUp(m, job.table + @as(u32, @intCast(place)), point);
                if (further != 0) putChar(m, further, mark);
            }
        }
        at = strings.advance(m, text, at, if (job.kind == .pick) job.step else 1);
    }
}

/// Whether the nearest character on one side that case doesn't ignore is a cased one. It decides on a final sigma.
fn isCasedBeside(m: *Machine, text: *const Object, start: usize, direction: isize) bool {
    const cased = 1;
    const ignored = 2;
    var at = start;
    while (m.spend(4)) {
        const next = strings.advance(m, text, at, direction);
        if (next == at or next == text.len) break;
        at = next;
        const class = m.program.lookUp(m, Table.casing, utf8.char(text.bytes(), at).point);
        if (class != ignored) return class == cased;
    }
    return false;
}

pub noinline fn indexIn(list: []const u8, point: u32) ?u8 {
    for (list, 0..) |byte, index| if (byte == point) return @intCast(index);
    return null;
}

pub noinline fn put(m: *Machine, bytes: []const u8, mark: Mark) void {
    const sink = &m.sink;
    if (bytes.len > sink.capacity - sink.size) _ = m.fail(.limit_memory);
    if (!m.spend(bytes.len)) return;
    if (sink.bytes) |into| for (bytes, sink.size..) |byte, at| {
        into[at] = byte;
        into[sink.capacity + at] = @backingInt(mark);
    };
    sink.size += bytes.len;
}

pub noinline fn putChar(m: *Machine, point: u32, mark: Mark) void {
    var bytes: [4]u8 = undefined;
    put(m, utf8.encode(point, &bytes), mark);
}

pub noinline fn withSafety(m: *Machine, text: *Object, safe: bool) *Object {
    if (text.safe == safe) return text;
    const changed = m.retag(text, .string);
    changed.safe = safe;
    return changed;
}

/// Python's `str`, but a safe string stays so.
pub noinline fn string(m: *Machine, value: Value) *Object {
    return switch (value.kind()) {
        .string => value.ref(),
        .undefined => &m.empty,
        else => build(m, &.{ .kind = .repr }, value),
    };
}

/// Python's `str`.
pub inline fn plain(m: *Machine, value: Value) *Object {
    return withSafety(m, string(m, value), false);
}

pub noinline fn escape(m: *Machine, value: Value) *Object {
    const text = string(m, value);
    return if (text.safe) text else build(m, &.{ .kind = .html }, text.value());
}
