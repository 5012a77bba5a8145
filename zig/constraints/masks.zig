//! Makes the mask of a state, by walking the tries of tokens beside the machine.

const std = @import("std");
const Frames = @import("Frames.zig");
const Machine = @import("Machine.zig");
const Vocabulary = @import("Vocabulary.zig");
const blocks = @import("blocks.zig");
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

/// The last mask, and the last few that took long.
pub const Cache = struct {
    const slot_count = 8;
    const costly_visits = 3000;

    states: [slot_count]Id = @splat(dead),
    words: ?[*]u32 = null,
    next_slot: usize = 0,

    pub fn forget(cache: *Cache) void {
        cache.states = @splat(dead);
    }

    /// The tokens that are text.
    pub fn of(cache: *Cache, machine: *Machine, exact_state: Id) error{OutOfMemory}![*]u32 {
        const stride = machine.shop.vocabulary.lengths.len / 32 + 1;
        if (cache.words == null) cache.words = try blocks.take(machine.shop.allocator, slot_count * stride);
        const state = strings.withSameMask(machine, exact_state);
        for (cache.states, 0..) |known, slot| if (known == state and state != dead) return cache.words.? + slot * stride;
        const mask = cache.words.? + cache.next_slot * stride;
        cache.states[cache.next_slot] = state;
        machine.visits = 0;
        write(machine, state, mask);
        if (machine.visits > costly_visits) cache.next_slot = (cache.next_slot + 1) % slot_count;
        return mask;
    }
};

/// `mask` has a word to spare.
fn write(machine: *Machine, state: Id, mask: [*]u32) void {
    const vocabulary = machine.shop.vocabulary;
    const words = mask[0 .. vocabulary.lengths.len / 32];
    var length: u32 = 0;
    const others = withoutFreeStrings(machine, state, &length);
    if (length >= vocabulary.longest_plain) {
        @memcpy(words, vocabulary.plain_mask);
    } else {
        if (length == 0) @memset(words, 0) else vocabulary.writePlain(mask, @intCast(length));
        if (others != dead) walk(machine, mask, Vocabulary.plain_root, others);
    }
    walk(machine, mask, Vocabulary.odd_root, state);
    for (vocabulary.twins) |pair| if (has(mask, pair[1])) set(mask, pair[0]);
}

/// The readings whose plain tokens must be tried. The others allow those up to `length`.
fn withoutFreeStrings(machine: *Machine, state: Id, length: *u32) Id {
    var others = dead;
    var rest = state;
    var has_any = false;
    while (rest != dead) {
        const frame = machine.frameOf(rest);
        const is_last = frame.kind != .either;
        const reading = if (is_last) rest else frame.then;
        rest = if (is_last) dead else frame.link;
        var kept = dead;
        if (machine.frameOf(reading).kind == .either) {
            kept = withoutFreeStrings(machine, reading, length);
        } else if (strings.plainLength(machine, reading)) |own| {
            length.* = @max(length.*, own);
        } else kept = reading;
        has_any |= kept != reading;
        others = machine.either(others, kept);
    }
    return if (has_any) others else state;
}

noinline fn walk(machine: *Machine, mask: [*]u32, parent: u32, state: Id) void {
    const nodes = machine.shop.vocabulary.nodes;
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

/// Whether a state allows the rest of some token below a node.
pub fn leadsToToken(machine: *Machine, parent: u32, state: Id) bool {
    const vocabulary = machine.shop.vocabulary;
    const nodes = vocabulary.nodes;
    for (nodes[parent].head.first_child..nodes[parent + 1].head.first_child) |index| {
        const next = machine.after(state, nodes[index].head.byte);
        if (next != dead and (nodes[index].id != vocabulary.spareId() or leadsToToken(machine, @intCast(index), next))) return true;
    }
    return false;
}

/// Makes the logits of the ids that are not in the mask minus infinity.
pub fn apply(mask: []const u32, logits: []f32) void {
    const Four = @Vector(4, f32);
    const banned = -std.math.inf(f32);
    var id: usize = 0;
    for (mask[0..@min(mask.len, logits.len / 32)]) |word| {
        if (word != ~@as(u32, 0)) for (0..8) |part| {
            const bits: @Vector(4, u32) = @splat(word >> @intCast(4 * part));
            const four: *align(4) Four = @ptrCast(&logits[id + 4 * part]);
            four.* = @select(f32, bits & @Vector(4, u32){ 1, 2, 4, 8 } == @as(@Vector(4, u32), @splat(0)), @as(Four, @splat(banned)), four.*);
        };
        id += 32;
    }
    for (logits[id..], id..) |*logit, last| if (last / 32 >= mask.len or !has(mask.ptr, @intCast(last))) {
        logit.* = banned;
    };
}
