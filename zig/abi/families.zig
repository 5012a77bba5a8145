//! The families of C functions, in the order of dottok.h. Each file's public declarations are its part of the ABI, from
//! which scripts/generate_abi.py writes the header:
//!
//!   the opening comment            the section's title and introduction
//!   fn count, named in `needs`     dottok_count, in builds with that feature
//!   const Span = extern struct     dottok_span; in JS, SPAN_START_AT and SIZEOF_SPAN
//!   const Side = enum(u32)         DOTTOK_SIDE_LEFT; a `c_prefix` in the enum replaces SIDE_
//!   const encoder_size = 1638400   DOTTOK_ENCODER_SIZE
//!
//! A function only turns pointers into slices and errors into statuses, with the helpers of call.zig, and is called in
//! tests/fuzzing/abi_calls.py. A new status goes last in base/status.zig, and a new flag last in base/options.zig.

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
