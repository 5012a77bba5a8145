//! Cuts pieces into fragments that encode independently, and hands those on in batches. `Joins` says why that gives
//! the same ids.

const features = @import("../../features.zig");
const Text = @import("../../base/Text.zig");
const Work = @import("../../base/Work.zig");
const bytes = @import("../../base/bytes.zig");
const padding = @import("../../base/padding.zig");
const Error = @import("../../base/status.zig").Error;
const Cache = @import("../../cache/Cache.zig");
const Sieve = @import("../../cache/Sieve.zig");
const Bpe = @import("Bpe.zig");
const Fragments = @import("Fragments.zig");
const Joins = @import("Joins.zig");
const Range = Text.Range;

/// What a batch of pieces is.
pub const Pieces = struct {
    ranges: []const Range,
    /// Of words, only those with characters of three bytes or more are worth cutting: they are the scripts that are
    /// written without spaces.
    are_words: bool = false,
    /// The id of each `Fragments.insertionAt`.
    inserted: [*]const u32 = undefined,
};

/// The caller gives back the scratch.
pub fn encode(bpe: *const Bpe, work: *Work, cache: *Cache, text: *const padding.Piece, pieces: Pieces) Error!void {
    const ranges = pieces.ranges;
    var batch: Fragments = .{
        .bpe = bpe,
        .work = work,
        .cache = cache,
        .text = text,
        .pieces = ranges,
        .inserted = pieces.inserted,
    };
    if (!Joins.is_built or !bpe.can_cut) return batch.encode(ranges);
    const used = text.text.bytes[0..ranges[ranges.len - 1].end];
    var next_to_cut = if (pieces.are_words) firstWideChar(used, ranges[0].start) else 0;
    if (next_to_cut == used.len) return batch.encode(ranges);
    const batch_size = Sieve.batchSize(&work.scratch);
    const fragments = try work.scratch.alloc(Range, batch_size + Joins.room_min);
    var count: usize = 0;
    for (ranges) |piece| {
        if (bytes.lavish and piece.end <= next_to_cut and count < batch_size) {
            @branchHint(.likely);
            fragments[count] = piece;
            count += 1;
            continue;
        }
        const is_whole = next_to_cut >= piece.end or Fragments.isInsertion(piece);
        var start = piece.start;
        while (true) {
            if (count >= batch_size) {
                try batch.encode(fragments[0..count]);
                count = 0;
            }
            fragments[count] = piece;
            count += if (is_whole) 1 else bpe.joins.cut(text.bytes()[0..piece.end], start, fragments[count..]);
            start = fragments[count - 1].end;
            if (start >= piece.end) break;
        }
        if (pieces.are_words and !is_whole) next_to_cut = firstWideChar(used, piece.end);
    }
    try batch.encode(fragments[0..count]);
}

/// It passes over the quotes, dashes and symbols from U+2000 on, which any script uses.
fn firstWideChar(text: []const u8, from: usize) usize {
    var at = bytes.skipBelow(text, from, 0xE0);
    while (features.fast and at < text.len and text[at] == 0xE2) at = bytes.skipBelow(text, at + 1, 0xE0);
    return at;
}
