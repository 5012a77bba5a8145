//! Hashes of strings.

const features = @import("../features.zig");
const bytes = @import("bytes.zig");
const limits = @import("limits.zig");
const padding = @import("padding.zig");

inline fn mix(state: u64, word: u64) u64 {
    return (state ^ state >> 32 ^ word) *% 0x9E3779B97F4A7C15;
}

/// A hash of the size and of at most 24 bytes of a string, so it takes constant time. Its low bits are poor.
pub inline fn quick(string: padding.Bytes) u64 {
    return @call(if (features.fast) .always_inline else .auto, ofEnds, .{string});
}

fn ofEnds(padded: padding.Bytes) u64 {
    const string = padding.plain(padded);
    const blanks = bytes.blanks(@min(string.len, 16));
    const state = (bytes.load(u64, string.ptr) | bytes.load(u64, blanks)) *% 0x9E3779B97F4A7C15 +%
        (bytes.load(u64, string.ptr + 8) | bytes.load(u64, blanks + 8)) *% 0xD6E8FEB86659FD93;
    return if (string.len > 16) mix(state +% string.len, bytes.load(u64, string.ptr + string.len - 8)) else state;
}

/// `of`, given the `quick` hash.
pub inline fn finish(quick_hash: u64, string: padding.Bytes) u64 {
    var hash = quick_hash;
    var at: usize = 16;
    while (at + 8 < @min(string.len, limits.token_size_max)) : (at += 8) {
        hash = mix(hash, bytes.load(u64, padding.plain(string).ptr + at));
    }
    return hash;
}

pub fn of(string: padding.Bytes) u64 {
    return finish(quick(string), string);
}
