//! Makes the mask of a state, by walking the tries of tokens beside the machine.

const std = @import("std");
const has_vectors = @import("../base/bytes.zig").simd;
const Frames = @import("Frames.zig");
const Machine = @import("Machine.zig");
const Vocabulary = @import("Vocabulary.zig");
const strings = @import("strings.zig");
const Id = Frames.Id;
const dead = Frames.dead;

pub inline fn set(mask: [*]u32, id: u32) void {
    mask[id / 32] |= @as(u32, 1) << @truncate(id);
}

pub inline fn has(mask: [*]const u32, id: u32) bool {
    return mask[id / 32] >> @truncate(id) & 1 != 0;
}

pub inline fn clear(mask: [*]u32, id: u32) void {
    mask[id / 32] &= ~(@as(u32, 1) << @truncate(id));
}

/// The last mask; and of the last few that took long, the plain tokens.
pub const Cache = struct {
    pub const slot_count = 17;
    const costly_visits = 3000;

    states: [slot_count]Id = @splat(dead),
    /// Each slot has a word more than a mask.
    words: [*]u32 = undefined,
    next_slot: usize = 0,

    /// Writes the tokens that are text to `words`.
    pub fn fill(cache: *Cache, machine: *Machine, exact_state: Id) void {
        const state = strings.withSameMask(machine, exact_state);
        if (cache.states[0] == state) return;
        cache.states[0] = state;
        const vocabulary, const mask = .{ machine.vocabulary, cache.words };
        var free: strings.Freedom = .{};
        findFreedom(machine, state, &free);
        const is_whole = free.length >= Vocabulary.plain_length_max;
        // Other readings may allow longer tokens; and in a reply, they may be outside the string.
        const is_alone = machine.frameOf(state).kind == .string;
        var first: u32 = Vocabulary.root.marked;
        free.is_json &= is_alone or machine.reply == null;
        if (is_whole and free.is_json) {
            @memcpy(mask[0..vocabulary.word_count], vocabulary.json_mask);
        } else if (is_whole or (is_alone and free.length != 0)) {
            vocabulary.writePlain(mask, @min(free.length, Vocabulary.plain_length_max), free.is_json);
        } else {
            free.is_json = false;
            cache.walkPlain(machine, state);
        }
        if (free.is_json) first = Vocabulary.root.rest;
        while (first < Vocabulary.root.count) : (first += 1) walk(machine, mask, first, state);
        for (vocabulary.twins) |pair| if (has(mask, pair[1])) set(mask, pair[0]);
    }

    fn walkPlain(cache: *Cache, machine: *Machine, state: Id) void {
        const key = strings.withSamePlainTokens(machine, state);
        const mask = cache.words[0 .. machine.vocabulary.word_count + 1];
        for (1..slot_count) |slot| if (cache.states[slot] == key) return @memcpy(mask, mask.ptr + slot * mask.len);
        @memset(mask, 0);
        machine.visits = 0;
        walk(machine, mask.ptr, Vocabulary.root.plain, state);
        if (machine.visits < costly_visits) return;
        cache.next_slot = cache.next_slot % (slot_count - 1) + 1;
        cache.states[cache.next_slot] = key;
        @memcpy(mask.ptr + cache.next_slot * mask.len, mask);
    }
};

fn findFreedom(machine: *Machine, state: Id, free: *strings.Freedom) void {
    var rest = state;
    while (machine.frameOf(rest).kind == .either) : (rest = machine.frameOf(rest).link) findFreedom(machine, machine.frameOf(rest).then, free);
    strings.addFreedom(machine, rest, free);
}

noinline fn walk(machine: *Machine, mask: [*]u32, parent: u32, state: Id) void {
    const nodes = machine.vocabulary.nodes;
    const first = machine.frames.at(state).first;
    var index: u32 = nodes[parent].head.first_child;
    const end: u32 = nodes[parent + 1].head.first_child;
    machine.visits += end - index;
    while (index < end) : (index += 1) {
        const node = nodes[index];
        const byte: u32 = node.head.byte;
        if (first & Frames.bit(byte) == 0) continue;
        const known = machine.frames.transition(state, byte);
        const next = if (known.key == state << 8 | byte) known.next else machine.learn(state, byte);
        if (next == dead) continue;
        set(mask, node.id);
        if (node.head.first_child != nodes[index + 1].head.first_child) walk(machine, mask, index, next);
    }
}

/// Makes the logits of the ids that are not in the mask minus infinity.
pub fn apply(mask: []const u32, logits: []f32) void {
    const Four = @Vector(4, f32);
    const banned = -std.math.inf(f32);
    var id: usize = 0;
    while (id < logits.len) {
        const word = if (id / 32 < mask.len) mask[id / 32] >> @truncate(id) else 0;
        if (word == ~@as(u32, 0)) {
            id += 32;
        } else if (has_vectors and logits.len - id >= 4) {
            const bits = @as(@Vector(4, u32), @splat(word)) & @Vector(4, u32){ 1, 2, 4, 8 };
            const four: *align(4) Four = @ptrCast(&logits[id]);
            four.* = @select(f32, bits == @as(@Vector(4, u32), @splat(0)), @as(Four, @splat(banned)), four.*);
            id += 4;
        } else {
            if (word & 1 == 0) logits[id] = banned;
            id += 1;
        }
    }
}
