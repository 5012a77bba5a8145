//! Builds the JSON of one call's arguments, from keys and values or from one literal.

const Arguments = @This();
const raw = @import("../base/bytes.zig");
const Json = @import("../values/Json.zig");
const Value = @import("../values/Value.zig");
const Writer = @import("../values/Writer.zig");
const Buffer = @import("Buffer.zig");
const Literal = @import("Literal.zig");
const Tape = @import("Tape.zig");
const schemas = @import("schemas.zig");

const depth_max = 16;

/// An object or a list whose keys are being read.
const Level = struct { schema: *const Value, key: []const u8 = "", closer: u8 = 0 };

json: Buffer,
/// A value that is read whole before it is typed.
value: Tape,
scratch: Buffer,
list_key: []const u8,
levels: [depth_max]Level = undefined,
depth: usize = 0,
/// Those of the value after the last key.
schema: *const Value = undefined,
types: u8 = 0,

pub fn begin(arguments: *Arguments) void {
    arguments.json.clear();
    arguments.json.sent = 0;
    arguments.depth = 0;
    arguments.schema = schemas.parametersOf(&.{}, "");
    arguments.levels[0] = .{ .schema = arguments.schema };
}

pub fn addKey(arguments: *Arguments, key: []const u8) void {
    const level = &arguments.levels[arguments.depth];
    const is_first = level.closer == 0;
    if (is_first) {
        const is_list = arguments.depth != 0 and raw.equal(key, arguments.list_key) and arguments.types != schemas.object;
        level.closer = if (is_list) ']' else '}';
    }
    arguments.json.addByte(if (is_first) level.closer - 2 else ',');
    level.key = key;
    var outer: schemas.Survey = .{ .root = arguments.levels[0].schema };
    var inner = outer;
    if (level.closer == '}') {
        arguments.json.addString("", key);
        arguments.json.addByte(':');
        outer.key = key;
    }
    outer.visit(level.schema);
    inner.visit(outer.child);
    arguments.schema = outer.child;
    // An item that reads as a number is one: tools often declare lists of strings for want of a better type.
    arguments.types = if (level.closer == ']' and inner.types == schemas.string) 0 else inner.types;
}

pub fn nest(arguments: *Arguments) bool {
    if (arguments.depth + 1 == depth_max) return false;
    arguments.depth += 1;
    arguments.levels[arguments.depth] = .{ .schema = arguments.schema };
    return true;
}

pub fn unnest(arguments: *Arguments) void {
    const closer = arguments.levels[arguments.depth].closer;
    if (closer != 0) arguments.json.addByte(closer);
    arguments.depth -|= 1;
}

/// Writes `value` as a literal if it is one that the schema allows, and otherwise as a string.
pub noinline fn addTyped(arguments: *Arguments) void {
    const json, const text = .{ &arguments.json, arguments.value.text.bytes };
    const start = json.bytes.len;
    const types = if (arguments.types == 0) 0xFF else arguments.types;
    if (text.len == 0 and arguments.list_key.len != 0 and types & schemas.string == 0) {
        if (types & (schemas.list | schemas.object) != 0) return json.add(if (types & schemas.list != 0) "[]" else "{}");
    }
    var literal: Literal = .{ .dialect = .python };
    arguments.value.visible = text.len;
    var at: usize = 0;
    while (at < text.len) {
        if (literal.is_done and text[at] > ' ') break;
        const size = literal.step(&arguments.value, at, arguments.value.unit(at), json);
        if (size == 0) break;
        at += size;
    }
    // Where a string will do, text in parentheses is more likely that than Python's tuple.
    if (at == text.len and !(raw.startsWith(text, "(") and types & schemas.string != 0) and arguments.isValid(start)) {
        if (schemas.typeOfJson(json.bytes[start]) & types > schemas.string) return;
    }
    json.bytes.len = start;
    json.addString("", text);
}

/// Whether they are one object.
pub fn end(arguments: *Arguments) bool {
    const json = &arguments.json;
    if (json.isEmpty()) json.add("{}");
    arguments.unnest();
    if (!arguments.isValid(0)) return false;
    if (json.bytes[0] == '"') {
        // Models also write the object inside a string, as OpenAI's API does. In a tree, 5 bytes precede its text.
        arguments.value.clear();
        arguments.value.append(arguments.scratch.bytes[5..], 0);
        arguments.types = schemas.object;
        json.clear();
        arguments.addTyped();
    }
    return raw.startsWith(json.bytes, "{");
}

/// Whether the JSON from `start` on is one value. If that is a string, its tree is left in `scratch`.
noinline fn isValid(arguments: *Arguments, start: usize) bool {
    const text, const scratch = .{ arguments.json.bytes[start..], &arguments.scratch };
    const keys_size = Json.keyCount(text) * @sizeOf(Json.Key);
    var tree_size = (text.len + 64) & ~@as(usize, 7);
    while (true) {
        scratch.clear();
        const room = scratch.extend(tree_size + keys_size) orelse return false;
        const keys = room[tree_size..][0..keys_size];
        @memset(keys, 0);
        var writer: Writer = .{ .memory = room[0..tree_size] };
        var json: Json = .{ .text = text, .writer = &writer, .keys = @ptrCast(@alignCast(keys)) };
        json.read() catch return false;
        if (writer.fits()) {
            scratch.bytes.len = writer.size;
            return !json.is_unportable;
        }
        tree_size = (writer.size | 7) + 1;
    }
}
