//! Finds the places where the file lets a text be cut (docs/format.md, "Boundaries").
//!
//! Before any boundary, the ids are those of the whole text. At a restart, the ids after it also depend on nothing
//! before it but one character, its context: they are those of the text from that character on, less its own.

const utf8 = @import("../base/utf8.zig");
const Tokenizer = @import("../tokenizer/Tokenizer.zig");

pub const Kind = enum { any, restart };

/// The last one after `from` and not after `until`, or else `from`. The text need not be valid.
pub fn last(tokenizer: *const Tokenizer, kind: Kind, text: []const u8, from: usize, until: usize) usize {
    const classes = tokenizer.boundaries orelse return from;
    const bits = if (kind == .restart) tokenizer.restart_bits else 0xFF;
    var follower: u32 = 0;
    var end = @min(until + 1, text.len);
    while (end > from and bits != 0) {
        const start = utf8.previous(text, end);
        const class = classes.lookUp(text, start).value;
        if (class & follower >> 8 & bits != 0) return end;
        follower = class;
        end = start;
    }
    return from;
}
