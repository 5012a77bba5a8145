//! Sorting, for the filters that sort and for JSON with sorted keys.

const Machine = @import("Machine.zig");
const comparing = @import("comparing.zig");
const sequences = @import("sequences.zig");
const values = @import("value.zig");
const Object = values.Object;

/// A stable merge sort of tuples, by their first items.
pub fn sort(m: *Machine, list: *const Object, descending: bool) *Object {
    const count: usize = list.len;
    var from = sequences.buffer(m, count) orelse return &m.empty;
    var into = sequences.buffer(m, count) orelse return &m.empty;
    for (from, 0..count) |*slot, index| {
        slot.* = list.at(index);
        if (m.expect(slot.*, values.arrays).len == 0) return m.fail(.malformed).ref();
    }
    const ahead: comparing.Order = if (descending) .greater else .less;
    var width: usize = 1;
    while (width < count) : (width *= 2) {
        var left: usize = 0;
        var right: usize = 0;
        var middle: usize = 0;
        var end: usize = 0;
        for (into, 0..count) |*slot, index| {
            if (index == end) {
                left = index;
                middle = @min(count, index + width);
                right = middle;
                end = @min(count, middle + width);
            }
            const takes_right = left == middle or
                (right < end and comparing.order(m, from[right].ref().at(0), from[left].ref().at(0)) == ahead);
            slot.* = from[if (takes_right) right else left];
            if (takes_right) right += 1 else left += 1;
        }
        const merged = into;
        into = from;
        from = merged;
    }
    return m.new(.list, .trusted, count, @intFromPtr(from), 1);
}
