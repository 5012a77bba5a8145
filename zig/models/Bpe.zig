//! Byte-pair encoding. This opens the model's tables, and cuts pieces into fragments that encode independently.

const Bpe = @This();
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const status = @import("../base/status.zig");
const File = @import("../format/File.zig");
const Cache = @import("../tables/Cache.zig");
const Sieve = @import("../tables/Sieve.zig");
const Vocabulary = @import("../tables/Vocabulary.zig");
const Fragments = @import("Fragments.zig");
const Joins = @import("Joins.zig");
const Merges = @import("Merges.zig");
const Speller = @import("Speller.zig");
const Entry = Vocabulary.Entry;
const Error = status.Error;
const Range = Text.Range;

vocabulary: *const Vocabulary,
merges: Merges,
joins: Joins,
speller: Speller,
can_cut: bool,
ignore_merges: bool,

pub fn memorySize(file: *const File) u64 {
    return Merges.memorySize(file) + Joins.memory_size + Speller.memory_size;
}

pub fn open(
    bpe: *Bpe,
    file: *File,
    arena: *Arena,
    vocabulary: *Vocabulary,
    prefix: []const u8,
    suffix: []const u8,
) Error!void {
    bpe.vocabulary = vocabulary;
    bpe.ignore_merges = file.model.flags.ignore_merges;
    bpe.joins = .init(arena);
    try bpe.merges.open(file, arena, vocabulary, &bpe.joins);
    try vocabulary.finish(file, arena);
    try bpe.speller.open(file, arena, vocabulary, prefix, suffix, if (bpe.merges.results == null) bpe.joins else null);
    // A character that is dropped or fused would reach across a cut.
    bpe.can_cut = file.model.flags.live_merges and bpe.speller.spellsEverything();
    if (bpe.ignore_merges) bpe.keepTokensWhole();
}

/// A piece that is a token must not be cut, even if no merge makes that token.
noinline fn keepTokensWhole(bpe: *Bpe) void {
    for (bpe.vocabulary.entries) |entry| if (!entry.is(Entry.merged)) bpe.joins.addToken(bpe.vocabulary.textOf(entry));
}

/// What a batch of pieces is.
pub const Pieces = struct {
    /// They may be read ahead of.
    ranges: []const Range,
    /// Of words, only those with characters of three bytes or more are worth cutting: they are the scripts that are
    /// written without spaces.
    are_words: bool = false,
    /// For each empty range, the id that it stands for.
    inserted: [*]const u32 = undefined,
};

/// The caller gives back the scratch.
pub fn encode(bpe: *const Bpe, work: *Work, cache: Cache, text: *const Text, pieces: Pieces) Error!void {
    const ranges = pieces.ranges;
    const used = text.bytes[0..ranges[ranges.len - 1].end];
    var batch: Fragments = .{
        .bpe = bpe,
        .work = work,
        .cache = cache,
        .text = text,
        .pieces = ranges,
        .inserted = pieces.inserted,
    };
    var next_to_cut = if (pieces.are_words) firstWideChar(used, ranges[0].start) else 0;
    if (!bpe.can_cut or next_to_cut == used.len) return batch.encode(ranges);
    const fragments = try work.scratch.alloc(Range, Sieve.batch_size + ranges.len + Joins.room_min);
    var count: usize = 0;
    for (ranges) |piece| {
        if (next_to_cut >= piece.end or (features.fast and piece.start == piece.end)) {
            fragments[count] = piece;
            count += 1;
            continue;
        }
        var start = piece.start;
        while (start < piece.end) : (start = fragments[count - 1].end) {
            if (count >= Sieve.batch_size) {
                try batch.encode(fragments[0..count]);
                count = 0;
            }
            count += bpe.joins.cut(used[0..piece.end], start, fragments[count .. Sieve.batch_size + Joins.room_min]);
        }
        if (pieces.are_words) next_to_cut = firstWideChar(used, piece.end);
    }
    try batch.encode(fragments[0..count]);
}

fn firstWideChar(text: []const u8, from: usize) usize {
    return bytes.skipBelow(text, from, 0xE0);
}
