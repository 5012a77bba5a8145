//! Reads JSON into a value tree, as Python's `json.loads` reads it, but that an object's keys must differ.

const Json = @This();
const features = @import("../features.zig");
const raw = @import("../base/bytes.zig");
const utf8 = @import("../base/utf8.zig");
const Decimal = @import("Decimal.zig");
const Writer = @import("Writer.zig");
const tree = @import("tree.zig");

pub const Error = error{ BadJson, RepeatedKey, TooDeep };

/// A key that has been read: where its size lies in the tree, and where its object does. 0 is none.
pub const Key = struct { start: u32, object: u32 };

text: []const u8,
/// After an error: where the fault is.
at: usize = 0,
writer: *Writer,
/// A hash table of `keyCount(text)` zeroed slots.
keys: []Key,
/// Whether it has met NaN, an infinity or half of a surrogate pair, which many readers of JSON refuse.
is_unportable: bool = false,

/// Room for twice as many keys as the text can have.
pub fn keyCount(text: []const u8) usize {
    var count: usize = 1;
    for (text) |char| count += if (char == ':') 2 else 0;
    return count;
}

/// Exactly one value, so that a text can't reach out of its place in a tree.
pub fn read(json: *Json) Error!void {
    json.at = utf8.validSize(json.text);
    if (json.at != json.text.len) return error.BadJson;
    json.at = 0;
    _ = json.skips("\u{FEFF}");
    try json.value(0);
    if (json.at != json.text.len) return error.BadJson;
}

/// 0 at the end, which nothing takes.
noinline fn peek(json: *const Json) u8 {
    return if (json.at < json.text.len) json.text[json.at] else 0;
}

noinline fn skips(json: *Json, expected: []const u8) bool {
    if (!raw.startsWith(json.text[json.at..], expected)) return false;
    json.at += expected.len;
    return true;
}

noinline fn skipsChar(json: *Json, expected: u8) bool {
    if (json.peek() != expected) return false;
    json.at += 1;
    return true;
}

noinline fn skipSpaces(json: *Json) void {
    while (json.skipsChar(' ') or json.skipsChar('\n') or json.skipsChar('\r') or json.skipsChar('\t')) {}
}

fn value(json: *Json, depth: usize) Error!void {
    if (depth > tree.depth_max) return error.TooDeep;
    json.skipSpaces();
    if (json.skips("null")) {
        json.writer.tag(.none);
    } else if (json.skips("false")) {
        json.writer.tag(.false);
    } else if (json.skips("true")) {
        json.writer.tag(.true);
    } else if (json.peek() == '"') {
        try json.string();
    } else if (json.peek() == '[' or json.peek() == '{') {
        try json.items(depth);
    } else {
        try json.number();
    }
    json.skipSpaces();
}

fn items(json: *Json, depth: usize) Error!void {
    const is_object = json.peek() == '{';
    const closer: u8 = if (is_object) '}' else ']';
    json.at += 1;
    json.writer.tag(if (is_object) .dict else .list);
    const start = json.writer.reserve();
    var count: usize = 0;
    json.skipSpaces();
    while (!json.skipsChar(closer)) : (count += 1) {
        if (count != 0 and !json.skipsChar(',')) return error.BadJson;
        if (is_object) try json.key(start);
        try json.value(depth + 1);
    }
    json.writer.set(start, count);
}

fn key(json: *Json, object: usize) Error!void {
    json.skipSpaces();
    const at, const start = .{ json.at, json.writer.size + 1 };
    try json.string();
    json.skipSpaces();
    if (!json.skipsChar(':')) return error.BadJson;
    if (!json.writer.fits()) return;
    // With its size before it, a key starts with no other.
    const sized = json.writer.memory[start..json.writer.size];
    var hash: u32 = @truncate(object);
    for (sized) |byte| hash = (hash ^ byte ^ hash >> 15) *% 0x9E3779B1;
    var slot = hash % json.keys.len;
    while (json.keys[slot].start != 0) : (slot = (slot + 1) % json.keys.len) {
        const other = json.keys[slot];
        if (other.object == object and raw.startsWith(json.writer.memory[other.start..], sized)) {
            json.at = at;
            return error.RepeatedKey;
        }
    }
    json.keys[slot] = .{ .start = @truncate(start), .object = @truncate(object) };
}

noinline fn string(json: *Json) Error!void {
    if (!json.skipsChar('"')) return error.BadJson;
    json.writer.tag(.string);
    const start = json.writer.reserve();
    while (true) {
        const text, const plain = .{ json.text, json.at };
        var end = plain;
        while (end < text.len and text[end] >= ' ' and text[end] != '"' and text[end] != '\\') end += 1;
        json.at = end;
        json.writer.bytes(text[plain..end]);
        if (json.skipsChar('"')) return json.writer.endText(start);
        try json.escape();
    }
}

