//! Encodes batches of BPE fragments. Each is taken from the cache, or else looked up whole, or else merged.

const Fragments = @This();
const features = @import("../../features.zig");
const Text = @import("../../base/Text.zig");
const Work = @import("../../base/Work.zig");
const hashing = @import("../../base/hashing.zig");
const limits = @import("../../base/limits.zig");
const padding = @import("../../base/padding.zig");
const Error = @import("../../base/status.zig").Error;
const Cache = @import("../../cache/Cache.zig");
const Sieve = @import("../../cache/Sieve.zig");
const Vocabulary = @import("../../tables/Vocabulary.zig");
const Answers = @import("Answers.zig");
const Bpe = @import("Bpe.zig");
const RankTree = @import("RankTree.zig");
const Entry = Vocabulary.Entry;
const Range = Text.Range;
const no_id = limits.no_id;

bpe: *const Bpe,
work: *Work,
cache: *Cache,
text: *const padding.Piece,
/// The pieces from that of the latest fragment on.
pieces: []const Range,
/// The ids of the insertions that are left.
inserted: [*]const u32,
sieve: Sieve.Built = undefined,

/// No piece is empty, so an empty range can hold the place of an id that is already known: the next of `inserted`.
pub inline fn insertionAt(position: u32) Range {
    return .{ .start = position, .end = position };
}

pub inline fn isInsertion(range: Range) bool {
    return features.fast and range.start == range.end;
}

pub noinline fn encode(batch: *Fragments, fragments: []const Range) Error!void {
    const work = batch.work;
    const sieve = &batch.sieve;
    const mark = work.scratch.top;
    defer work.scratch.top = mark;
    try sieve.init(batch.cache, work, batch.text, fragments, .fragment);
    const merges = &batch.bpe.merges;
    if (features.fast and batch.text.text.tracked() == null and merges.ranks == null and merges.all != null) {
        if (sieve.misses.len != 0) try batch.encodeTogether();
    } else for (sieve.misses) |miss| {
        sieve.reach(miss);
        if (features.fast or !sieve.recall(miss)) try batch.encodeAlone(miss);
    }
    sieve.finish();
}

noinline fn encodeAlone(batch: *Fragments, miss: Sieve.Built.Miss) Error!void {
    const range = batch.sieve.pieceOf(miss);
    if (isInsertion(range)) {
        batch.work.output.push(batch.inserted[0]);
        batch.inserted += 1;
        return;
    }
    if (features.fast and batch.sieve.recall(miss)) return;
    const fragment = batch.text.slice(range.start, range.end);
    const size = fragment.bytes().len;
    var id = batch.bpe.vocabulary.findAllowed(batch.work, fragment.bytes(), &fragment.text, 0, size);
    // A merged token may have the same text, and a higher id.
    if (batch.bpe.vocabulary.isPartial() and batch.dependsOnBeingWhole(id)) {
        id = try RankTree.findUnspelled(batch.bpe, batch.work, fragment.bytes(), id);
    }
    if (batch.takesWhole(range, id)) batch.work.emit(id, &fragment.text, 0, size) else try batch.merge(&fragment);
    if (!batch.dependsOnBeingWhole(id)) batch.sieve.remember(miss);
}

noinline fn encodeTogether(batch: *Fragments) Error!void {
    const sieve = &batch.sieve;
    var answers: Answers = undefined;
    try answers.find(batch.bpe, sieve);
    for (sieve.misses, 0..) |miss, index| {
        sieve.reach(miss);
        const ids = answers.of(index);
        if (ids.len != 0) {
            batch.work.output.pushAll(ids);
        } else {
            try batch.encodeAlone(miss);
        }
    }
}

/// Under `ignore_merges`, a token that no merge makes stands for a whole piece but not for a fragment of one.
inline fn dependsOnBeingWhole(batch: *const Fragments, id: u32) bool {
    if (!batch.bpe.flags.ignore_merges or !batch.bpe.flags.live_merges or id == no_id) return false;
    const entry = batch.bpe.vocabulary.entries[id];
    return !entry.is(Entry.merged) and entry.size > 1;
}

/// Whether the fragment gives `id`, that of its text, with no merging. `Answers` says why a merged token does.
inline fn takesWhole(batch: *Fragments, fragment: Range, id: u32) bool {
    if (id == no_id) return false;
    const entry = batch.bpe.vocabulary.entries[id];
    if (entry.is(Entry.merged)) return true;
    if (!batch.bpe.flags.ignore_merges) return false;
    while (batch.pieces[0].end < fragment.end) batch.pieces = batch.pieces[1..];
    return batch.pieces[0].start == fragment.start and batch.pieces[0].end == fragment.end;
}

inline fn merge(batch: *const Fragments, fragment: *const padding.Piece) Error!void {
    const journal = (if (fragment.text.tracked() == null) batch.cache.openJournal() else null) orelse return batch.mergeInTree(fragment);
    const output, const hash = .{ &batch.work.output, hashing.of(fragment.bytes()) };
    if (journal.find(hash, fragment.bytes())) |ids| return output.pushAll(ids);
    const flushed, const staged = .{ output.flushed, output.staged };
    try batch.mergeInTree(fragment);
    if (output.flushed == flushed) journal.add(hash, fragment.bytes(), output.stagedFrom(staged));
}

fn mergeInTree(batch: *const Fragments, fragment: *const padding.Piece) Error!void {
    const mark = batch.work.scratch.top;
    defer batch.work.scratch.top = mark;
    var tree: RankTree = undefined;
    try tree.merge(batch.bpe, batch.work, fragment);
    tree.emit();
}
