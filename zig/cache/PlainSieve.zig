//! What a small build has in the place of `Sieve`. It holds no piece back: each is a miss, until `recall` finds it.

const PlainSieve = @This();
const Arena = @import("../base/Arena.zig");
const Range = @import("../base/Text.zig").Range;
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const padding = @import("../base/padding.zig");
const Cache = @import("Cache.zig");

pub const Miss = Range;

cache: *Cache,
work: *Work,
text: [*]const padding.Byte,
role: Cache.Role,
misses: []const Range,
/// Of the miss that was last reached.
key: Cache.Key = undefined,
entry: *Cache.Entry = undefined,
flushed: usize = undefined,
staged: usize = undefined,

pub inline fn init(
    sieve: *PlainSieve,
    cache: *Cache,
    work: *Work,
    text: *const padding.Piece,
    pieces: []const Range,
    role: Cache.Role,
) Arena.Error!void {
    const used_role = if (text.text.tracked() == null) role else .uncached;
    sieve.* = .{ .cache = cache, .work = work, .text = text.bytes().ptr, .role = used_role, .misses = pieces };
}

pub inline fn pieceOf(_: *const PlainSieve, miss: Miss) Range {
    return miss;
}

pub inline fn reach(sieve: *PlainSieve, miss: Miss) void {
    sieve.key = Cache.keyOf(sieve.text, miss, sieve.role);
    sieve.entry = sieve.cache.entryOf(sieve.key);
    sieve.flushed = sieve.work.output.flushed;
    sieve.staged = sieve.work.output.staged;
}

pub inline fn recall(sieve: *const PlainSieve, _: Miss) bool {
    const entry = sieve.entry;
    if (!entry.holds(sieve.key)) return false;
    for (0..entry.count) |index| sieve.work.output.push(bytes.load(u32, entry.value[4 * index ..].ptr));
    return true;
}

pub inline fn remember(sieve: *const PlainSieve, miss: Miss) void {
    const output = &sieve.work.output;
    if (sieve.role == .uncached or output.flushed != sieve.flushed) return;
    if (miss.end - miss.start > Cache.piece_size_max) return;
    sieve.cache.remember(sieve.entry, sieve.key, output.stagedFrom(sieve.staged));
}

pub inline fn finish(_: *const PlainSieve) void {}
