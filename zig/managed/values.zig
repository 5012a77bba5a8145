//! A request's structured value, as a tree with no JSON in it and all its texts in UTF-8.

const features = @import("../features.zig");
const raw = @import("../base/bytes.zig");
const transcoding = @import("../base/transcoding.zig");
const core = @import("../abi/call.zig");
const Json = @import("../values/Json.zig");
const Value = @import("../values/Value.zig");
const Writer = @import("../values/Writer.zig");
const tree = @import("../values/tree.zig");
const Call = @import("Call.zig");
const failures = @import("failures.zig");

const bad_tree = "the value is not a whole tree: see docs/c.md";
const too_deep = "the values are nested over # levels deep: flatten them";
const excerpt_size = 40;

/// As nodes, which last as long as the reply.
pub fn read(call: *Call) Call.Error!*const Value {
    return nodesOf(call, try bytes(call));
}

/// Their texts stay in `given`.
pub fn nodesOf(call: *Call, given: []const u8) Call.Error!*const Value {
    return nodesIn(call, call, given);
}

/// For nodes that outlive the call. `memory` is as `Value.read` takes it.
pub inline fn nodesIn(call: *Call, memory: anytype, given: []const u8) Call.Error!*const Value {
    if (features.is_masks_only) return Value.read(memory, given) catch error.OutOfMemory;
    return Value.read(memory, given) catch |err| switch (err) {
        error.OutOfMemory => error.OutOfMemory,
        else => call.refuse(if (features.is_add_on or err == error.TooDeep) too_deep else bad_tree, tree.depth_max, 0),
    };
}

/// Only the JSON in it has been validated.
pub fn bytes(call: *Call) Call.Error![]const u8 {
    const request = &call.request;
    const given = core.slice(u8, @ptrCast(request.value), request.value_size);
    if (features.is_masks_only) return given;
    const has_tree = features.is_add_on or request.value != null;
    const text = if (has_tree) "" else core.slice(u8, @ptrCast(request.text), request.text_size << @intFromBool(call.isUtf16()));
    var writer: Writer = .{ .memory = &.{} };
    // A tree with nothing to change is used in place.
    if (has_tree and !call.isUtf16() and nextText(given, 1, false) == given.len) return given;
    // A second round has just the room that the first has counted.
    writer.size = 2 * (given.len + text.len) + 256;
    while (!writer.fits()) {
        writer = .{ .memory = try call.alloc(u8, writer.size) };
        if (has_tree) {
            try rewrite(call, &writer, given);
        } else {
            writer.byte(tree.version);
            try writeJson(call, &writer, try utf8Of(call, text));
        }
    }
    return writer.memory[0..writer.size];
}

/// Where the next JSON leaf starts, or with `any` the next text that a host wrote. At a fault, it is the tree's end: its
/// reader will refuse it.
fn nextText(given: []const u8, from: usize, any: bool) usize {
    var at = from;
    while (at < given.len) {
        const tag: tree.Tag = @fromBackingInt(given[at]);
        var end = at + 1 + tag.fixedSize();
        if (end > given.len) break;
        if (tag.hasText()) {
            end +|= raw.load(u32, given.ptr + end - 4);
            if (end <= given.len and (any or tag == .json)) return at;
        }
        at = end;
    }
    return given.len;
}

fn rewrite(call: *Call, writer: *Writer, given: []const u8) Call.Error!void {
    var copied: usize = 0;
    while (true) {
        const at = nextText(given, @max(copied, 1), call.isUtf16());
        writer.bytes(given[copied..at]);
        if (at == given.len) return;
        const tag: tree.Tag = @fromBackingInt(given[at]);
        const start = at + 1 + tag.fixedSize();
        copied = start + raw.load(u32, given.ptr + start - 4);
        const place = call.worker.region.mark();
        defer call.worker.region.rewind(&place);
        const text = try utf8Of(call, given[start..copied]);
        if (!call.isUtf16() or tag == .json) {
            try writeJson(call, writer, text);
        } else {
            writer.bytes(given[at .. start - 4]);
            writer.set(writer.reserve(), text.len);
            writer.bytes(text);
        }
    }
}

inline fn utf8Of(call: *Call, text: []const u8) Call.Error![]const u8 {
    if (!call.isUtf16()) return text;
    const room = try call.alloc(u8, text.len / 2 *| 3 +| transcoding.overwrite_size);
    return room[0..transcoding.intoRoom(room.ptr, text[0 .. text.len & ~@as(usize, 1)], .utf16)];
}

fn writeJson(call: *Call, writer: *Writer, text: []const u8) Call.Error!void {
    var json: Json = .{ .text = text, .writer = writer, .keys = try call.alloc(Json.Key, Json.keyCount(text)) };
    @memset(json.keys, .{ .start = 0, .object = 0 });
    json.read() catch |err| {
        if (err == error.TooDeep) return call.refuse(too_deep, tree.depth_max, 0);
        const message = if (err == error.BadJson) "the JSON is not valid at byte #: " else "the JSON repeats a key at byte #: ";
        const failed = call.refuse(message, json.at, 0);
        failures.appendLine(call.failure, text[json.at..@min(text.len, json.at + excerpt_size)]);
        return failed;
    };
}
