//! Values as Python's `repr` and `json.dumps` print them.

const utf8 = @import("../base/utf8.zig");
const Machine = @import("Machine.zig");
const Table = @import("Program.zig").Table;
const loading = @import("loading.zig");
const sequences = @import("sequences.zig");
const sink = @import("sink.zig");
const sorting = @import("sorting.zig");
const strings = @import("strings.zig");
const values = @import("value.zig");
const words = @import("words.zig");
const Job = sink.Job;
const Mark = values.Mark;
const Object = values.Object;
const Value = values.Value;

const json_keys = values.numbers | values.kinds(&.{.none});
const json_values = json_keys | values.arrays | values.kinds(&.{ .string, .dict });

noinline fn putOwn(m: *Machine, bytes: []const u8) void {
    sink.put(m, bytes, .trusted);
}

pub fn putValue(m: *Machine, job: *const Job, value: Value, level: usize) void {
    const is_json = job.kind == .json;
    if (is_json and !value.is(json_values)) _ = m.refuse(value, .string);
    if (!m.enter()) return;
    defer m.leave();
    switch (value.kind()) {
        .undefined => putOwn(m, Machine.kindName(.undefined)),
        .none, .boolean => {
            const index: usize = if (value == .none) 0 else if (value == .false) 1 else 2;
            putOwn(m, words.at("None False True null false true", index + if (is_json) @as(usize, 3) else 0));
        },
        .integer => {
            if (value.integer() < 0) putOwn(m, "-");
            putDigits(m, @abs(value.integer()), 10, 1, .trusted);
        },
        .float, .huge => putFloat(m, value, is_json),
        .string => putQuoted(m, job, strings.flat(m, value)),
        .list, .tuple, .keys, .values, .items, .dict, .namespace => putContainer(m, job, value.ref(), level),
        .@"opaque" => _ = m.refuse(value, .string),
        else => _ = m.decline(value),
    }
}

/// At least `width` digits.
noinline fn putDigits(m: *Machine, number: u64, base: u8, width: usize, mark: Mark) void {
    if (number >= base or width > 1) putDigits(m, number / base, base, width -| 1, mark);
    sink.put(m, "0123456789abcdef"[@intCast(number % base)..][0..1], mark);
}

fn putFloat(m: *Machine, value: Value, is_json: bool) void {
    const number = value.float();
    const size = @abs(number);
    const is_negative = value.ref().bits() >> 63 != 0;
    if (value.kind() == .float and number - number != 0) {
        if (number < 0) putOwn(m, "-");
        const index = @as(usize, @intFromBool(number == number)) + if (is_json) @as(usize, 2) else 0;
        return putOwn(m, words.at("nan inf NaN Infinity", index));
    }
    if (value.ref().len != 0) return sink.put(m, value.ref().bytes(), .untrusted);

    // A float that the template computed has no text. If a decimal of up to 15 digits gives it, no other does, and that
    // is Python's spelling. The division is exact in its operands, so it rounds as reading the decimal would.
    var scale: i64 = 10;
    for (1..19) |places| {
        const scaled = size * @as(f64, @floatFromInt(scale));
        if (!(scaled < 1e15) or (size < 1e-4 and size != 0)) break; // A NaN fails every comparison.
        const digits: i64 = @intFromFloat(scaled + 0.5);
        if (@as(f64, @floatFromInt(digits)) / @as(f64, @floatFromInt(scale)) == size) {
            if (is_negative) putOwn(m, "-");
            putDigits(m, @as(u64, @intCast(digits)) / @as(u64, @intCast(scale)), 10, 1, .trusted);
            putOwn(m, ".");
            return putDigits(m, @as(u64, @intCast(digits)) % @as(u64, @intCast(scale)), 10, places, .trusted);
        }
        scale *%= 10;
    }
    _ = m.decline(value);
}

fn isPrintable(m: *Machine, point: u32) bool {
    const class = loading.lookUp(m, Table.printing, point);
    // The converter leaves the table out where it expects no container to be printed.
    if (class == 0) _ = m.decline(m.empty.value());
    return class == 1;
}

