//! What every part of compiling uses: memory that lasts as long as the matcher, the allowance of work, and the record of
//! a refusal.

const Workshop = @This();
const Value = @import("../values/Value.zig");
const Lender = @import("../base/Lender.zig");
const limits = @import("limits.zig");

pub const Error = error{Refused};

pub const Problem = enum(u32) {
    out_of_memory,
    too_large,
    too_deep,
    unsupported,
    malformed,
    reference,
    pattern_syntax,
    pattern_feature,
    no_instance,
    vocabulary,
    bad_option,
    no_constraint,
    unknown_tool,
    no_syntax,
    prompt,
};

memory: Lender,
/// The value that is being read, which a refusal names.
place: ?*const Value = null,
/// What was last allocated. Errors with a payload cost WASM more code, so callers take it from here.
fresh: usize = 0,
top: usize = 0,
end: usize = 0,
size: usize = 0,
work: usize = 0,
depth: usize = 0,
problem: Problem = .out_of_memory,

const alignment = 8;
const block_size_min = 60 << 10;

pub noinline fn refuse(shop: *Workshop, problem: Problem) Error {
    shop.problem = problem;
    return error.Refused;
}

pub noinline fn spend(shop: *Workshop, work: usize) Error!void {
    shop.work +|= work;
    if (shop.work > limits.work_max) return shop.refuse(.too_large);
}

/// Begins a call that may come to call itself. If that succeeds, `leave` ends it.
pub noinline fn enter(shop: *Workshop) Error!void {
    shop.depth += 1;
    if (shop.depth > limits.recursion_max) return shop.refuse(.too_deep);
    return shop.spend(16);
}

pub inline fn leave(shop: *Workshop) void {
    shop.depth -= 1;
}

noinline fn reserve(shop: *Workshop, count: usize, item_size: usize) Error!void {
    if (count > limits.grammar_size_max / item_size) return shop.refuse(.too_large);
    const size = (count * item_size + alignment) & ~@as(usize, alignment - 1);
    if (size > shop.end - shop.top) {
        if (size + shop.size > limits.grammar_size_max) return shop.refuse(.too_large);
        const block_size = size + block_size_min + shop.size / 2;
        shop.top = @intFromPtr(shop.memory.take(block_size / 4 + 1) orelse return error.Refused);
        shop.end = shop.top + block_size;
        shop.size += block_size;
    }
    shop.fresh = shop.top;
    shop.top += size;
}

pub inline fn alloc(shop: *Workshop, comptime T: type, count: usize) Error![]T {
    try shop.reserve(count, @sizeOf(T));
    return @as([*]T, @ptrFromInt(shop.fresh))[0..count];
}

/// A copy of what `original` points to.
pub inline fn clone(shop: *Workshop, original: anytype) Error!*@TypeOf(original.*) {
    try shop.copy(@ptrCast(original), @sizeOf(@TypeOf(original.*)));
    return @ptrFromInt(shop.fresh);
}

pub inline fn keep(shop: *Workshop, bytes: []const u8) Error![]const u8 {
    try shop.copy(bytes.ptr, bytes.len);
    return @as([*]const u8, @ptrFromInt(shop.fresh))[0..bytes.len];
}

noinline fn copy(shop: *Workshop, original: [*]const u8, size: usize) Error!void {
    @memcpy(try shop.alloc(u8, size), original);
}

/// A list is a slice with room up to the next power of two. It starts empty, and has one owner that may `push`.
pub inline fn push(shop: *Workshop, list: anytype, item: @TypeOf(list.*[0])) Error!void {
    if (@typeInfo(@TypeOf(item)) == .pointer) return shop.pushAddress(@ptrCast(list), @intFromPtr(item));
    try shop.extend(@ptrCast(list), @sizeOf(@TypeOf(item)));
    @as(*@TypeOf(item), @ptrFromInt(shop.fresh)).* = item;
}

noinline fn pushAddress(shop: *Workshop, list: *[]usize, address: usize) Error!void {
    return shop.push(list, address);
}

/// Gives a list that was shared a copy of its own.
pub inline fn unshare(shop: *Workshop, list: anytype) Error!void {
    return shop.move(@ptrCast(list), @sizeOf(@TypeOf(list.*[0])));
}

/// The list's length counts items, not bytes.
noinline fn extend(shop: *Workshop, list: *[]u8, item_size: usize) Error!void {
    if (list.len & (list.len -% 1) == 0) try shop.move(list, item_size);
    shop.fresh = @intFromPtr(list.ptr) + list.len * item_size;
    list.len += 1;
}

noinline fn move(shop: *Workshop, list: *[]u8, item_size: usize) Error!void {
    var capacity: usize = 1;
    while (capacity <= list.len) capacity *= 2;
    try shop.reserve(capacity, item_size);
    const room: [*]u8 = @ptrFromInt(shop.fresh);
    @memcpy(room, list.ptr[0 .. list.len * item_size]);
    list.ptr = room;
}
