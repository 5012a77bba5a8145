//! How far a splitting step has come in a text.

const Cursor = @This();
const Matcher = @import("../../tables/Matcher.zig");

/// Where the next piece starts. The step is done when this is the end of the text.
at: usize = 0,
matches: Matcher.Cursor = null,
after_match: bool = false,
