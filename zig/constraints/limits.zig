//! The limits that docs/constraints.md states.

/// Steps of compiling, each of a few nanoseconds.
pub const work_max = 60_000_000;
pub const grammar_size_max = 64 << 20;
/// Schemas that apply to one value through each other, and groups within groups of a pattern.
pub const recursion_max = 48;
/// The states of one pattern, before and after they are made deterministic.
pub const states_max = 1 << 16;
/// Arrays and objects within each other, in the output.
pub const nesting_max = 48;
/// How many characters are tried, to find keys that an object does not have yet.
pub const key_search_max = 64;
pub const stop_id_count_max = 1024;
pub const whitespace_default = 40;
pub const whitespace_max = 1024;
/// Readings of the output so far that are followed at once, beyond one for each alternative of the widest value.
pub const readings_max = 8192;
pub const frames_max = 1 << 20;
/// A longer token is never allowed.
pub const token_size_max = 512;
pub const forced_size_max = 256;
