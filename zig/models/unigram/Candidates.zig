//! Finds the tokens of several characters that start in some stretches of text. The strings of all the starts grow
//! together, by a character in each round, so that their reads of memory overlap and no branch depends on one of them.
//!
//! The filter never denies a token or the start of one, so every token is found.

const Candidates = @This();
const Arena = @import("../../base/Arena.zig");
const bytes = @import("../../base/bytes.zig");
const hashing = @import("../../base/hashing.zig");
const padding = @import("../../base/padding.zig");
const utf8 = @import("../../base/utf8.zig");
const PrefixFilter = @import("../../tables/PrefixFilter.zig");
const Search = @import("../../tables/Vocabulary.zig").Search;

pub const start_count_max = 256;
/// Beyond what one start can have. Natural text has two or three for each start.
const spare_search_count = 5 * start_count_max;

/// The characters of a text up to `end`, and the number of the first among the starts.
pub const Stretch = struct { candidates: *const Candidates, first_start: usize, end: usize };

/// A string, which grows by adding to the whole number.
const Growing = packed struct(u32) { size: u16, start: u16 };

start_count: usize,
/// The text from each start on.
rests: [start_count_max]padding.Bytes,
growing: [start_count_max]Growing,
/// The searches of a start are a list. These hold the index of its first, and of the next for each; or `none`.
firsts: [start_count_max]u16,
nexts: [*]u16,
searches: []Search,
search_count_max: usize,

pub const none = 0xFFFF;

pub fn init(scratch: *Arena, token_size_max: usize) Arena.Error!*Candidates {
    const count = spare_search_count + token_size_max;
    const all = &(try scratch.alloc(Candidates, 1))[0];
    all.searches = try scratch.alloc(Search, count);
    all.nexts = (try scratch.alloc(u16, count)).ptr;
    all.search_count_max = count;
    return all;
}

/// Adds the characters from `from` on, until there are `count_max` starts in all.
pub noinline fn add(all: *Candidates, padded: padding.Bytes, from: usize, count_max: usize) Stretch {
    const text = padding.plain(padded);
    const first_start = all.start_count;
    var at = from;
    var start = first_start;
    while (at < text.len and start < count_max) : (start += 1) {
        const size = utf8.announcedSize(text[at]);
        all.rests[start] = padded[at..];
        all.growing[start] = .{ .size = @intCast(size), .start = @intCast(start) };
        all.firsts[start] = none;
        at += size;
    }
    all.start_count = start;
    return .{ .candidates = all, .first_start = first_start, .end = @min(at, text.len) };
}

/// Lists the strings that may be tokens. Returns whether there was room for them, as there is for any one start.
pub inline fn list(all: *Candidates, filter: *const PrefixFilter) bool {
    all.searches.len = 0;
    var count = all.start_count;
    while (count != 0) {
        if (all.searches.len + count > all.search_count_max) return false;
        count = all.grow(filter, count);
    }
    return true;
}

/// One round, for the first `count` strings. Returns how many may grow again.
noinline fn grow(all: *Candidates, shared: *const PrefixFilter, count: usize) usize {
    const filter = shared.*;
    var hashes: [start_count_max]u64 = undefined;
    var live: usize = 0;
    for (all.growing[0..count]) |growing| {
        const rest = all.rests[growing.start];
        const added = utf8.announcedSize(@backingInt(rest.ptr[growing.size]));
        const size = growing.size + added;
        hashes[live] = hashing.quick(rest.ptr[0..size]);
        if (bytes.can_prefetch) bytes.prefetch(filter.locate(hashes[live]).cell);
        all.growing[live] = @bitCast(@as(u32, @bitCast(growing)) + added);
        live += @intFromBool(size <= @min(rest.len, filter.token_size_max));
    }
    if (!bytes.can_prefetch) for (hashes[0..live]) |hash| bytes.prefetch(filter.locate(hash).cell);
    var listed: [start_count_max]Growing = undefined;
    var listed_count: usize = 0;
    var kept: usize = 0;
    for (all.growing[0..live], hashes[0..live]) |growing, hash| {
        const hint = filter.at(hash, growing.size);
        listed[listed_count] = growing;
        hashes[listed_count] = hash;
        listed_count += hint & PrefixFilter.may_be_token;
        all.growing[kept] = growing;
        kept += hint / PrefixFilter.may_grow & 1;
    }
    const searches, const nexts = .{ all.searches.ptr, all.nexts };
    for (listed[0..listed_count], hashes[0..listed_count], all.searches.len..) |growing, hash, index| {
        const string = all.rests[growing.start][0..growing.size];
        searches[index] = .{ .hash = hashing.finish(hash, string), .text = string.ptr, .size = growing.size };
        nexts[index] = all.firsts[growing.start];
        all.firsts[growing.start] = @intCast(index);
    }
    all.searches.len += listed_count;
    return kept;
}
