//! Byte-pair encoding. These are the model's tables; `cutting.zig` is the way in for a text.
//!
//! A lean model has only the pair table, and the texts and the index of the stored tokens. Where the merges are live,
//! that is enough: every starting symbol is stored, and so is every token that merging its own text doesn't give.

const Bpe = @This();
const features = @import("../../features.zig");
const Arena = @import("../../base/Arena.zig");
const no_id = @import("../../base/limits.zig").no_id;
const status = @import("../../base/status.zig");
const File = @import("../../format/File.zig");
const Vocabulary = @import("../../tables/Vocabulary.zig");
const AsciiPairs = @import("AsciiPairs.zig");
const Joins = @import("Joins.zig");
const MergeList = @import("MergeList.zig");
const Merges = @import("Merges.zig");
const Speller = @import("Speller.zig");
const Entry = Vocabulary.Entry;
const Error = status.Error;

vocabulary: *const Vocabulary,
merges: Merges,
ascii_pairs: if (AsciiPairs.is_built) AsciiPairs else void,
joins: Joins,
speller: Speller,
flags: File.Flags,
/// Whether the merges' results ascend with their ranks, and so can stand for them.
results_ascend: bool,
can_cut: bool,

pub fn memorySize(file: *const File) u64 {
    return Merges.memorySize(file) + Joins.memory_size + Speller.memory_size + AsciiPairs.memory_size;
}

pub fn canBeLean(file: *const File) bool {
    return features.fast and file.model.flags.live_merges and MergeList.Seeker.serves(file);
}

/// `bpe` starts as zeros.
pub fn open(
    bpe: *Bpe,
    file: *File,
    arena: *Arena,
    vocabulary: *Vocabulary,
    prefix: []const u8,
    suffix: []const u8,
) Error!void {
    bpe.vocabulary = vocabulary;
    bpe.flags = file.model.flags;
    try bpe.merges.open(file, arena, vocabulary);
    try vocabulary.finish(file);
    try bpe.speller.open(file, prefix, suffix);
    if (!features.fast) return;
    if (vocabulary.isPartial()) bpe.speller.findBytes(vocabulary);
    var runs = file.numbers(.merge_runs);
    var backward = file.count(.merge_ranks) | file.count(.id_swaps) != 0;
    while (runs.left() != 0) backward |= runs.next() > no_id;
    bpe.results_ascend = !backward;
}

/// Builds all that a lean model lacks. It writes only to `bpe`, `vocabulary` and the arena, so a copy of the two can be
/// completed while other threads use the original.
pub fn complete(bpe: *Bpe, arena: *Arena, vocabulary: *Vocabulary) Error!void {
    bpe.vocabulary = vocabulary;
    if (vocabulary.isPartial()) vocabulary.makeRoom(arena, vocabulary.texts_capacity, vocabulary.entries.len);
    if (Joins.is_built) bpe.joins = .init(arena);
    try bpe.merges.spellAll(arena, vocabulary, &bpe.joins);
    try vocabulary.indexAll();
    bpe.speller.findBytes(vocabulary);
    if (!Joins.is_built) return;
    // A character that is dropped or fused would reach across a cut, and a dropped byte would make new neighbours.
    bpe.can_cut = bpe.flags.live_merges and bpe.speller.spellsEverything();
    if (features.fast) bpe.speller.findChars(arena, if (bpe.can_cut and bpe.results_ascend) bpe.joins else null);
    if (AsciiPairs.is_built) bpe.ascii_pairs = .build(arena, &bpe.merges, &bpe.joins, &bpe.speller);
    if (bpe.flags.ignore_merges) bpe.keepTokensWhole();
}

/// A piece that is a token must not be cut, even if no merge makes that token.
noinline fn keepTokensWhole(bpe: *Bpe) void {
    for (bpe.vocabulary.entries) |entry| if (!entry.is(Entry.merged)) bpe.joins.addToken(bpe.vocabulary.textOf(entry));
}
