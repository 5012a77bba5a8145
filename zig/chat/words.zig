//! Lists of names as one string with spaces between them, which is far smaller than a table of slices.

pub const absent = ~@as(usize, 0);

pub noinline fn same(first: []const u8, second: []const u8) bool {
    if (first.len != second.len) return false;
    for (first, second) |one, other| if (one != other) return false;
    return true;
}

/// The index of `word`, or `absent`.
pub noinline fn find(list: []const u8, word: []const u8) usize {
    var index: usize = 0;
    var start: usize = 0;
    for (0..list.len + 1) |end| {
        if (end < list.len and list[end] != ' ') continue;
        if (end - start == word.len and same(list[start..end], word)) return index;
        index += 1;
        start = end + 1;
    }
    return absent;
}

pub inline fn has(list: []const u8, word: []const u8) bool {
    return find(list, word) != absent;
}

pub inline fn at(list: []const u8, index: usize) []const u8 {
    return between(list, ' ', index);
}

/// The stretch that follows `index` separators.
pub noinline fn between(list: []const u8, separator: u8, index: usize) []const u8 {
    var start: usize = 0;
    var seen: usize = 0;
    for (list, 0..) |byte, end| {
        if (byte != separator) continue;
        if (seen == index) return list[start..end];
        seen += 1;
        start = end + 1;
    }
    return list[start..];
}
