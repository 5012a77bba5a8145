//! The message of a failure: one line that says what went wrong, and where in the request.

const raw = @import("../base/bytes.zig");
const utf8 = @import("../base/utf8.zig");
const Machine = @import("Machine.zig");
const values = @import("value.zig");
const Value = values.Value;

const detail_size_max = 2048;
const key_size_max = 64;
const depth_max = 24;

const Line = struct {
    bytes: [*]u8,
    size: usize = 0,
    /// A program may have put the request inside itself.
    visits_left: usize = 1 << 24,

    /// At most `size_max` bytes of it, with each run of blanks as one space.
    noinline fn add(line: *Line, text: []const u8, size_max: usize) void {
        for (text[0..utf8.validSize(text[0..@min(text.len, size_max)])]) |byte| {
            if (byte <= ' ' and (line.size == 0 or line.bytes[line.size - 1] == ' ')) continue;
            line.bytes[line.size] = @max(byte, ' ');
            line.size += 1;
        }
    }

    noinline fn addOwn(line: *Line, text: []const u8) void {
        line.add(text, detail_size_max);
    }

    noinline fn addStep(line: *Line, key: Value) void {
        if (key.isSmall()) {
            line.addOwn(if (key.integer() < 0) "[-" else "[");
            var buffer: [raw.digit_count_max]u8 = undefined;
            line.addOwn(raw.digitsOf(@as(usize, @intCast(@abs(key.integer()))), &buffer));
            line.addOwn("]");
        } else if (key.kind() == .string and key.ref().mark != .rope) {
            if (line.bytes[line.size - 1] != ' ') line.addOwn(".");
            line.add(key.ref().bytes(), key_size_max);
        }
    }

    /// Adds the steps from `from` to `target`, if there are any.
    fn addPath(line: *Line, from: Value, target: Value, depth: usize) bool {
        if (from == target) return true;
        if (depth == depth_max or !from.is(values.arrays | values.kinds(&.{.dict}))) return false;
        const start, const container = .{ line.size, from.ref() };
        for (0..container.len) |index| {
            if (line.visits_left == 0) break;
            line.visits_left -= 1;
            line.addStep(if (container.kind == .dict) container.at(index) else .count(index));
            if (line.addPath(container.inner(index), target, depth + 1)) return true;
            line.size = start;
        }
        return false;
    }

    /// Constants are not told apart by where they lie, so they have no place.
    noinline fn addPlace(line: *Line, m: *Machine, preposition: []const u8, place: Machine.Place) bool {
        const start = line.size;
        line.addOwn(preposition);
        if (place.within == Value.of(m.variables) or (place.within.isObject() and line.addPath(m.request, place.within, 0))) {
            line.addStep(place.key);
            return true;
        }
        line.size = start;
        return false;
    }
};

/// It is written over the stack.
pub fn message(m: *Machine) []const u8 {
    var line: Line = .{ .bytes = @ptrCast(m.stack()) };
    for (m.problem.message()) |*symbol| switch (symbol.*) {
        '~' => line.addOwn("the chat template "),
        '%' => line.addOwn(m.detail),
        '$' => line.addOwn(Machine.kindName(m.wanted)),
        '@' => _ = line.addPlace(m, " at ", m.culprit) or line.addPlace(m, " near ", m.last_read),
        else => line.addOwn(symbol[0..1]),
    };
    return line.bytes[0..line.size];
}
