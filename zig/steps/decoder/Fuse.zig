//! Joins all tokens into one text of valid UTF-8.

pub const lists = .{.decoder};
