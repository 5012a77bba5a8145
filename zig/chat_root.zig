//! The root of the WASM module that has the chat engine alone, for hosts that load it only when it is needed.

pub const panic = @import("std").debug.no_panic;

comptime {
    @import("abi/exports.zig").exportFamily(@import("abi/chat_rendering.zig"));
}
