//! Which characters a reader sees as one. It has no Unicode data, so it errs towards joining, which only moves a cut.

const utf8 = @import("../base/utf8.zig");

const joiner = 0x200D;

const Run = extern struct { first: u16 align(1), size: u8 };

/// Combining marks. The scripts from Devanagari to Lao are laid out alike, and are looked up as the first.
const marks = [_]Run{
    .{ .first = 0x0300, .size = 0x70 },
    .{ .first = 0x0483, .size = 0x07 }, // Cyrillic.
    .{ .first = 0x0590, .size = 0x40 }, // Hebrew.
    .{ .first = 0x0610, .size = 0x0B }, // Arabic.
    .{ .first = 0x064B, .size = 0x26 },
    .{ .first = 0x06D6, .size = 0x18 },
    .{ .first = 0x0730, .size = 0x1B }, // Syriac.
    .{ .first = 0x07A6, .size = 0x0B }, // Thaana.
    .{ .first = 0x08CA, .size = 0x3B }, // More Arabic, and the first of Devanagari.
    .{ .first = 0x0931, .size = 0x4F },
    .{ .first = 0x0F71, .size = 0x56 }, // Tibetan.
    .{ .first = 0x102B, .size = 0x73 }, // Burmese.
    .{ .first = 0x17B4, .size = 0x2A }, // Khmer.
    .{ .first = 0x1AB0, .size = 0x50 }, // The two further blocks of diacritics.
    .{ .first = 0x1DC0, .size = 0x40 },
    .{ .first = 0x200C, .size = 0xF4 }, // From the joiners to the marks for symbols, as in a keycap.
    .{ .first = 0x3099, .size = 0x02 }, // Kana.
    .{ .first = 0xFE00, .size = 0x30 }, // With the variation selectors.
};

inline fn extends(point: u32) bool {
    const folded = if (point -% 0x0900 < 0x600) 0x0900 + point % 0x80 else point;
    for (&marks) |run| if (folded -% run.first < run.size) return true;
    // Skin tones, and the tags of a region's flag.
    return point -% 0x1F3FB < 5 or point >= 0xE0000;
}

inline fn isFlagLetter(point: u32) bool {
    return point -% 0x1F1E6 < 26;
}

/// The last place up to `limit` that parts no cluster and ends in no CR. It is 0 if the text starts with one that long.
pub fn last(text: []const u8, limit: usize) usize {
    var place = limit;
    var at = limit;
    var point = utf8.char(text, at).point;
    var odd_bytes: usize = 0;
    while (at > 0) {
        // Past a whole flag, what precedes the run no longer matters.
        const is_at_cut = at == place - odd_bytes;
        at = utf8.previous(text, at);
        const before = utf8.char(text, at).point;
        if (isFlagLetter(point) and isFlagLetter(before)) {
            // Letters pair up from the start of their run, and take 4 bytes each.
            odd_bytes ^= 4;
        } else if (is_at_cut and (extends(point) or before == joiner or before == '\r')) {
            place, odd_bytes = .{ at, 0 };
        } else break;
        point = before;
    }
    return place - odd_bytes;
}
