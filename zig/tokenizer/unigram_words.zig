//! One word has too few candidate tokens for their look-ups to overlap. So the words that the cache lacks are
//! rewritten and searched a group at a time, and only then encoded in turn. A search depends on no other word,
//! so doing it early changes nothing.

const features = @import("../features.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const hashing = @import("../base/hashing.zig");
const padding = @import("../base/padding.zig");
const Error = @import("../base/status.zig").Error;
const Candidates = @import("../models/unigram/Candidates.zig");
const Unigram = @import("../models/unigram/Unigram.zig");
const Step = @import("../steps/Step.zig");
const Cache = @import("../cache/Cache.zig");
const Journal = @import("../cache/Journal.zig");
const Sieve = @import("../cache/Sieve.zig");
const Tokenizer = @import("Tokenizer.zig");

const word_count_max = 64;

/// It leaves room for most words that go past it.
const group_start_count = Candidates.start_count_max * 3 / 4;

const Word = struct { text: padding.Piece, found: Candidates.Stretch, hash: if (Cache.journals_all) u64 else void };

/// Whether each cached piece goes to Unigram whole.
pub inline fn serves(tokenizer: *const Tokenizer) bool {
    if (!features.fast or !features.has(.unigram) or tokenizer.model.kind != .unigram) return false;
    for (tokenizer.pre_tokenizer[tokenizer.cached_step + 1 ..]) |*step| if (step.splits()) return false;
    return true;
}

pub noinline fn encodeMisses(
    tokenizer: *const Tokenizer,
    unigram: *const Unigram,
    sieve: *Sieve,
    text: *const padding.Piece,
) Error!void {
    const work = sieve.work;
    const candidates: *Candidates = try .init(&work.scratch, unigram.filter.token_size_max);
    const group_mark = work.scratch.top;
    var words: [word_count_max]Word = undefined;
    var rest = sieve.misses;
    const journal = if (Cache.journals_all and sieve.role != .uncached) sieve.cache.openJournal() else null;
    while (rest.len != 0) : (work.scratch.top = group_mark) {
        var count: usize = 0;
        candidates.start_count = 0;
        while (count < @min(rest.len, words.len) and candidates.start_count < group_start_count) : (count += 1) {
            const word = &words[count];
            const piece = sieve.pieceOf(rest[count]);
            word.text = try rewritten(tokenizer, work, text.text.slice(piece.start, piece.end));
            if (journal) |kept| word.hash = hashAhead(kept, sieve, rest[count..]);
            // A word that is known is searched only if it is forgotten before its turn.
            const is_known = sieve.isCached(rest[count]) or journaled(journal, sieve, rest[count], word) != null;
            const searched = word.text.bytes()[0..if (is_known) 0 else word.text.bytes().len];
            word.found = candidates.add(searched, 0, Candidates.start_count_max);
        }
        const are_found = unigram.lookUp(candidates);
        const word_mark = work.scratch.top;
        for (rest[0..count], words[0..count]) |miss, *word| {
            sieve.reach(miss);
            if (sieve.recall(miss)) continue;
            if (journaled(journal, sieve, miss, word)) |ids| {
                work.output.pushAll(ids);
            } else {
                try unigram.encode(work, &word.text, if (are_found) &word.found else null);
                if (journal) |kept| if (sieve.latestIds()) |ids| kept.add(word.hash, textOf(sieve, miss), ids);
            }
            sieve.remember(miss);
            work.scratch.top = word_mark;
        }
        rest = rest[count..];
    }
}

inline fn textOf(sieve: *const Sieve, miss: Sieve.Miss) padding.Bytes {
    const piece = sieve.pieceOf(miss);
    return sieve.text[piece.start..piece.end];
}

inline fn journaled(journal: ?*const Journal, sieve: *const Sieve, miss: Sieve.Miss, word: *const Word) ?padding.Words {
    return (journal orelse return null).find(word.hash, textOf(sieve, miss));
}

/// That of the first miss. The bucket of a later one is fetched meanwhile.
inline fn hashAhead(journal: *const Journal, sieve: *const Sieve, misses: []const Sieve.Miss) u64 {
    bytes.prefetch(journal.bucketOf(hashing.of(textOf(sieve, misses[@min(8, misses.len - 1)]))));
    return hashing.of(textOf(sieve, misses[0]));
}

/// The piece after the steps behind the cache.
fn rewritten(tokenizer: *const Tokenizer, work: *Work, piece: Text) Error!padding.Piece {
    var text = piece;
    try Step.changeAll(tokenizer.pre_tokenizer[tokenizer.cached_step + 1 ..], work, &text);
    return work.padded(text);
}
