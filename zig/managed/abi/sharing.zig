//! A tokenizer for any number of threads
//!
//! These are in native libraries only. `error` may be NULL.

const Code = @import("../../base/status.zig").Code;
const slice = @import("../../abi/call.zig").slice;
const Pool = @import("../Pool.zig");
const Shared = @import("../Shared.zig");
const Worker = @import("../Worker.zig");
const dispatch = @import("../dispatch.zig");
const failures = @import("../failures.zig");
const records = @import("../records.zig");
const system = @import("../system.zig");

pub const is_native_only = true;
pub const needs = .{
    .managed_open = null,
    .managed_close = null,
    .managed_free = null,
    .managed_deallocate = null,
    .managed_call = null,
    .managed_release = null,
    .managed_take_worker = null,
    .managed_return_worker = null,
};

pub const Managed = Pool;

/// Any thread may call these, at the same time. `allocate` gives memory aligned as malloc's, or NULL.
pub const Allocator = records.Allocator;

pub const cache_size_max = Shared.cache_size_max;

/// Zero it, then set what you need.
pub const Settings = records.Settings;

/// Opens a .tok, or returns NULL. `settings` may be NULL.
pub fn managed_open(
    file: ?*const anyopaque,
    size: usize,
    settings: ?*const Settings,
    @"error": ?*records.Failure,
) callconv(.c) ?*Pool {
    var code: Code = undefined;
    if (Pool.open(slice(u8, @ptrCast(file), size), settings orelse &.{}, &code)) |pool| return pool;
    if (@"error") |failure| failures.explainOpening(failure, code);
    return null;
}

/// Makes later calls fail with DOTTOK_CLOSED, and gives back all but a few hundred bytes as soon as every reply is
/// released. It never waits. It may be called from any thread, and again.
pub fn managed_close(tokenizer: ?*Pool) callconv(.c) void {
    if (tokenizer) |pool| pool.close();
}

/// Closes the tokenizer, and frees the rest once every reply is released. No call may follow. NULL is allowed.
pub fn managed_free(tokenizer: ?*Pool) callconv(.c) void {
    if (tokenizer) |pool| pool.free();
}

/// Gives back what dottok_managed_allocate gave. NULL is allowed.
pub fn managed_deallocate(block: ?*anyopaque, size: usize) callconv(.c) void {
    system.deallocate(@ptrCast(@alignCast(block orelse return)), size);
}

/// Makes one call. On failure the reply is empty. `tokenizer` may be NULL for a call that needs none.
pub fn managed_call(
    tokenizer: ?*Pool,
    request: *const records.Request,
    reply: *records.Reply,
    @"error": ?*records.Failure,
) callconv(.c) Code {
    var unread: records.Failure = undefined;
    const failure = @"error" orelse &unread;
    reply.* = .{};
    const worker = managed_take_worker(tokenizer, failure) orelse return failure.status;
    const code = dispatch.run(worker, request, reply, failure);
    if (code == 0) reply.lease = worker else Pool.giveBack(worker);
    return code;
}

/// Ends a reply, from any thread. After a failed call, or a second time, it does nothing.
pub fn managed_release(reply: *records.Reply) callconv(.c) void {
    const lease = reply.lease;
    reply.* = .{};
    Pool.giveBack(@ptrCast(@alignCast(lease orelse return)));
}

/// A worker to keep, for a host with a pool of its own; or NULL. A NULL `tokenizer` gives one for the calls that need
/// none.
pub fn managed_take_worker(tokenizer: ?*Pool, @"error": ?*records.Failure) callconv(.c) ?*Worker {
    var code: Code = undefined;
    if (tokenizer orelse Pool.open(null, &.{}, &code)) |pool| {
        defer if (tokenizer == null) pool.free();
        if (pool.take(&code)) |worker| return worker;
    }
    if (@"error") |failure| failures.explain(failure, code, 0);
    return null;
}

pub fn managed_return_worker(worker: *Worker) callconv(.c) void {
    Pool.giveBack(worker);
}
