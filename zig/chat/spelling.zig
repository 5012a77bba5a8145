//! Strings that are written out byte by byte: Python's `repr`, JSON, HTML escapes, case changes and stepped slices.
//!
//! Each is written twice, first only to measure it, so no memory is wasted. What stands for a character has that
//! character's mark; quotes, brackets and padding are the template's.

const utf8 = @import("../base/utf8.zig");
const Machine = @import("Machine.zig");
const Table = @import("Program.zig").Table;
const loading = @import("loading.zig");
const printing = @import("printing.zig");
const sink = @import("sink.zig");
const strings = @import("strings.zig");
const values = @import("value.zig");
const words = @import("words.zig");
const Job = sink.Job;
const Object = values.Object;
const Value = values.Value;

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
        const entity = if (job.kind == .html) sink.indexIn("&<>'\"", point) else null;
        if (entity) |index| {
            sink.put(m, words.at("&amp; &lt; &gt; &#39; &#34;", index), mark);
        } else if (job.kind != .case) {
            sink.putChar(m, point, mark);
        } else if (point == 'Σ' and job.table == Table.lower) {
            const is_final = isCasedBeside(m, text, at, -1) and !isCasedBeside(m, text, at, 1);
            sink.putChar(m, if (is_final) 'ς' else 'σ', mark);
        } else {
            const distance = loading.lookUp(m, job.table, point);
            sink.putChar(m, point +% (distance >> 1 ^ 0 -% (distance & 1)), mark);
            for (1..3) |place| {
                const further = loading.lookUp(m, job.table + @as(u32, @intCast(place)), point);
                if (further != 0) sink.putChar(m, further, mark);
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
        const class = loading.lookUp(m, Table.casing, utf8.char(text.bytes(), at).point);
        if (class != ignored) return class == cased;
    }
    return false;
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
