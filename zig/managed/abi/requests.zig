//! Requests and replies
//!
//! A call takes texts, ids, words or a value, and gives data, a count and words. The words that it takes may be cut
//! short: the rest are 0. A structured value goes in as a tree or as JSON, and comes out as JSON.

const records = @import("../records.zig");

pub const needs = .{};

pub const Call = @import("../table.zig").Name;

/// What a value of a tree is: see docs/c.md. Its payload follows, little-endian and with no padding.
pub const Tag = @import("../../values/tree.zig").Tag;

/// The first byte of a tree.
pub const tree_version = @import("../../values/tree.zig").version;

/// How deep its values may nest.
pub const tree_depth_max = @import("../../values/tree.zig").depth_max;

/// The matrices of DOTTOK_CALL_MODEL_INPUTS.
pub const Matrix = @import("../calls/inputs.zig").Matrix;

/// A host that must convert its texts may pass those of a budget as excerpts, if any is longer than this. It marks the
/// end of each text that it has cut with DOTTOK_GOES_ON, and starts with a `reach` of 0. While the status is
/// DOTTOK_NEED_MORE_TEXT, it comes again with the error's `detail` as its `reach`: that many units of each text, from
/// the end if it is negative.
pub const excerpt_length_min = @import("../texts.zig").excerpt_length_min;

/// Zero it, then set what the call takes. With DOTTOK_TEXT_UTF16 among the flags of a native library's call, the texts
/// in both directions are uint16_t, and their sizes and all offsets count those; a lone surrogate is read as U+FFFD. The
/// texts inside a value are then UTF-16 too, but their sizes are bytes. Otherwise all is UTF-8.
pub const Request = records.Request;

/// It points into the tokenizer's memory, until it is released.
pub const Reply = records.Reply;
