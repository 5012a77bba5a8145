//! Iteration. A cursor is a loop's position or a generator.
//!
//! It is as lazy as Python's: a loop's filter sees what earlier rounds did, a generator can be used up, and one that is
//! never read never fails.

const utf8 = @import("../base/utf8.zig");
const Machine = @import("Machine.zig");
const comparing = @import("comparing.zig");
const mappings = @import("mappings.zig");
const sequences = @import("sequences.zig");
const strings = @import("strings.zig");
const values = @import("value.zig");
const Object = values.Object;
const Value = values.Value;

pub const Stream = struct {
    /// All that has come so far, which a loop may look back and ahead in.
    items: *Object,
    /// Where more comes from, or `free`.
    source: Value,
    /// None, or a macro that takes an item and `bound`, and gives the item to use or `missing`.
    step: Value,
    bound: Value,
};

pub noinline fn new(m: *Machine, kind: values.Kind, source: Value, step: Value, bound: Value) Value {
    const is_lazy = kind == .generator or source.kind() == .generator;
    return m.newRecord(kind, Stream{
        .items = if (is_lazy) sequences.new(m, .list) else collect(m, source),
        .source = if (is_lazy) source else .free,
        .step = step,
        .bound = bound,
    });
}

pub inline fn loop(m: *Machine, source: Value) Value {
    return new(m, .loop, source, .none, .none);
}

/// The item at `index`, counted from the cursor's start, or `free`.
pub noinline fn reach(m: *Machine, cursor: *Object, index: usize) Value {
    const stream = cursor.record(Stream);
    while (stream.items.len <= index) {
        if (stream.source == .free or !m.enter()) return .free;
        if (!stream.source.is(values.cursors)) stream.source = loop(m, stream.source);
        var item = next(m, stream.source);
        if (item == .free) stream.source = .free;
        if (item != .free and stream.step != .none) {
            m.push(item);
            m.push(stream.bound);
            m.waiting_count += 1;
            item = m.call(m, stream.step, 2, .none);
            m.waiting_count -= 1;
        }
        if (item != .free and item != .missing) sequences.append(m, stream.items, item);
        m.leave();
    }
    return stream.items.at(index);
}

/// The next item, or `free`.
pub noinline fn next(m: *Machine, value: Value) Value {
    const cursor = m.expect(value, values.cursors);
    if (!m.ok()) return .free;
    const item = reach(m, cursor, cursor.len);
    if (item != .free) cursor.len += 1;
    return item;
}

/// Every item of anything that can be iterated, as one of `values.sequences`.
pub noinline fn collect(m: *Machine, value: Value) *Object {
    if (value.is(values.sequences)) return value.ref();
    const list = sequences.new(m, .list);
    switch (value.kind()) {
        .undefined => {},
        .string => {
            const text = m.retag(strings.flat(m, value), .string);
            var at: usize = 0;
            while (at < text.len and m.ok()) {
                const end = utf8.next(text.bytes(), at);
                sequences.append(m, list, strings.view(m, text, at, end));
                at = end;
            }
        },
        .generator => while (true) {
            const item = next(m, value);
            if (item == .free) break;
            sequences.append(m, list, item);
        },
        .loop => _ = m.decline(value),
        else => _ = m.refuse(value, .list),
    }
    return list;
}

pub const attribute_names = "index0 index first last previtem nextitem length revindex0 revindex depth0 depth";

/// The attribute of Jinja's `loop` that has this index in `attribute_names`.
pub fn attribute(m: *Machine, cursor: *Object, name_index: usize) Value {
    const taken: usize = cursor.len;
    const found: Value = switch (name_index) {
        0, 1 => .count(taken + name_index -% 1),
        2 => .boolean(taken == 1),
        3 => .boolean(reach(m, cursor, taken) == .free),
        4 => if (taken < 2) .free else reach(m, cursor, taken - 2),
        5 => reach(m, cursor, taken),
        6, 7, 8 => count: {
            _ = reach(m, cursor, Value.small_max);
            const length: usize = cursor.record(Stream).items.len;
            break :count .count(if (name_index == 6) length else length + name_index -% 7 -% taken);
        },
        9, 10 => .count(name_index - 9),
        else => .free,
    };
    return if (found == .free) .undefined else found;
}

/// Python's `in`.
pub fn contains(m: *Machine, container: Value, item: Value) bool {
    switch (container.kind()) {
        .string => return strings.has(m, strings.flat(m, container), strings.flat(m, item).bytes()),
        .dict, .keys => mappings.checkKey(m, item),
        .generator => while (true) {
            const found = next(m, container);
            if (found == .free or comparing.equal(m, found, item)) return found != .free;
        },
        else => {},
    }
    const items = collect(m, container);
    for (0..items.len) |index| if (comparing.equal(m, items.at(index), item)) return true;
    return false;
}
