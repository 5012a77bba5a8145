//! A constraint on a run of tokens, and how far the run has come. It must not move once `init` has run.

const Matcher = @This();
const std = @import("std");
const utf8 = @import("../base/utf8.zig");
const Frames = @import("Frames.zig");
const Machine = @import("Machine.zig");
const Vocabulary = @import("Vocabulary.zig");
const Workshop = @import("Workshop.zig");
const blocks = @import("blocks.zig");
const limits = @import("limits.zig");
const masks = @import("masks.zig");
const names = @import("names.zig");
const Id = Frames.Id;
const dead = Frames.dead;

pub const Error = error{OutOfMemory};
const Step = extern struct { id: u32, state_before: Id };

/// How many frames there may be before the first collection.
const collection_count_min = 12 << 10;

shop: Workshop,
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

pub fn init(matcher: *Matcher, allocator: std.mem.Allocator, vocabulary: *const Vocabulary) void {
    matcher.* = .{
        .shop = .{ .allocator = allocator, .vocabulary = vocabulary },
        .machine = .{ .frames = .{ .allocator = allocator }, .shop = &matcher.shop },
        .stop_ids = vocabulary.stop_ids,
    };
}

pub inline fn state(matcher: *Matcher) *Id {
    return &matcher.roots[1];
}

noinline fn collect(matcher: *Matcher) void {
    const frames = &matcher.machine.frames;
    frames.collect(&matcher.roots);
    matcher.collection_count = @max(collection_count_min, 2 * frames.count);
    matcher.first_known_step = matcher.steps.len;
    matcher.known_masks.forget();
}

/// Ends a use of the machine, whose result counts only if this gives no error.
pub noinline fn check(matcher: *Matcher) Error!void {
    if (!matcher.machine.frames.has_failed) return;
    matcher.collect();
    return error.OutOfMemory;
}

pub noinline fn isComplete(matcher: *Matcher) bool {
    return matcher.machine.after(matcher.state().*, Frames.stop) != dead;
}

pub inline fn isStop(matcher: *const Matcher, id: u32) bool {
    return names.contains(matcher.stop_ids, id);
}

/// The state after a token.
noinline fn after(matcher: *Matcher, id: u32) Id {
    const machine = &matcher.machine;
    var next = matcher.state().*;
    const is_stop = matcher.isStop(id);
    const result = if (is_stop) machine.after(next, Frames.stop) else dead;
    if (names.contains(matcher.markers, id)) return machine.either(result, machine.after(next, Frames.marker +% id));
    if (is_stop or !matcher.shop.vocabulary.isText(id)) return result;
    for (matcher.shop.vocabulary.bytesOf(id)) |byte| next = machine.after(next, byte);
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
        const room: [*]Step = @ptrCast(try blocks.take(matcher.shop.allocator, 2 * capacity));
        @memcpy(room, matcher.steps);
        if (matcher.steps.len != 0) blocks.give(matcher.shop.allocator, @ptrCast(matcher.steps.ptr), 2 * matcher.steps.len);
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

/// The bit of each allowed id. It lasts until the next call.
pub fn mask(matcher: *Matcher) Error![]const u32 {
    if (matcher.machine.frames.count > matcher.collection_count) matcher.collect();
    const vocabulary = matcher.shop.vocabulary;
    const words = try matcher.known_masks.of(&matcher.machine, matcher.state().*);
    for ([_][]align(1) const u32{ matcher.stop_ids, matcher.markers }) |ids| for (ids) |id| if (id < vocabulary.size()) {
        masks.clear(words, id);
        if (matcher.after(id) != dead) masks.set(words, id);
    };
    try matcher.check();
    return words[0..Vocabulary.wordCount(vocabulary.size())];
}

/// The whole characters that must come next, and the state after them.
pub fn forcedText(matcher: *Matcher, room: *[limits.forced_size_max]u8, end: *Id) []const u8 {
    const machine = &matcher.machine;
    var current = matcher.state().*;
    var text: []const u8 = room[0..0];
    for (room, 1..) |*forced, size| {
        var only = dead;
        for (0..Frames.stop + 1) |symbol| {
            const next = machine.after(current, @intCast(symbol));
            if (next == dead) continue;
            if (only != dead or symbol == Frames.stop) return text;
            only, forced.* = .{ next, @intCast(symbol) };
        }
        if (only == dead) break;
        current = only;
        if (utf8.validSize(room[0..size]) == size) text.len, end.* = .{ size, current };
    }
    return text;
}

/// Keeps those of `ids` that spell `text` at their end, or returns false. The first that a longer token could replace is
/// held back, with those after it. `end` is the state after the text.
pub fn keepForced(matcher: *Matcher, ids: *[]const u32, text: []const u8, end: Id) bool {
    const vocabulary = matcher.shop.vocabulary;
    var first = ids.len;
    var at = text.len;
    while (at != 0) {
        if (first == 0 or !vocabulary.isText(ids.*[first - 1])) return false;
        first -= 1;
        const token = vocabulary.bytesOf(ids.*[first]);
        if (token.len > at or !names.same(token, text[at - token.len .. at])) return false;
        at -= token.len;
        for (0..2) |root| {
            const node = vocabulary.descend(@intCast(root), text[at..]);
            if (node != 0 and masks.leadsToToken(&matcher.machine, node, end)) ids.len = first;
        }
        if (matcher.isStop(ids.ptr[first])) ids.len = first;
    }
    ids.* = ids.*[first..];
    return true;
}
