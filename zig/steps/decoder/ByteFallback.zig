//! Makes one token of the bytes of a run of tokens of the form `<0xHH>`.

const ByteFallback = @This();
const status = @import("../../base/status.zig");
const Arguments = @import("../Arguments.zig");

pub const feature = .byte_fallback;
pub const lists = .{.decoder};

/// Whether only the invalid bytes of a run become U+FFFD, and not all of them.
per_invalid_byte: bool,

pub fn load(step: *ByteFallback, arguments: *Arguments) status.Error!void {
    step.per_invalid_byte = try arguments.take(bool);
}
