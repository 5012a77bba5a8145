//! The bytes of a reply's tokens, with a mark beside each, and what matches there.
//!
//! A match that looks past what is visible is undecided, so the result doesn't depend on how the tokens arrive.

const Tape = @This();
const raw = @import("../base/bytes.zig");
const utf8 = @import("../base/utf8.zig");
const Value = @import("../values/Value.zig");
const Buffer = @import("Buffer.zig");
const Syntax = @import("Syntax.zig");
const item = Syntax.item;
const schemas = @import("schemas.zig");

/// An ordinary token's bytes have no mark. Any other's first byte says what it is, and the rest are `inside`.
pub const mark = struct {
    pub const inside = 1;
    pub const unlisted = 2;
    pub const first_marker = 3;
    pub const which = 0x3F;
    pub const special = 0x40;
    pub const stop = 0x80;
};

/// What `plain` gives where there is no ordinary byte.
pub const no_byte = 0xF5;

text: Buffer,
marks: Buffer,
/// The end of the whole characters and markers that can't be the start of a stop string.
visible: usize = 0,
ending: enum { open, cut, stopped } = .open,
tools: []const Value = &.{},
stops: []const Value = &.{},
/// The last key, and that of the nested value that holds it.
keys: [2][]const u8 = @splat(""),

/// Of the last match: how far it got, where its edge ends, and what it saw on the way.
reach: usize = 0,
taken: usize = 0,
saw_end: bool = false,
saw_marker: bool = false,

pub fn append(tape: *Tape, token: []const u8, first_mark: u8) void {
    const bytes = if (token.len == 0 and first_mark != 0) " " else token;
    const marks = tape.marks.extend(bytes.len) orelse return;
    for (marks[0..bytes.len], 0..) |*place, index| place.* = if (index == 0) first_mark else @min(first_mark, mark.inside);
    tape.text.add(bytes);
}

/// The character or the marker at `at`, which is on the tape.
pub noinline fn unit(tape: *const Tape, at: usize) []const u8 {
    const rest, const marks = .{ tape.text.bytes[at..], tape.marks.bytes[at..] };
    var size = if (rest[0] < 0x80) 1 else utf8.sequence(rest).size;
    while (size < rest.len and marks[size] == mark.inside) size += 1;
    return rest[0..size];
}

pub fn reveal(tape: *Tape) void {
    while (tape.visible < tape.text.bytes.len) {
        const rest = tape.text.bytes[tape.visible..];
        var waits = rest[0] >= 0x80 and utf8.sequence(rest).state == .cut;
        for (tape.stops) |*stop| {
            const size = raw.commonPrefix(rest, stop.text);
            if (size == stop.text.len) {
                tape.ending = .stopped;
                return;
            }
            waits = waits or size == rest.len;
        }
        if (waits and tape.ending == .open) return;
        tape.visible += tape.unit(tape.visible).len;
    }
}

pub noinline fn markAt(tape: *Tape, at: usize) u8 {
    if (at < tape.visible) return tape.marks.bytes[at];
    tape.saw_end = true;
    return mark.inside;
}

pub noinline fn plain(tape: *Tape, at: usize) u8 {
    return if (tape.markAt(at) == 0) @min(tape.text.bytes[at], no_byte) else no_byte;
}

pub inline fn isUndecided(tape: *const Tape) bool {
    return tape.saw_end and tape.ending == .open;
}

/// Whether `byte` belongs to a run of `class`, which is an item.
pub noinline fn isIn(byte: u8, class: u8) bool {
    const is_line = byte == '\n' or byte == '\r';
    const is_digit = byte -% '0' < 10;
    return switch (class) {
        item.lines => is_line,
        item.spaces => is_line or byte == ' ' or byte == '\t',
        item.number => is_digit,
        else => is_digit or (byte | 0x20) -% 'a' < 26 or byte == '_' or byte -% '-' < 2 or (byte >= 0x80 and byte < no_byte),
    };
}

pub noinline fn matches(tape: *Tape, at: usize, items: []const u8) bool {
    tape.reach = at;
    tape.saw_end = false;
    tape.saw_marker = false;
    var taken: ?usize = null;
    var index: usize = 0;
    while (index < items.len) : (index += 1) {
        const code, const from = .{ items[index], tape.reach };
        switch (code) {
            item.peek => taken = from,
            item.marker => {
                index += 1;
                if (index == items.len or (tape.markAt(from) & mark.which) -% mark.first_marker != items[index]) return false;
                if (from >= tape.visible) return false;
                tape.reach += tape.unit(from).len;
                tape.saw_marker = true;
            },
            item.end => {
                if (tape.markAt(from) < mark.stop and (from < tape.visible or tape.ending != .stopped)) return false;
                // It counts as one byte that is peeked at, so that it beats an empty edge.
                taken = taken orelse from;
                tape.reach += 1;
            },
            item.key, item.outer_key => {
                const key = tape.keys[item.key - code];
                if (!tape.skips(key) or key.len == 0) return false;
            },
            item.tool => for (tape.tools) |*tool| {
                tape.reach = from;
                if (tape.skips(schemas.nameOf(tool)) and !isIn(tape.plain(tape.reach), item.word)) break;
            } else {
                // Past where a character could count as inert.
                tape.reach = from + 2;
                return false;
            },
            item.spaces, item.lines, item.number, item.word => {
                while (tape.reach - from < Syntax.space_size_max and isIn(tape.plain(tape.reach), code)) tape.reach += 1;
                if (tape.reach == from and code < item.lines) return false;
            },
            else => if (tape.plain(from) == code) {
                tape.reach += 1;
            } else if (!isIn(code, item.spaces)) return false,
        }
    }
    tape.taken = @min(taken orelse tape.reach, tape.visible);
    return true;
}

noinline fn skips(tape: *Tape, text: []const u8) bool {
    for (text) |byte| {
        if (tape.plain(tape.reach) != byte) return false;
        tape.reach += 1;
    }
    return true;
}

pub inline fn clear(tape: *Tape) void {
    tape.text.clear();
    tape.marks.clear();
}
