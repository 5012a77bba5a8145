//! What the vocabulary keeps for each id.

const limits = @import("../base/limits.zig");
const padding = @import("../base/padding.zig");

pub const Entry = extern struct {
    /// The offset of the text, above `flag_bits` flags.
    place: u32 align(2),
    size: u16,

    pub const flag_bits = 5;
    pub const has_text = 1;
    /// A live merge makes it, so a piece that equals it needs no merging.
    pub const merged = 2;
    pub const added = 4;
    pub const control = 8;
    /// It is a single byte, or made from those by merges that all rank before any that uses it.
    pub const orderly = 16;

    /// The offset holds only if it is within the limit on all the texts.
    pub inline fn of(text_offset: u32, size: u32, flags: u32) error{LimitTokenSize}!Entry {
        if (size > limits.token_size_max) return error.LimitTokenSize;
        return .{ .place = text_offset << flag_bits | flags | has_text, .size = @intCast(size) };
    }

    pub inline fn is(entry: Entry, flags: u32) bool {
        return entry.place & flags != 0;
    }

    pub inline fn offset(entry: Entry) usize {
        return entry.place >> flag_bits;
    }

    pub inline fn textIn(entry: Entry, texts: [*]const padding.Byte) padding.Bytes {
        return (texts + entry.offset())[0..entry.size];
    }
};
