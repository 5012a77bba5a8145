//! A loaded program. Its code is checked as it runs.

const values = @import("value.zig");
const Object = values.Object;

pub const Function = struct { parameter_count: usize, slot_count: usize, code: []const u8 };

/// The Unicode tables that the core itself reads. A case mapping has two more after it, for further characters.
pub const Table = struct {
    pub const printing = 0;
    pub const casing = 1;
    pub const lower = 2;
};

pub const Run = struct { start: u32, value: u32 };

/// The first so many strings name the templates, and the first so many functions are theirs.
template_count: usize,
texts: *Object,
functions: []const Function,
unicode: []const u8,
/// Unpacked at the first look-up. A run starts at its table's number times 2^21, plus a code point.
runs: []const Run,