fn putQuoted(m: *Machine, job: *const Job, text: *const Object) void {
    const is_json = job.kind == .json;
    const avoids_single = is_json or (strings.has(m, text, "'") and !strings.has(m, text, "\""));
    const quote: u8 = if (avoids_single) '"' else '\'';
    if (text.safe and !is_json) putOwn(m, "Markup(");
    sink.putChar(m, quote, .trusted);
    var at: usize = 0;
    while (at < text.len and m.ok()) {
        const char = utf8.char(text.bytes(), at);
        const point = char.point;
        const mark = text.markAt(at);
        const is_unprintable = point < ' ' or (point >= 0x7F and
            if (is_json) job.ascii_only else point == 0x7F or !isPrintable(m, point));
        if (!is_unprintable) {
            if (point == quote or point == '\\') sink.put(m, "\\", mark);
            sink.put(m, text.bytes()[at..][0..char.size], mark);
        } else if (sink.indexIn("\n\r\t\x08\x0c"[0..if (is_json) 5 else 3], point)) |index| {
            sink.put(m, words.at("\\n \\r \\t \\b \\f", index), mark);
        } else if (is_json and point > 0xFFFF) {
            putEscape(m, 0xD7C0 + (point >> 10), 4, mark);
            putEscape(m, 0xDC00 + (point & 0x3FF), 4, mark);
        } else {
            putEscape(m, point, if (point > 0xFFFF) 8 else if (is_json or point > 0xFF) 4 else 2, mark);
        }
        at += char.size;
    }
    sink.putChar(m, quote, .trusted);
    if (text.safe and !is_json) putOwn(m, ")");
}

noinline fn putEscape(m: *Machine, point: u32, width: usize, mark: Mark) void {
    sink.put(m, words.at("\\x \\u \\U", width / 4), mark);
    putDigits(m, point, 16, width, mark);
}

/// One of JSON's options, or `usual` for none.
noinline fn putOption(m: *Machine, option: Value, usual: []const u8) void {
    if (option == .none) return putOwn(m, usual);
    const text = strings.flat(m, option);
    for (0..text.len) |at| sink.put(m, text.bytes()[at..][0..1], text.markAt(at));
}

noinline fn putLineBreak(m: *Machine, job: *const Job, level: usize) void {
    if (job.indent == .none) return;
    putOwn(m, "\n");
    for (0..level) |_| if (m.spend(1)) putOption(m, job.indent, "");
}

fn putContainer(m: *Machine, job: *const Job, container: *const Object, level: usize) void {
    const is_json = job.kind == .json;
    const kind = container.kind;
    const is_mapping = kind.bit() & values.mappings != 0;
    const is_view = kind.bit() & values.views != 0;
    const is_tuple = kind == .tuple and !is_json;
    const brackets: *const [2]u8 = if (is_mapping) "{}" else if (is_tuple) "()" else "[]";
    const sorted = if (is_mapping and job.sorts_keys) sorting.sort(m, sequences.pairs(m, container), false) else null;
    if (kind == .namespace) putOwn(m, "<Namespace ");
    if (is_view) {
        putOwn(m, Machine.kindName(kind));
        putOwn(m, "(");
    }
    putOwn(m, brackets[0..1]);
    for (0..container.len) |index| {
        if (!m.ok()) return;
        var item = container.at(index);
        const key = if (sorted) |list| list.at(index).ref().at(0) else item;
        if (is_mapping) item = if (sorted) |list| list.at(index).ref().at(1) else container.valueAt(index).*;
        if (index != 0) putOption(m, job.item_separator, if (job.indent == .none) ", " else ",");
        putLineBreak(m, job, level + 1);
        if (is_mapping) {
            const needs_quotes = is_json and key.kind() != .string;
            if (needs_quotes and !key.is(json_keys)) _ = m.refuse(key, .string);
            if (needs_quotes) putOwn(m, "\"");
            putValue(m, job, key, 0);
            if (needs_quotes) putOwn(m, "\"");
            putOption(m, job.key_separator, ": ");
        }
        putValue(m, job, item, level + 1);
    }
    if (container.len != 0) putLineBreak(m, job, level);
    if (is_tuple and container.len == 1) putOwn(m, ",");
    putOwn(m, brackets[1..]);
    if (is_view) putOwn(m, ")");
    if (kind == .namespace) putOwn(m, ">");
}
