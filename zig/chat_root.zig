//! The root of the chat engine alone: a WASM module of its own, and on native an object that is compiled for size.

pub const panic = @import("std").debug.no_panic;

comptime {
    @import("abi/exports.zig").exportFamily(@import("abi/chat_rendering.zig"));
}
