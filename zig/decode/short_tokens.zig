//! Decoding's innermost loop: plain tokens that fit one block, which are nearly all.

const builtin = @import("builtin");
const bytes = @import("../base/bytes.zig");
const padding = @import("../base/padding.zig");
const Vocabulary = @import("../tables/Vocabulary.zig");
const Entry = Vocabulary.Entry;

const Block = @Vector(16, u8);
/// The tables of a smaller vocabulary stay near the processor.
const near_id_count_max = 1 << 16;
/// A token's text is fetched so many ids before its turn, and its entry twice as many.
const lead = 16;

/// Appends tokens at `size`, up to the first that is not short and plain. Returns how many ids it took.
pub inline fn copy(vocabulary: *const Vocabulary, ids: []const u32, output: []u8, size: *usize) usize {
    const entries, const texts = .{ vocabulary.entries, vocabulary.texts };
    const count = @min(ids.len, (output.len - size.*) / @sizeOf(Block));
    var to = output.ptr + size.*;
    defer size.* = to - output.ptr;
    for (ids[0..count], 0..) |id, index| {
        if (id >= entries.len) return index;
        if (entries.len > near_id_count_max) readAhead(entries, texts, ids[index..]);
        const entry = &entries[id];
        if (entry.place & (Entry.has_text | Entry.added) != Entry.has_text or entry.size > @sizeOf(Block)) return index;
        bytes.store(Block, to, bytes.load(Block, @ptrCast(texts + entry.offset())));
        to += entry.size;
    }
    return count;
}

/// Not on Arm, where it would add half as many instructions again.
pub inline fn readAhead(entries: []const Entry, texts: [*]const padding.Byte, ids: []const u32) void {
    if (!comptime builtin.cpu.arch.isX86()) return;
    if (ids.len <= 2 * lead) return;
    @prefetch(&entries[@min(ids[2 * lead], entries.len - 1)], .{});
    @prefetch(texts + entries[@min(ids[lead], entries.len - 1)].offset(), .{});
}
