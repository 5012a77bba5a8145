//! What the vocabulary keeps for each id.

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
    /// It is made from single bytes by merges that all rank before any that uses it.
    pub const orderly = 16;

    pub inline fn is(entry: Entry, flags: u32) bool {
        return entry.place & flags != 0;
    }

    pub inline fn offset(entry: Entry) usize {
        return entry.place >> flag_bits;
    }

    /// `orderly`, if it is that or a single byte.
    pub inline fn orderliness(entry: Entry) u32 {
        return (entry.place | @as(u32, @intFromBool(entry.size == 1)) * orderly) & orderly;
    }
};
