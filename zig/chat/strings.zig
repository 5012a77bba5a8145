//! Strings, which behave as Python's and carry a mark on each byte.
//!
//! Joining two makes a rope, and a part of one is a view, so an ordinary template copies a message's text only once:
//! into the prompt.

const utf8 = @import("../base/utf8.zig");
const Machine = @import("Machine.zig");
const sequences = @import("sequences.zig");
const values = @import("value.zig");
const Mark = values.Mark;
const Object = values.Object;
const Value = values.Value;

pub const absent = ~@as(usize, 0);

pub noinline fn literal(m: *Machine, bytes: []const u8) *Object {
    return m.new(.string, .trusted, bytes.len, @intFromPtr(bytes.ptr), 0);
}

/// The result may be one of the two.
pub noinline fn concatenate(m: *Machine, left: *Object, right: *Object) *Object {
    if (left.len == 0) return right;
    if (right.len == 0) return left;
    const size = @as(usize, left.len) + right.len;
    if (size > m.memory_limit / 2) return m.fail(.limit_memory).ref();
    return m.new(.string, .rope, size, @intFromPtr(left), @intFromPtr(right));
}

/// Room for `capacity` bytes, then for their marks, and then a mark that is not free.
pub noinline fn buffer(m: *Machine, capacity: usize) ?[*]u8 {
    const bytes = m.allocate(capacity + 1, 2) orelse return null;
    bytes[2 * capacity] = @backingInt(Mark.mixed);
    return bytes;
}

/// The string with its bytes in one place. A rope is changed into that.
pub noinline fn flat(m: *Machine, value: Value) *Object {
    const text = m.expect(value, values.kinds(&.{.string}));
    if (text.mark != .rope) return text;
    var head = text;
    while (head.mark == .rope and m.spend(1)) head = head.left();
    if (!m.ok()) return &m.empty;

    // A string that grows a little between readings gets room to grow in, so that it isn't copied each time.
    var free_end: usize = head.len;
    if (head.mark == .mixed) {
        while (free_end < text.len and head.marks()[free_end] == .free) free_end += 1;
    }
    var bytes: [*]u8 = @ptrFromInt(head.data);
    var marks: [*]Mark = undefined;
    if (head.mark == .mixed and free_end == text.len) {
        marks = head.marks();
    } else {
        const capacity = @as(usize, text.len) + if (head.mark == .mixed and head.len > text.len / 2) head.len else 0;
        bytes = buffer(m, capacity) orelse return &m.empty;
        marks = @ptrCast(bytes + capacity);
        @memset(marks[text.len..capacity], .free);
    }
    copy(m, text, bytes, marks);
    if (!m.ok()) return &m.empty;
    text.mark = .mixed;
    text.data = @intFromPtr(bytes);
    text.extra = @intFromPtr(marks);
    return text;
}

/// It recurses only into the shorter side, so at most 30 deep.
fn copy(m: *Machine, whole: *const Object, bytes: [*]u8, marks: [*]Mark) void {
    var text = whole;
    var at: usize = 0;
    while (text.mark == .rope) {
        if (!m.spend(1)) return;
        const left_size = text.left().len;
        if (left_size < text.right().len) {
            copy(m, text.left(), bytes + at, marks + at);
            at += left_size;
            text = text.right();
        } else {
            copy(m, text.right(), bytes + at + left_size, marks + at + left_size);
            text = text.left();
        }
    }
    if (text.data == @intFromPtr(bytes + at) or !m.spendOnBytes(text.len)) return;
    @memcpy(bytes + at, text.bytes());
    const place = marks[at..][0..text.len];
    if (text.mark == .mixed) @memcpy(place, text.marks()) else @memset(place, text.mark);
}

/// The bytes from `start` to `end` of a flat string.
pub noinline fn view(m: *Machine, text: *const Object, start: usize, end: usize) Value {
    const part = m.new(.string, text.mark, end - start, text.data + start, text.extra +% start);
    part.safe = text.safe;
    return part.value();
}

pub noinline fn charCount(m: *Machine, text: *const Object) usize {
    if (text.len == 0 or !m.spendOnBytes(text.len)) return 0;
    var count: usize = 1;
    for (text.bytes()[1..]) |byte| count += @intFromBool(!utf8.continues(byte));
    return count;
}

/// The offset that lies `count` characters after `start`, or before it. It stops at either end.
pub noinline fn advance(m: *Machine, text: *const Object, start: usize, count: isize) usize {
    var at = start;
    if (!m.spend(@min(@abs(count), text.len) / 2)) return at;
    for (0..@abs(count)) |_| {
        if (at == if (count < 0) 0 else text.len) break;
        at = if (count < 0) utf8.previous(text.bytes(), at) else utf8.next(text.bytes(), at);
    }
    return at;
}

