//! What every part of compiling uses: memory that lasts as long as the matcher, the allowance of work, and the record of
//! a refusal.

const Workshop = @This();
const std = @import("std");
const Value = @import("../values/Value.zig");
const Vocabulary = @import("Vocabulary.zig");
const limits = @import("limits.zig");

pub const Error = error{ Refused, OutOfMemory };

pub const Problem = enum(u8) {
    unsupported,
    malformed,
    reference,
    pattern_syntax,
    pattern_feature,
    number,
    too_large,
    too_deep,
    no_instance,
    vocabulary,
    bad_option,
    no_constraint,
    unknown_tool,
    no_syntax,
    prompt,
};

allocator: std.mem.Allocator,
vocabulary: *const Vocabulary,
/// Whether strings are JSON's, in which an escape can stand for any character.
is_quoted: bool = false,
top: usize = 0,
end: usize = 0,
size: usize = 0,
work: usize = 0,
depth: usize = 0,
problem: Problem = .malformed,
/// The value that is being read, which a refusal names.
place: ?*const Value = null,

const alignment = 16;
const block_size_min = 60 << 10;

pub noinline fn refuse(shop: *Workshop, problem: Problem) Error {
    shop.problem = problem;
    return error.Refused;
}

pub noinline fn spend(shop: *Workshop, work: usize) Error!void {
    shop.work +|= work;
    if (shop.work > limits.work_max) return shop.refuse(.too_large);
}

/// Begins a call that may come to call itself. `leave` ends it.
pub noinline fn enter(shop: *Workshop) Error!void {
    shop.depth += 1;
    if (shop.depth > limits.recursion_max) return shop.refuse(.too_deep);
    return shop.spend(16);
}

pub inline fn leave(shop: *Workshop) void {
    shop.depth -= 1;
}

/// Makes room for `size` bytes at `top`. Errors with a payload cost WASM more code, so the caller takes them from there.
noinline fn reserve(shop: *Workshop, size: u64) Error!void {
    shop.top = std.mem.alignForward(usize, shop.top, alignment);
    if (size < shop.end - shop.top) return;
    if (size + shop.size > limits.grammar_size_max) return shop.refuse(.too_large);
    const block_size = std.mem.alignForward(usize, @as(usize, @intCast(size)) + block_size_min + shop.size / 2, alignment);
    shop.top = @intFromPtr(shop.allocator.rawAlloc(block_size, .@"16", 0) orelse return error.OutOfMemory);
    shop.end = shop.top + block_size;
    shop.size += block_size;
}

pub inline fn alloc(shop: *Workshop, comptime T: type, count: usize) Error![]T {
    try shop.reserve(@as(u64, count) * @sizeOf(T));
    defer shop.top += count * @sizeOf(T);
    return @as([*]T, @ptrFromInt(shop.top))[0..count];
}

pub inline fn create(shop: *Workshop, value: anytype) Error!*@TypeOf(value) {
    const place = &(try shop.alloc(@TypeOf(value), 1))[0];
    place.* = value;
    return place;
}

/// A list is a slice with room up to the next power of two. It starts empty, and has one owner that may `push`.
pub inline fn push(shop: *Workshop, list: anytype, item: @TypeOf(list.*[0])) Error!void {
    try shop.extend(@ptrCast(list), @sizeOf(@TypeOf(item)));
    list.*[list.len - 1] = item;
}

/// Gives a list that was shared a copy of its own.
pub inline fn unshare(shop: *Workshop, list: anytype) Error!void {
    return shop.move(@ptrCast(list), @sizeOf(@TypeOf(list.*[0])));
}

/// The list's length counts items, not bytes.
noinline fn extend(shop: *Workshop, list: *[]u8, item_size: usize) Error!void {
    if (list.len & (list.len -% 1) == 0) try shop.move(list, item_size);
    list.len += 1;
}

noinline fn move(shop: *Workshop, list: *[]u8, item_size: usize) Error!void {
    var capacity: usize = 1;
    while (capacity <= list.len) capacity *= 2;
    const room = try shop.alloc(u8, capacity * item_size);
    @memcpy(room.ptr, list.ptr[0 .. list.len * item_size]);
    list.ptr = room.ptr;
}

/// The first character from `first` to `last` that the output can hold, or else more than `last`.
pub noinline fn firstWritable(shop: *const Workshop, first: u32, last: u32) u32 {
    const tries_max = 512;
    const vocabulary = shop.vocabulary;
    var point = first;
    for (0..tries_max) |_| {
        if (point >> 11 == 0xD800 >> 11) point = 0xE000;
        if (point > last or (shop.is_quoted and vocabulary.has_escapes)) return point;
        const needs_escape = shop.is_quoted and (point < ' ' or point == '"' or point == '\\');
        if (!needs_escape and vocabulary.spells(point)) return point;
        point += 1;
    }
    return last + 1;
}
