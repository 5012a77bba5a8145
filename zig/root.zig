//! The root of the native library and of the WASM module.

const builtin = @import("builtin");
const exports = @import("abi/exports.zig");

pub const panic = @import("std").debug.no_panic;

comptime {
    for (@import("abi/families.zig").all) |family| exports.exportFamily(family);
    if (builtin.os.tag == .ios and builtin.link_mode == .dynamic) {
        @export(&bzero, .{ .name = "bzero", .visibility = .hidden });
    }
}

/// The compiler calls this on iOS, where no system library is linked. Volatile keeps it from calling itself.
fn bzero(memory: [*]volatile u8, size: usize) callconv(.c) void {
    for (memory[0..size]) |*byte| byte.* = 0;
}
