//! Errors
//!
//! Wherever a function takes `error`, that has a meaning only after a failure.

const records = @import("../records.zig");

pub const needs = .{};

/// The statuses that this layer adds. It never gives those of dottok.h that ask for memory.
pub const Status = records.Status;

/// Statuses by what an app can do about them.
pub const Kind = records.Kind;

pub const Error = records.Failure;
