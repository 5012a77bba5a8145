//! For every call

const statuses = @import("../base/status.zig");

pub const needs = .{ .strerror = null };

/// Flags; 0 gives the defaults.
pub const Flags = @import("../base/options.zig").Options;

pub const none = 0xFFFFFFFF;

/// One line that names the cause and the cure. The string is static.
pub fn strerror(status: statuses.Code) callconv(.c) [*:0]const u8 {
    return statuses.message(status);
}
