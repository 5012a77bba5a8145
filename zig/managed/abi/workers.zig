//! Workers
//!
//! A worker makes one call at a time, and its replies need no release: they last until it is reset.

const features = @import("../../features.zig");
const Code = @import("../../base/status.zig").Code;
const Encoder = @import("../../tokenizer/Encoder.zig");
const Object = @import("../Object.zig");
const dispatch = @import("../dispatch.zig");
const records = @import("../records.zig");
const system = @import("../system.zig");

pub const needs = .{
    .abi_version = null,
    .managed_allocate = null,
    .managed_drop = null,
    .worker_reset = null,
    .worker_allocate = null,
    .worker_call = null,
    .worker_encoder = null,
};

pub const Worker = @import("../Worker.zig");

pub const abi = 3;

/// The DOTTOK_ABI that the library or module was built with. A host refuses any other than its own.
pub fn abi_version() callconv(.c) u32 {
    return abi;
}

/// The system's memory, for hosts that have no other way to it; or NULL. On Linux and Android it comes in whole pages.
pub fn managed_allocate(size: usize) callconv(.c) ?*anyopaque {
    return system.allocate(size);
}

/// Frees an object that a call has made. Any thread may do so, also after its tokenizer is freed. NULL is allowed.
pub fn managed_drop(handle: ?*anyopaque) callconv(.c) void {
    if (features.has_objects) Object.drop(@ptrCast(@alignCast(handle orelse return)));
}

pub fn worker_reset(worker: *Worker) callconv(.c) void {
    worker.reset();
}

/// Memory for a request, aligned to 16 bytes, which lasts until the next reset; or NULL.
pub fn worker_allocate(worker: *Worker, size: usize) callconv(.c) ?*anyopaque {
    return worker.region.take(size, 1);
}

pub fn worker_call(
    worker: *Worker,
    request: *const records.Request,
    reply: *records.Reply,
    @"error": *records.Failure,
) callconv(.c) Code {
    return dispatch.run(worker, request, reply, @"error");
}

/// For the functions of dottok.h, between this worker's calls.
pub fn worker_encoder(worker: *Worker) callconv(.c) ?*Encoder {
    return worker.encoder;
}