pub noinline fn standsAt(m: *Machine, text: *const Object, at: usize, part: []const u8) bool {
    if (at > text.len or part.len > text.len - at) return false;
    var size: usize = 0;
    while (size < part.len and text.bytes()[at + size] == part[size]) size += 1;
    return m.spendOnBytes(size) and size == part.len;
}

/// The first offset from `start` on at which `part` stands, or `absent`.
pub noinline fn find(m: *Machine, text: *const Object, start: usize, part: []const u8) usize {
    if (part.len == 0) return start;
    if (!m.ok()) return absent;
    var at = start;
    while (at < text.len) : (at += 1) {
        if (text.bytes()[at] == part[0] and (standsAt(m, text, at, part) or !m.ok())) break;
    }
    return if (m.spendOnBytes(at - start) and at < text.len) at else absent;
}

pub inline fn has(m: *Machine, text: *const Object, part: []const u8) bool {
    return find(m, text, 0, part) != absent;
}

fn isLineBreak(point: u32) bool {
    return point -% '\n' < 4 or point -% 0x1C < 3 or point == 0x85 or point -% 0x2028 < 2;
}

fn isSpace(point: u32) bool {
    return isLineBreak(point) or point == '\t' or point -% 0x1F < 2 or point == 0xA0 or point == 0x1680 or
        point -% 0x2000 < 11 or point == 0x202F or point == 0x205F or point == 0x3000;
}

/// Whether the character at `at` is one of `chars`. None stands for whitespace, and true for line breaks.
noinline fn isAmong(m: *Machine, text: *const Object, at: usize, chars: Value) bool {
    if (!m.spend(1)) return false;
    const char = utf8.char(text.bytes(), at);
    if (chars == .none) return isSpace(char.point);
    if (chars == .true) return isLineBreak(char.point);
    return has(m, flat(m, chars), text.bytes()[at..][0..char.size]);
}

/// The first offset from `start` on where being one of `chars` is not as `wanted`.
noinline fn skip(m: *Machine, text: *const Object, start: usize, chars: Value, wanted: bool) usize {
    var at = start;
    while (at < text.len and isAmong(m, text, at, chars) == wanted) at = utf8.next(text.bytes(), at);
    return at;
}

pub const Sides = packed struct(u2) { start: bool, end: bool };
pub const both_sides: Sides = .{ .start = true, .end = true };

pub noinline fn strip(m: *Machine, value: Value, chars: Value, sides: Sides) Value {
    const text = flat(m, value);
    if (chars != .none) _ = flat(m, chars);
    const start = if (sides.start) skip(m, text, 0, chars, true) else 0;
    var end: usize = text.len;
    while (sides.end and end > start) {
        const last = utf8.previous(text.bytes(), end);
        if (last < start or !isAmong(m, text, last, chars)) break;
        end = last;
    }
    return view(m, text, start, end);
}

/// Python's `split`, with at most `count` cuts unless that is negative.
pub fn split(m: *Machine, value: Value, separator: Value, count: isize) Value {
    const text = flat(m, value);
    const list = sequences.new(m, .list);
    const part = if (separator == .none) "" else flat(m, separator).bytes();
    if (separator != .none and part.len == 0) return m.failNaming(.bad_value, "separator: it is empty");
    var start: usize = 0;
    while (m.ok()) {
        if (separator == .none) {
            start = skip(m, text, start, .none, true);
            if (start == text.len) break;
        }
        const end = if (list.len == count)
            absent
        else if (separator == .none) skip(m, text, start, .none, false) else find(m, text, start, part);
        sequences.append(m, list, view(m, text, start, @min(end, text.len)));
        if (end == absent) break;
        start = end + part.len;
    }
    return list.value();
}

pub fn splitLines(m: *Machine, value: Value, keeps_ends: bool) Value {
    const text = flat(m, value);
    const list = sequences.new(m, .list);
    var start: usize = 0;
    while (start < text.len and m.ok()) {
        const end = skip(m, text, start, .true, false);
        const next = advance(m, text, end, if (standsAt(m, text, end, "\r\n")) 2 else 1);
        sequences.append(m, list, view(m, text, start, if (keeps_ends) next else end));
        start = next;
    }
    return list.value();
}

/// Python's `startswith` or `endswith`, which take a string or a tuple of them.
pub fn hasAffix(m: *Machine, value: Value, affixes: Value, at_end: bool) bool {
    const text = flat(m, value);
    const is_tuple = affixes.kind() == .tuple;
    for (0..if (is_tuple) affixes.ref().len else 1) |index| {
        const affix = flat(m, if (is_tuple) affixes.ref().at(index) else affixes).bytes();
        if (!m.spend(1)) break;
        if (standsAt(m, text, if (at_end) text.len -% affix.len else 0, affix)) return true;
    }
    return false;
}
