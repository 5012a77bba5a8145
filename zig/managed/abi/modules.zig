//! In WASM modules only
//!
//! An instance has one tokenizer and one worker, and frees neither.

const features = @import("../../features.zig");
const Shared = @import("../Shared.zig");
const Worker = @import("../Worker.zig");
const failures = @import("../failures.zig");
const records = @import("../records.zig");

pub const is_wasm_only = true;
pub const needs = .{ .worker_open = null };

var shared: Shared = .{ .blocks = .{ .source = .{} } };

/// Opens a .tok that lies in memory from dottok_managed_allocate, or returns NULL. A `cache_size` of 0 is the default.
/// An add-on module, which has only chat's calls or the constraints', takes no file: it imports `dottok.forward`.
pub fn worker_open(file: ?[*]const u8, size: usize, cache_size: usize, @"error": *records.Failure) callconv(.c) ?*Worker {
    const code = if (features.is_add_on or (features.has_objects and file == null)) 0 else shared.open(file.?[0..size], cache_size, false);
    if (code == 0) if (Worker.create(&shared)) |worker| return worker;
    failures.explainOpening(@"error", if (code == 0) failures.out_of_memory else code);
    return null;
}
