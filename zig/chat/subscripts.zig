//! `x[key]`, `x.name`, `x[start:stop:step]` and the length, as Jinja's sandbox gives them.

const Machine = @import("Machine.zig");
const comparing = @import("comparing.zig");
const cursors = @import("cursors.zig");
const sequences = @import("sequences.zig");
const spelling = @import("spelling.zig");
const strings = @import("strings.zig");
const values = @import("value.zig");
const words = @import("words.zig");
const Value = values.Value;

// Where there is no item of a name, Jinja gives the attribute. The sandbox hides those that change an object.
const dict_methods = "copy fromkeys get items keys values";
const list_methods = "count index copy";
const string_methods = "capitalize casefold center count encode endswith expandtabs find format format_map index " ++
    "isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper " ++
    "join ljust lower lstrip maketrans partition removeprefix removesuffix replace rfind rindex rjust rpartition " ++
    "rsplit rstrip split splitlines startswith strip swapcase title translate upper zfill";

pub noinline fn length(m: *Machine, value: Value) usize {
    return switch (value.kind()) {
        .undefined => 0,
        .string => strings.charCount(m, strings.flat(m, value)),
        .loop => m.decline(value).ref().len,
        else => m.expect(value, values.sequences).len,
    };
}

pub noinline fn item(m: *Machine, value: Value, key: Value) Value {
    const kind = value.kind();
    if (kind == .undefined) return m.refuse(value, .dict);
    if (kind == .dict or kind == .list) m.last_read = .{ .within = value, .key = key };
    const found = lookUp(m, value, kind, key);
    if (found == .undefined) m.last_missed = .{ .within = value, .key = key };
    return found;
}

inline fn lookUp(m: *Machine, value: Value, kind: values.Kind, key: Value) Value {
    if (kind.bit() & values.mappings != 0) {
        if (comparing.find(m, value.ref(), key)) |found| return found.*;
    }
    if (key.kind() == .string) return attribute(m, value, strings.flat(m, key).bytes());
    if (!key.is(values.integers) or kind.bit() & (values.indexed | values.kinds(&.{.string})) == 0) return .undefined;
    const index = m.expectIndex(key);
    if (kind == .string) {
        // Only as far as the character is read, so the first or last of a long text is quick.
        const text = strings.flat(m, value);
        const near = strings.advance(m, text, if (index < 0) text.len else 0, index + @intFromBool(index < 0));
        const far = strings.advance(m, text, near, if (index < 0) -1 else 1);
        return if (near == far) .undefined else strings.view(m, text, @min(near, far), @max(near, far));
    }
    const count: usize = value.ref().len;
    const place = @as(usize, @bitCast(index)) +% if (index < 0) count else 0;
    return if (place < count) value.ref().at(place) else .undefined;
}

fn attribute(m: *Machine, value: Value, name: []const u8) Value {
    const methods: []const u8 = switch (value.kind()) {
        .loop => return cursors.attribute(m, value.ref(), words.find(cursors.attribute_names, name)),
        .macro => return m.decline(value),
        .dict => dict_methods,
        .list => list_methods,
        .tuple, .range => list_methods[0.."count index".len],
        .string => string_methods,
        else => "",
    };
    if (name.len != 0 and m.spendOnBytes(methods.len) and words.has(methods, name)) return .method;
    return .undefined;
}

/// `bounds` are the start, the stop and the step, each of which may be none.
pub fn slice(m: *Machine, value: Value, bounds: *const [3]Value) Value {
    _ = m.expect(value, values.indexed | values.kinds(&.{.string}));
    const size: isize = @intCast(length(m, value));
    const step = if (bounds[2] == .none) 1 else m.expectIndex(bounds[2]);
    if (step == 0) return m.failNaming(.bad_value, "step of a slice");
    const least: isize = if (step < 0) -1 else 0;
    var ends: [2]isize = undefined;
    for (&ends, bounds[0..2], 0..) |*end, bound, side| {
        const index = if (bound != .none) m.expectIndex(bound) else if ((side == 0) == (step < 0)) size else -size - 1;
        end.* = @max(least, @min(size + least, if (index < 0) index + size else index));
    }
    if (!m.ok()) return m.empty.value();
    const count = sequences.stepCount(ends[0], ends[1], step);
    const first: usize = if (count == 0) 0 else @intCast(ends[0]);
    const whole = value.ref();
    if (whole.kind != .string) {
        const stride = if (count < 2) 1 else whole.extra *% @as(usize, @bitCast(step));
        return m.new(whole.kind, whole.mark, count, whole.place(first), stride).value();
    }
    const start = strings.advance(m, whole, 0, @intCast(first));
    if (step == 1) return strings.view(m, whole, start, strings.advance(m, whole, start, @intCast(count)));
    return spelling.build(m, &.{ .kind = .pick, .start = start, .count = count, .step = step }, value).value();
}
