//! Automata over code points. Every jump is relative, so a run of states can be copied to repeat or to combine it.

const std = @import("std");
const utf8 = @import("../base/utf8.zig");
const Workshop = @import("Workshop.zig");
const limits = @import("limits.zig");
const Error = Workshop.Error;

pub const point_max = 0x10FFFF;
pub const no_jump = std.math.minInt(i32);

/// It takes the characters after those of the edge before it, up to `last`. A state's last edge ends at `point_max`.
pub const Edge = struct { last: u32, jump: i32 };

pub const State = struct {
    /// All but `char` take no character: `fork` goes on to the next state and by `jump`, `start` and `end` to the next
    /// only there in the text, and after `found` anything may follow.
    kind: enum(u32) { char, fork, jump, start, end, found },
    accepts: bool = false,
    jump: i32 = 1,
    edges: [*]const Edge = &any_char_again,

    pub noinline fn edgeOf(state: *const State, point: u32) *const Edge {
        var edge = state.edges;
        while (edge[0].last < point) edge += 1;
        return &edge[0];
    }
};

const any_char_again = [_]Edge{.{ .last = point_max, .jump = 0 }};

/// A deterministic automaton: only `char` states, with a jump on every edge. It starts in its first state.
pub const Dfa = []const State;
pub const anything: Dfa = &.{.{ .kind = .char, .accepts = true }};

pub inline fn target(from: usize, jump: i32) u32 {
    return @as(u32, @intCast(from)) +% @as(u32, @bitCast(jump));
}

pub inline fn distance(from: usize, to: usize) i32 {
    return @as(i32, @intCast(to)) - @as(i32, @intCast(from));
}

pub fn matches(dfa: Dfa, text: []const u8) bool {
    var state: u32 = 0;
    var at: usize = 0;
    while (at < text.len) {
        const char = utf8.char(text, at);
        state = target(state, dfa[state].edgeOf(char.point).jump);
        at += char.size;
    }
    return dfa[state].accepts;
}

/// Narrows `dfa` to the texts that `other` accepts, or to those that it does not.
pub fn intersect(shop: *Workshop, dfa: *Dfa, other: Dfa, is_wanted: bool) Error!void {
    if (other.ptr == anything.ptr) {
        if (!is_wanted) dfa.* = &.{.{ .kind = .char }};
        return;
    }
    if (is_wanted and (dfa.ptr == anything.ptr or dfa.ptr == other.ptr)) {
        dfa.* = other;
        return;
    }
    const both = try shop.alloc(State, dfa.len + other.len);
    @memcpy(both[0..dfa.len], dfa.*);
    for (both[dfa.len..], other) |*copy, state| {
        copy.* = state;
        copy.accepts = state.accepts == is_wanted;
    }
    return determinize(shop, both, @intCast(dfa.len), dfa);
}

/// A set of `char` states.
const Subset = struct { members: []const u32, hash: u32, next_in_bucket: u32 };

