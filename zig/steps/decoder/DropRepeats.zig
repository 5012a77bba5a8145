//! Skips a token whose id equals the one before. Like the others in this folder, it works across tokens, so `Decoding`
//! carries it out.

pub const lists = .{.decoder};
