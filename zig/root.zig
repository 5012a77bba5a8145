//! The root of the native library and of the WASM module.

pub const panic = @import("std").debug.no_panic;

comptime {
    @import("abi/exports.zig").exportAll();
}
