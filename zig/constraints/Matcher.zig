//! A constraint on a run of tokens, and how far the run has come. It must not move once `init` has run.

const Matcher = @This();
const utf8 = @import("../base/utf8.zig");
const Frames = @import("Frames.zig");
const Machine = @import("Machine.zig");
const Lender = @import("../base/Lender.zig");
const Vocabulary = @import("Vocabulary.zig");
const limits = @import("limits.zig");
const masks = @import("masks.zig");
const names = @import("names.zig");
const Id = Frames.Id;
const dead = Frames.dead;

pub const Error = error{OutOfMemory};
pub const Step = extern struct { id: u32, state_before: Id };

/// How many frames there may be before the first collection.
const collection_count_min = 12 << 10;

machine: Machine,
/// The state before any token, and the one now.
roots: [2]Id = @splat(dead),
stop_ids: []const u32,
/// The control tokens that the machine may take, as symbols.
markers: []align(1) const u32 = &.{},
steps: []Step = &.{},
step_capacity: usize = 0,
/// The states of the steps before this one have been collected.
first_known_step: usize = 0,
collection_count: u32 = collection_count_min,
known_masks: masks.Cache = .{},

pub fn init(matcher: *Matcher, memory: *const Lender, vocabulary: *const Vocabulary) Error!void {
    matcher.* = .{ .machine = .{ .frames = .{ .memory = undefined }, .vocabulary = undefined }, .stop_ids = undefined };
    matcher.machine.frames.memory, matcher.machine.vocabulary, matcher.stop_ids = .{ memory.*, vocabulary, vocabulary.stop_ids };
    matcher.known_masks.words = memory.take(masks.Cache.slot_count * (vocabulary.word_count + 1)) orelse return error.OutOfMemory;
    if (!matcher.machine.frames.grow()) return error.OutOfMemory;
}

pub inline fn state(matcher: *Matcher) *Id {
    return &matcher.roots[1];
}

noinline fn collect(matcher: *Matcher) void {
    const frames = &matcher.machine.frames;
    frames.collect(&matcher.roots);
    matcher.collection_count = @max(collection_count_min, 2 * frames.count);
    matcher.first_known_step = matcher.steps.len;
    @memset(&matcher.known_masks.states, dead);
}

/// Ends a use of the machine, whose result counts only if this gives no error.
pub noinline fn check(matcher: *Matcher) Error!void {
    if (!matcher.machine.frames.has_failed) return;
    matcher.collect();
    return error.OutOfMemory;
}

pub inline fn isComplete(matcher: *Matcher) bool {
    return matcher.machine.mayStop(matcher.state().*);
}

pub inline fn isStop(matcher: *const Matcher, id: u32) bool {
    return names.contains(matcher.stop_ids, id);
}

pub inline fn isMarker(matcher: *const Matcher, id: u32) bool {
    return names.contains(matcher.markers, id);
}

/// The state after a token.
noinline fn after(matcher: *Matcher, id: u32) Id {
    const machine = &matcher.machine;
    var next = matcher.state().*;
    const is_stop = matcher.isStop(id);
    const result = if (is_stop) machine.after(next, Frames.stop) else dead;
    if (matcher.isMarker(id)) return machine.either(result, machine.after(next, Frames.marker +% id));
    const text = machine.vocabulary.textOf(id);
    if (is_stop or text.len == 0) return result;
    for (text) |byte| next = machine.after(next, byte);
    return next;
}

