//! Runs a regex that the converter compiled. docs/format.md has the meaning of the tables.

const Automaton = @This();
const Work = @import("../base/Work.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const utf8 = @import("../base/utf8.zig");
const Range = @import("../base/Text.zig").Range;
const CharTable = @import("CharTable.zig");
const must = status.must;

const dead = 0;
const text_edge = 0;
const look_ahead_max = 16;

classes: CharTable,
starts: []const u32,
transitions: []const u32,

pub fn validate(automaton: *const Automaton) status.Error!void {
    const class_count = automaton.starts.len / 2;
    try must(automaton.starts.len % 2 == 0 and automaton.classes.value_max < class_count);
    const state_count = automaton.transitions.len / class_count;
    if (automaton.transitions.len > limits.transition_count_max or state_count > 0x10000) return error.LimitSteps;
    try must(state_count * class_count == automaton.transitions.len);
    for (automaton.starts) |state| try must(state < state_count);
    for (automaton.transitions, 0..) |entry, index| {
        try must(entry & 0xFFFF < state_count and (entry == dead or index >= class_count));
    }
}

/// The leftmost match that starts at `from` or later.
pub fn search(automaton: *const Automaton, work: *Work, text: []const u8, from: usize) error{LimitWork}!?Range {
    const class_count = automaton.starts.len / 2;
    const table = automaton.transitions;
    const before = if (from == 0) text_edge else automaton.classes.lookUp(text, utf8.previous(text, from)).value;
    var first_state = automaton.starts[class_count + before];
    // An earlier attempt that failed, followed up to `start`. An attempt that joins its path fails too, which keeps
    // patterns such as `\S+@\S+` linear.
    var failed_state: u32 = dead;
    var start = from;
    while (true) {
        var state = first_state;
        var shadow = failed_state;
        var at = start;
        var accept_at: usize = 0;
        var accept: u32 = 0;
        while (state != shadow) {
            const char = automaton.read(text, at);
            const entry = table[state * class_count + char.value];
            if (entry > 0xFFFF) {
                accept = entry >> 16;
                accept_at = at;
            }
            state = entry & 0xFFFF;
            if (state == dead or char.size == 0) break;
            shadow = table[shadow * class_count + char.value] & 0xFFFF;
            at += char.size;
        }
        try work.fuel.spend(at - start);
        if (accept != 0) {
            return .{ .start = @intCast(start), .end = @intCast(matchEnd(text, start, accept_at, accept)) };
        }
        const char = automaton.read(text, start);
        if (char.size == 0) return null;
        failed_state = table[first_state * class_count + char.value] & 0xFFFF;
        first_state = automaton.starts[char.value];
        start += char.size;
    }
}

/// Small codes count characters back from the one being read, and the others forward from the start.
fn matchEnd(text: []const u8, start: usize, read_at: usize, accept: u32) usize {
    var end = if (accept <= look_ahead_max) read_at else start;
    var left = (accept - 1) -% if (accept <= look_ahead_max) 0 else @as(u32, look_ahead_max);
    if (accept <= look_ahead_max) {
        while (left > 0 and end > start) : (left -= 1) end = utf8.previous(text, end);
    } else {
        while (left > 0 and end < read_at) : (left -= 1) end = utf8.next(text[0..read_at], end);
    }
    return @max(end, start);
}

inline fn read(automaton: *const Automaton, text: []const u8, at: usize) CharTable.Classified {
    if (at == text.len) return .{ .value = text_edge, .size = 0 };
    if (text[at] < 0x80) return .{ .value = automaton.classes.values[text[at]], .size = 1 };
    return automaton.classes.lookUp(text, at);
}
