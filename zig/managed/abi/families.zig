//! The parts of dottok_managed.h, in order. They follow the rules of abi/families.zig.

pub const all = .{
    @import("errors.zig"),
    @import("requests.zig"),
    @import("workers.zig"),
    @import("sharing.zig"),
    @import("replies.zig"),
    @import("modules.zig"),
};
