//! State behind a handle. It owns all its memory and nothing of its tokenizer's, so dropping it needs no destructor,
//! and is safe at any time: a collector decides when. It may point into that tokenizer, so nothing else is safe once that is freed.

const Object = @This();
const std = @import("std");
const Lender = @import("../base/Lender.zig");
const Blocks = @import("Blocks.zig");
const system = @import("system.zig");

blocks: Blocks align(system.alignment),
/// The tokenizer that it is for, and the type of its state. They are only compared.
owner: usize,
kind: u32,
is_in_use: bool = false,

pub inline fn kindOf(comptime State: type) u32 {
    return comptime std.hash.Fnv1a_32.hash(@typeName(State));
}

/// Its state follows it, undefined.
pub fn create(source: Blocks.Source, owner: usize, kind: u32, state_size: usize) ?*Object {
    var blocks: Blocks = .{ .source = source };
    const object: *Object = @ptrCast((blocks.add(@sizeOf(Object) + state_size) orelse return null).bytes());
    object.* = .{ .blocks = blocks, .owner = owner, .kind = kind };
    return object;
}

pub inline fn state(object: *Object, comptime State: type) *State {
    return @ptrCast(@as([*]Object, @ptrCast(object)) + 1);
}

/// The object whose state this is.
pub inline fn of(its_state: *const anyopaque) *Object {
    return @ptrFromInt(@intFromPtr(its_state) - @sizeOf(Object));
}

/// Whether no other thread is using it.
pub inline fn enter(object: *Object) bool {
    return !@atomicRmw(bool, &object.is_in_use, .Xchg, true, .acquire);
}

pub inline fn leave(object: *Object) void {
    if (!system.is_wasm) @atomicStore(bool, &object.is_in_use, false, .release);
}

pub inline fn drop(object: *Object) void {
    object.blocks.discardAll();
}

/// Memory that lasts as long as the object, unless it is freed. Each piece is asked of the system, so take few.
pub inline fn alloc(object: *Object, comptime T: type, count: usize) error{OutOfMemory}![]T {
    const block = object.blocks.add(count *| @sizeOf(T)) orelse return error.OutOfMemory;
    return @as([*]T, @ptrCast(block.bytes()))[0..count];
}

/// The same memory, for code that doesn't know of objects.
pub fn lenderOf(its_state: *anyopaque) Lender {
    return .{ .owner = its_state, .exchange = exchange };
}

fn exchange(its_state: *anyopaque, old: ?*const anyopaque, word_count: usize) ?[*]u32 {
    const object = of(its_state);
    if (old) |start| {
        object.blocks.unlink(.of(start));
        Blocks.discard(object.blocks.source, .of(start));
    }
    return if (word_count == 0) null else (object.alloc(u32, word_count) catch return null).ptr;
}