fn escape(json: *Json) Error!void {
    var point = json.unit();
    if (point == no_unit) {
        if (json.skipsChar('\\')) for ("\"\\/bfnrt", "\"\\/\x08\x0C\n\r\t") |letter, meaning| {
            if (json.skipsChar(letter)) return json.writer.byte(meaning);
        };
        return error.BadJson;
    }
    if (point >> 11 == 0xD800 >> 11) {
        const second_at = json.at;
        const low = json.unit() -% 0xDC00;
        const is_pair = point < 0xDC00 and low < 0x400;
        point = if (is_pair) 0x10000 + ((point & 0x3FF) << 10) + low else 0xFFFD;
        if (!is_pair) json.at, json.is_unportable = .{ second_at, true };
    }
    var buffer: [4]u8 = undefined;
    json.writer.bytes(utf8.encode(point, &buffer));
}

const no_unit = 1 << 16;

/// That of a \uXXXX. Without one, it takes nothing.
noinline fn unit(json: *Json) u32 {
    const rest = json.text[json.at..];
    if (rest.len < 6 or rest[0] != '\\' or rest[1] != 'u') return no_unit;
    var found: u32 = 0;
    for (rest[2..6]) |char| {
        const digit, const letter = .{ char -% '0', (char | 0x20) -% 'a' };
        if (digit > 9 and letter > 5) return no_unit;
        found = 16 * found + if (digit <= 9) digit else letter + 10;
    }
    json.at += 6;
    return found;
}

/// Takes one digit or more, and returns their number, or the greatest if it has over 19.
noinline fn digits(json: *Json) Error!u64 {
    const start = json.at;
    var found: u64 = 0;
    while (json.peek() -% '0' <= 9) : (json.at += 1) {
        found = if (found >= 1e18) ~@as(u64, 0) else 10 * found + (json.peek() - '0');
    }
    return if (json.at == start) error.BadJson else found;
}

/// Also NaN and the infinities, as Python, Java and Dart write them. Never inlined: its frame is too large to recurse.
noinline fn number(json: *Json) Error!void {
    const infinity = 0x7FF << 52;
    if (json.skips("NaN")) return json.real(.float, false, infinity | 1 << 51, "nan");
    const is_negative = json.skipsChar('-');
    if (json.skips("Infinity")) return json.real(.float, is_negative, infinity, "inf");
    const start = json.at;
    const whole = if (json.skipsChar('0')) 0 else try json.digits();
    const whole_end = json.at;
    if (json.skipsChar('.')) _ = try json.digits();
    const written = json.text[start..json.at];
    var exponent: i32 = 0;
    if (json.skipsChar('e') or json.skipsChar('E')) {
        const sign: i32 = if (!json.skipsChar('+') and json.skipsChar('-')) -1 else 1;
        exponent = sign * @as(i32, @intCast(@min(try json.digits(), (1 << 30) - 1000)));
    }
    if (json.at == whole_end and whole -| @intFromBool(is_negative) < 1 << 63) {
        json.writer.tag(.integer);
        return json.writer.long(if (is_negative) 0 -% whole else whole);
    }
    if (features.is_add_on) {
        var double: Double = undefined;
        const size = read_double(written.ptr, json.at - start, &double);
        const is_whole = json.at == whole_end;
        return json.real(if (is_whole) .huge else .float, is_negative, double.bits, if (is_whole) written else double.text[0..size]);
    }
    var decimal: Decimal = undefined;
    decimal.read(written, exponent);
    const bits = decimal.toBits();
    if (json.at == whole_end) return json.real(.huge, is_negative, bits, written);
    if (bits == infinity) return json.real(.float, is_negative, bits, "inf");
    var buffer: [Decimal.spelling_size_max]u8 = undefined;
    decimal.setShortest(bits);
    json.real(.float, is_negative, bits, decimal.spell(&buffer));
}

const Double = extern struct { bits: u64, text: [Decimal.spelling_size_max]u8 };

/// An add-on module borrows JS's exact conversions, as `Decimal` would be a twentieth of it. It gives the size of the text,
/// which is in Python's spelling.
extern "dottok" fn read_double(text: [*]const u8, size: usize, double: *Double) usize;

noinline fn real(json: *Json, tag: tree.Tag, is_negative: bool, bits: u64, text: []const u8) void {
    if (bits >> 52 == 0x7FF) json.is_unportable = true;
    json.writer.tag(tag);
    json.writer.long(@as(u64, @intFromBool(is_negative)) << 63 | bits);
    const start = json.writer.reserve();
    if (is_negative) json.writer.byte('-');
    json.writer.bytes(text);
    json.writer.endText(start);
}
