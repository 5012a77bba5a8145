//! The root of the native library and of the WASM modules.

const builtin = @import("builtin");
const features = @import("features.zig");
const runtime = @import("base/runtime.zig");
const exports = @import("abi/exports.zig");

pub const panic = @import("std").debug.no_panic;

comptime {
    if (!features.is_add_on) for (@import("abi/families.zig").all) |family| exports.exportFamily(family);
    for (@import("managed/abi/families.zig").all) |family| exports.exportFamily(family);
    if (builtin.output_mode == .Lib and builtin.link_mode == .dynamic and builtin.cpu.arch.isAARCH64()) {
        @export(&runtime.memcpy, .{ .name = "memcpy", .visibility = .hidden });
    }
}
