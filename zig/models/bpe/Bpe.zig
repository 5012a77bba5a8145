//! Byte-pair encoding. These are the model's tables; `cutting.zig` is the way in for a text.

const Bpe = @This();
const Arena = @import("../../base/Arena.zig");
const status = @import("../../base/status.zig");
const File = @import("../../format/File.zig");
const Vocabulary = @import("../../tables/Vocabulary.zig");
const AsciiPairs = @import("AsciiPairs.zig");
const Joins = @import("Joins.zig");
const Merges = @import("Merges.zig");
const Speller = @import("Speller.zig");
const Entry = Vocabulary.Entry;
const Error = status.Error;

vocabulary: *const Vocabulary,
merges: Merges,
ascii_pairs: if (AsciiPairs.is_built) AsciiPairs else void,
joins: Joins,
speller: Speller,
can_cut: bool,
ignore_merges: bool,

pub fn memorySize(file: *const File) u64 {
    return Merges.memorySize(file) + Joins.memory_size + Speller.memory_size + AsciiPairs.memory_size;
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
    try vocabulary.finish(file);
    try bpe.speller.open(file, arena, vocabulary, prefix, suffix, if (bpe.merges.results == null) bpe.joins else null);
    if (AsciiPairs.is_built) bpe.ascii_pairs = .build(arena, &bpe.merges.pairs, &bpe.joins, &bpe.speller);
    // A character that is dropped or fused would reach across a cut.
    bpe.can_cut = file.model.flags.live_merges and bpe.speller.spellsEverything();
    if (bpe.ignore_merges) bpe.keepTokensWhole();
}

/// A piece that is a token must not be cut, even if no merge makes that token.
noinline fn keepTokensWhole(bpe: *Bpe) void {
    for (bpe.vocabulary.entries) |entry| if (!entry.is(Entry.merged)) bpe.joins.addToken(bpe.vocabulary.textOf(entry));
}
