//! Spells a literal of JSON, Python or Gemma as JSON, as it arrives. It leaves the grammar to whoever reads that JSON.

const Literal = @This();
const raw = @import("../base/bytes.zig");
const utf8 = @import("../base/utf8.zig");
const Buffer = @import("Buffer.zig");
const Syntax = @import("Syntax.zig");
const Tape = @import("Tape.zig");

/// Far enough below the limit of a value tree for the message to go into a conversation.
const depth_max = 48;
const word_size_max = 400;
/// `quote` in a string that edges open and close.
pub const edge_quote = 0xFF;

pub const Dialect = enum { json, python, bare };

dialect: Dialect,
quote: u8 = 0,
depth: u8 = 0,
is_done: bool = false,

/// Opens or closes a string.
pub noinline fn toggle(literal: *Literal, quote: u8, out: *Buffer) void {
    out.addByte('"');
    literal.quote ^= quote;
    literal.is_done = literal.quote | literal.depth == 0;
}

/// Reads on from `at`, where `unit` is visible: a character, and perhaps letters. Returns how many bytes it took: none if
/// it must wait, or can't go on.
pub noinline fn step(literal: *Literal, tape: *Tape, at: usize, unit: []const u8, out: *Buffer) usize {
    const byte = tape.plain(at);
    if (literal.quote != 0) {
        if (byte == '\\' and literal.quote != edge_quote) return literal.escape(tape, at, out);
        if (byte != literal.quote) {
            out.addText(unit, .json);
            return unit.len;
        }
        literal.toggle(byte, out);
        return 1;
    }
    switch (byte) {
        '"', '\'' => {
            if (byte != '"' and literal.dialect == .json) return 0;
            literal.toggle(byte, out);
        },
        '{', '[', '(' => {
            if (literal.depth == depth_max or (byte == '(' and literal.dialect != .python)) return 0;
            literal.depth += 1;
            out.addByte(@max(byte, '['));
        },
        '}', ']', ')' => {
            if (literal.depth == 0) return 0;
            literal.depth -= 1;
            literal.is_done = literal.depth == 0;
            out.addByte(@max(byte, ']'));
        },
        ',', ':', ' ', '\n', '\r', '\t' => {
            if (literal.depth != 0) out.addByte(byte) else if (byte > ' ') return 0;
        },
        else => return literal.word(tape, at, out),
    }
    return 1;
}

fn word(literal: *Literal, tape: *Tape, at: usize, out: *Buffer) usize {
    var size: usize = 0;
    // No value's word goes on with a bracket, but a key may: `filter[name]`.
    var has_bracket = false;
    const next = while (size < word_size_max) : (size += 1) {
        const byte = tape.plain(at + size);
        has_bracket = has_bracket or byte == '[';
        const is_odd_key = literal.dialect == .bare and byte != ':' and byte != ',' and (if (has_bracket) byte else byte | 0x20) < '{';
        if (!(Tape.isIn(byte, Syntax.item.word) or byte == '+' or is_odd_key)) break byte;
    } else return 0;
    if (size == 0 or tape.isUndecided()) return 0;
    const text = tape.text.bytes[at..][0..size];
    literal.is_done = literal.depth == 0;
    if (next == ':' and literal.dialect == .bare) {
        out.addString("", text);
    } else if (Tape.isIn(text[@intFromBool(size > 1 and text[0] == '-')], Syntax.item.number)) {
        out.add(text);
    } else {
        if (text[0] < 'a' and literal.dialect == .json) return 0;
        const name = if (raw.equal(text, "None")) "null" else text;
        out.addByte(name[0] | 0x20);
        out.add(name[1..]);
    }
    return size;
}

fn escape(literal: *Literal, tape: *Tape, at: usize, out: *Buffer) usize {
    const letter = tape.plain(at + 1);
    const digit_count: usize = if (letter == 'x') 2 else if (letter == 'U') 8 else 0;
    var point: u32 = if (digit_count == 0) letter else 0;
    for (0..digit_count) |index| {
        const digit = tape.plain(at + 2 + index) | 0x20;
        if (digit -% '0' > 9 and digit -% 'a' > 5) return 0;
        point = point << 4 | (digit & 15) + @as(u32, if (digit > '9') 9 else 0);
    }
    if (tape.isUndecided()) return 0;
    if (literal.dialect != .json and (digit_count != 0 or letter == '\'')) {
        var buffer: [4]u8 = undefined;
        out.addText(utf8.encode(@min(point, 0x10FFFF), &buffer), .json);
        return 2 + digit_count;
    }
    for ("\"\\bfnrtu/") |known| if (letter == known) {
        out.add(&.{ '\\', letter });
        return 2;
    };
    // Python keeps the backslash of an escape that it doesn't know.
    if (literal.dialect == .json) return 0;
    out.add("\\\\");
    return 1;
}
