//! The families of C functions, in the order of dottok.h. Each file's public declarations are its part of the ABI:
//! docs/extending.md has the rules.

pub const all = .{
    @import("common.zig"),
    @import("opening.zig"),
    @import("encoding.zig"),
    @import("offsets.zig"),
    @import("budgets.zig"),
    @import("inputs.zig"),
    @import("prompts.zig"),
    @import("chat_rendering.zig"),
    @import("chat_encoding.zig"),
    @import("decoding.zig"),
    @import("names.zig"),
};