/// Moves past a token if the mask allows it, which `steps` then shows.
pub noinline fn accept(matcher: *Matcher, id: u32) Error!void {
    const machine = &matcher.machine;
    if (machine.frames.count > matcher.collection_count) matcher.collect();
    var next = matcher.after(id);
    if (next != dead and machine.has_open_keys) {
        machine.keeps_keys = true;
        next = matcher.after(id);
        machine.keeps_keys = false;
    }
    try matcher.check();
    if (next == dead) return;
    if (matcher.steps.len == matcher.step_capacity) {
        const capacity = 2 * matcher.step_capacity + 500;
        const room: [*]Step = @ptrCast(machine.frames.memory.take(2 * capacity) orelse return error.OutOfMemory);
        @memcpy(room, matcher.steps);
        if (matcher.steps.len != 0) machine.frames.memory.give(matcher.steps.ptr);
        matcher.steps.ptr, matcher.step_capacity = .{ room, capacity };
    }
    matcher.steps.len += 1;
    matcher.steps[matcher.steps.len - 1] = .{ .id = id, .state_before = matcher.state().* };
    matcher.state().* = next;
}

/// Keeps the first `count` steps.
pub noinline fn rewind(matcher: *Matcher, count: usize) Error!void {
    const steps = matcher.steps;
    if (count == steps.len) return;
    if (count >= matcher.first_known_step) {
        matcher.state().* = steps[count].state_before;
        matcher.steps.len = count;
        return;
    }
    matcher.state().* = matcher.roots[0];
    matcher.steps.len = 0;
    matcher.first_known_step = 0;
    return matcher.follow(steps[0..count]);
}

/// Takes the steps that another matcher of the same constraint has taken.
pub noinline fn follow(matcher: *Matcher, steps: []const Step) Error!void {
    for (steps) |step| try matcher.accept(step.id);
}

/// The bit of each allowed id, in the vocabulary's `word_count`. It lasts until the next call, and counts after `check`.
pub noinline fn mask(matcher: *Matcher) [*]const u32 {
    if (matcher.machine.frames.count > matcher.collection_count) matcher.collect();
    matcher.known_masks.fill(&matcher.machine, matcher.state().*);
    const words = matcher.known_masks.words;
    matcher.decide(words, matcher.stop_ids);
    matcher.decide(words, matcher.markers);
    return words;
}

noinline fn decide(matcher: *Matcher, words: [*]u32, ids: []align(1) const u32) void {
    for (ids) |id| if (id < matcher.machine.vocabulary.size) {
        masks.clear(words, id);
        if (matcher.after(id) != dead) masks.set(words, id);
    };
}

/// The whole characters that must come next. It sets `goes_on` unless the output can only end after them.
pub fn forcedText(matcher: *Matcher, room: *[limits.forced_size_max]u8, goes_on: *bool) []const u8 {
    const machine = &matcher.machine;
    var current = matcher.state().*;
    var whole_size: usize = 0;
    var char_end: usize = 0;
    for (room, 1..) |*forced, size| {
        var count: u32 = 0;
        for (0..256) |byte| if (machine.after(current, @intCast(byte)) != dead) {
            forced.*, count = .{ @intCast(byte), count + 1 };
        };
        goes_on.* = count != 0;
        // No tokens can be found for the rest of a character.
        if (count != 1 or machine.mayStop(current) or (size == 1 and utf8.continues(forced.*))) break;
        current = machine.after(current, forced.*);
        if (size > char_end) char_end += utf8.announcedSize(forced.*);
        if (size == char_end) whole_size = size;
    }
    return room[0..whole_size];
}

/// Keeps those of `ids` that spell `text` at their end, or returns false. If more may follow, the last is held back, as
/// the model may know a longer token there.
pub fn keepForced(matcher: *Matcher, ids: *[]const u32, text: []const u8, goes_on: bool) bool {
    var first = ids.len;
    var at = text.len;
    while (at != 0) {
        if (first == 0) return false;
        first -= 1;
        const token = matcher.machine.vocabulary.textOf(ids.*[first]);
        if (token.len == 0 or token.len > at or matcher.isStop(ids.*[first])) return false;
        at -= token.len;
        if (!names.same(token, text[at..][0..token.len])) return false;
    }
    ids.* = ids.*[first .. ids.len - @intFromBool(goes_on)];
    return true;
}