const Builder = struct {
    shop: *Workshop,
    source: []const State,
    /// How many of a set's states must accept.
    needed: u32,
    /// For each state, before and after the end of the text: the last `round` that reached it.
    stamps: []u32,
    round: u32 = 0,
    /// The states still to reach, each doubled, plus 1 after the end of the text.
    stack: [*]u32,
    height: usize = 0,
    /// Room for the set that is being made.
    members: [*]u32,
    subsets: []Subset = &.{},
    states: []State = &.{},
    /// The number of a subset, plus 1.
    buckets: [512]u32 = @splat(0),
    /// What `close` found.
    found: u32 = 0,

    noinline fn reach(builder: *Builder, state: u32, has_ended: u32) void {
        const entry = state * 2 + has_ended;
        if (builder.stamps[entry] == builder.round + 1) return;
        builder.stamps[entry] = builder.round + 1;
        builder.stack[builder.height] = entry;
        builder.height += 1;
    }

    /// Finds or makes the set of all that the states on the stack lead to without a character.
    fn close(builder: *Builder, is_at_start: bool) Error!void {
        const shop = builder.shop;
        var count: usize = 0;
        var hash: u32 = 0;
        var accepting: u32 = 0;
        var work: usize = 0;
        while (builder.height != 0) : (work += 2) {
            builder.height -= 1;
            const index = builder.stack[builder.height] / 2;
            const has_ended = builder.stack[builder.height] % 2;
            const state = &builder.source[index];
            accepting += @intFromBool(state.accepts);
            switch (state.kind) {
                .char, .found => if (has_ended == 0) {
                    if (state.kind == .found) {
                        builder.height = 0;
                        count = 0;
                        hash = 0;
                    }
                    builder.members[count] = index;
                    count += 1;
                    hash +%= (index + 1) *% (index +% 0x9E3779B1);
                },
                .fork, .jump => {
                    if (state.kind == .fork) builder.reach(index + 1, has_ended);
                    builder.reach(target(index, state.jump), has_ended);
                },
                .start => if (is_at_start) builder.reach(index + 1, has_ended),
                .end => builder.reach(index + 1, 1),
            }
        }
        try shop.spend(work);
        builder.round += 1;
        const accepts = accepting >= builder.needed;
        const bucket = &builder.buckets[hash *% 0x9E3779B1 >> 23];
        var number = bucket.*;
        search: while (number != 0) : (number = builder.subsets[number - 1].next_in_bucket) {
            const known = &builder.subsets[number - 1];
            shop.work += 1;
            if (known.hash != hash or known.members.len != count) continue;
            if (builder.states[number - 1].accepts != accepts) continue;
            for (known.members) |member| {
                if (builder.stamps[member * 2] != builder.round) continue :search;
            }
            builder.found = number - 1;
            return;
        }
        builder.found = @intCast(builder.states.len);
        if (builder.found == limits.states_max) return shop.refuse(.too_large);
        var members = builder.members[0..count];
        try shop.unshare(&members);
        try shop.push(&builder.subsets, .{ .members = members, .hash = hash, .next_in_bucket = bucket.* });
        try shop.push(&builder.states, .{ .kind = .char, .accepts = accepts });
        bucket.* = builder.found + 1;
    }
};

/// The subset construction. With a `second_start`, `source` is two DFAs, and both must accept.
pub fn determinize(shop: *Workshop, source: []const State, second_start: u32, result: *Dfa) Error!void {
    const scratch = try shop.alloc(u32, 5 * source.len);
    @memset(scratch, 0);
    var builder: Builder = .{
        .shop = shop,
        .source = source,
        .needed = if (second_start == 0) 1 else 2,
        .stamps = scratch,
        .stack = scratch.ptr + 2 * source.len,
        .members = scratch.ptr + 4 * source.len,
    };
    builder.reach(0, 0);
    builder.reach(second_start, 0);
    try builder.close(true);
    var index: usize = 0;
    while (index < builder.states.len) : (index += 1) {
        const members = builder.subsets[index].members;
        var edges: []Edge = &.{};
        var first: u32 = 0;
        while (first <= point_max) {
            var last: u32 = point_max;
            for (members) |member| {
                const edge = source[member].edgeOf(first);
                last = @min(last, edge.last);
                if (edge.jump != no_jump) builder.reach(target(member, edge.jump), 0);
                shop.work += 2 + (@intFromPtr(edge) - @intFromPtr(source[member].edges)) / 16;
            }
            try builder.close(false);
            try addEdge(shop, &edges, last, distance(index, builder.found));
            first = last + 1;
        }
        builder.states[index].edges = edges.ptr;
    }
    result.* = builder.states;
}

pub noinline fn addEdge(shop: *Workshop, edges: *[]Edge, last: u32, jump: i32) Error!void {
    if (edges.len == 0 or edges.*[edges.len - 1].jump != jump) return shop.push(edges, .{ .last = last, .jump = jump });
    edges.*[edges.len - 1].last = last;
}

/// Every state of a DFA can be reached.
pub noinline fn isEmpty(dfa: Dfa) bool {
    for (dfa) |state| if (state.accepts) return false;
    return true;
}
