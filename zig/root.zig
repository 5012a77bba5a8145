//! The root of the native library and of the WASM module.

const builtin = @import("builtin");
const runtime = @import("base/runtime.zig");
const exports = @import("abi/exports.zig");

pub const panic = @import("std").debug.no_panic;

comptime {
    for (@import("abi/families.zig").all) |family| exports.exportFamily(family);
    if (builtin.output_mode == .Lib and builtin.link_mode == .dynamic and builtin.cpu.arch.isAARCH64()) {
        @export(&runtime.memcpy, .{ .name = "memcpy", .visibility = .hidden });
    }
    if (builtin.os.tag == .ios and builtin.link_mode == .dynamic) {
        @export(&runtime.bzero, .{ .name = "bzero", .visibility = .hidden });
    }
}
