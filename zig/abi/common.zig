//! For every call

const statuses = @import("../base/status.zig");

pub const needs = .{ .strerror = null };

/// Flags; 0 gives the defaults. With one of the [transcode] flags, which the calls that take a text and flags accept,
/// units are little-endian and need no alignment. Sizes and text_ends are still in bytes, but offsets and lengths count
/// the text's own units, unless a DOTTOK_UNIT flag says otherwise. The text is turned into UTF-8 in scratch.
pub const Flags = @import("../base/options.zig").Options;

pub const none = 0xFFFFFFFF;

/// One line that names the cause and the cure. The string is static.
pub fn strerror(status: statuses.Code) callconv(.c) [*:0]const u8 {
    return statuses.message(status);
}
