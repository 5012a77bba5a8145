//! The value tree of docs/c.md: a version byte, then one value, which is a tag and its payload.

pub const version = 1;
pub const depth_max = 200;

pub const Tag = enum(u8) {
    none,
    false,
    true,
    /// an int64_t
    integer,
    /// a double, then its text in Python's spelling, as a string's
    float,
    /// a uint32_t size in bytes, then the text
    string,
    /// a string that may spell control tokens
    trusted,
    /// a uint32_t count, then the items
    list,
    /// as a list
    tuple,
    /// a uint32_t count of pairs, then each key and its value
    dict,
    /// such as an image: the name of its type, as a string's text
    @"opaque",
    /// an integer beyond 64 bits: the nearest double, then its digits, as a string's text
    huge,
    /// for the managed layer: any value as JSON, in a string's text. The easy way to pass a number
    json,
    _,

    /// The bytes before its text or its items, if it has any. A size or a count is the last four.
    pub inline fn fixedSize(tag: Tag) usize {
        return switch (tag) {
            .none, .false, .true => 0,
            .integer => 8,
            .float, .huge => 12,
            else => 4,
        };
    }

    pub inline fn hasText(tag: Tag) bool {
        return switch (tag) {
            .float, .string, .trusted, .@"opaque", .huge, .json => true,
            else => false,
        };
    }
};
