//! Works out the ids of a batch's misses together: each distinct fragment is looked up whole, or else merged in a lane.
//! Each stage lists what is left for the next, so that no branch depends on the way that one fragment takes.
//!
//! Fragments don't affect each other, so the order in which they are worked on changes nothing.

const Answers = @This();
const Arena = @import("../../base/Arena.zig");
const bytes = @import("../../base/bytes.zig");
const no_id = @import("../../base/limits.zig").no_id;
const padding = @import("../../base/padding.zig");
const Cache = @import("../../cache/Cache.zig");
const Sieve = @import("../../cache/Sieve.zig");
const Vocabulary = @import("../../tables/Vocabulary.zig");
const AsciiPairs = @import("AsciiPairs.zig");
const Bpe = @import("Bpe.zig");
const Lanes = @import("Lanes.zig");
const Search = Vocabulary.Search;

/// In a smaller batch, too few of the waits for the journal overlap.
const journaled_batch_min = 128;

/// The ids of a distinct fragment, which lie behind those of the sieve's hits.
const Answer = struct { first_miss: Sieve.Miss, start: u16, count: u16 };

bpe: *const Bpe,
sieve: *const Sieve,
/// For each miss, the number of its fragment among the distinct ones.
numbers: [*]u16,
/// By that number.
searches: []Search,
answers: [*]Answer,
/// The numbers of the fragments that are yet to be merged.
unmerged: []u16,
/// Where the next ids go.
end: usize,

/// The caller gives back the scratch that this takes.
pub noinline fn find(all: *Answers, bpe: *const Bpe, sieve: *const Sieve) Arena.Error!void {
    const scratch, const count = .{ &sieve.work.scratch, sieve.misses.len };
    const size = @sizeOf(Search) + @sizeOf(Answer) + 2 * @sizeOf(u16);
    const lanes: [*]Lanes = @ptrCast(@alignCast(try scratch.alloc(u8, @sizeOf(Lanes) + count * size)));
    const searches: [*]Search = @ptrCast(lanes + 1);
    const answers: [*]Answer = @ptrCast(searches + count);
    const numbers: [*]u16 = @ptrCast(answers + count);
    all.* = .{
        .bpe = bpe,
        .sieve = sieve,
        .numbers = numbers,
        .searches = searches[0..0],
        .answers = answers,
        .unmerged = numbers[count..count],
        .end = sieve.hits.len,
    };
    all.listDistinct();
    bpe.vocabulary.findAll(all.searches);
    all.takeWhole();
    const journals = Cache.journals_all and sieve.pieces.len >= journaled_batch_min and sieve.cache.openJournal() != null;
    if (journals) all.takeFromJournal();
    while (all.unmerged.len != 0) {
        var in_lanes: [Lanes.count_max]u16 = undefined;
        const lane_count = all.fillLanes(&lanes[0], &in_lanes);
        lanes[0].run(&bpe.merges);
        all.takeMerged(&lanes[0], in_lanes[0..lane_count], journals);
    }
    all.remember();
}

/// The ids of the miss with this index, or none if it has to be encoded alone.
pub inline fn of(all: *const Answers, index: usize) padding.Words {
    return all.idsOf(all.answers[all.numbers[index]]);
}

inline fn idsOf(all: *const Answers, answer: Answer) padding.Words {
    return all.sieve.hits.ptr[answer.start..][0..answer.count];
}

/// Equal fragments have the same cache entry, so each is compared only with the latest one of a like entry.
noinline fn listDistinct(all: *Answers) void {
    const sieve, const numbers, const answers = .{ all.sieve.*, all.numbers, all.answers };
    var latest: [if (bytes.lavish) 2048 else 512]u16 align(64) = undefined;
    bytes.fillLines(@ptrCast(&latest), @sizeOf(@TypeOf(latest)), 0);
    numbers[0] = 0;
    var count: usize = 0;
    for (sieve.misses, 0..) |miss, index| {
        const place = &latest[@intFromPtr(sieve.entries[miss.index]) / @sizeOf(Cache.Entry) % latest.len];
        const earlier = place.*;
        place.* = @intCast(index);
        const range = sieve.pieceOf(miss);
        const earlier_key = Cache.keyOf(sieve.text, sieve.pieceOf(sieve.misses[earlier]), .fragment);
        // A key holds only the start of a long fragment.
        const is_new = bytes.unbranched(!Cache.equal(Cache.keyOf(sieve.text, range, .fragment), earlier_key)) |
            @intFromBool(range.end - range.start > Cache.piece_size_max) | @intFromBool(index == 0);
        numbers[index] = @intCast(numbers[earlier] + ((count - numbers[earlier]) & 0 -% @as(usize, is_new)));
        answers[count].first_miss = miss;
        count += is_new;
    }
    all.searches.len = count;
    for (all.searches, answers) |*search, answer| {
        const range = sieve.pieceOf(answer.first_miss);
        search.* = .of(sieve.text[range.start..range.end]);
    }
}

/// A fragment that equals a token of a live merge is that token: the merge is by definition the last in the encoding
/// of that very text.
noinline fn takeWhole(all: *Answers) void {
    const entries = all.bpe.vocabulary.entries.ptr;
    const ids, const unmerged = .{ all.sieve.idPlaces(), all.unmerged.ptr };
    var end = all.end;
    var count: usize = 0;
    for (all.searches, all.answers, 0..) |search, *answer, number| {
        const is_token = bytes.unbranched(search.id != no_id) & @intFromBool(search.size != 0); // Else an insertion.
        const is_whole = is_token & @intFromBool(entries[search.id & 0 -% is_token].is(Vocabulary.Entry.merged));
        ids[end] = search.id;
        answer.start = @intCast(end);
        answer.count = @intCast(is_whole);
        end += is_whole;
        unmerged[count] = @intCast(number);
        count += is_whole ^ 1;
    }
    all.end = end;
    all.unmerged.len = count;
}

/// Whether such a token stands depends on the fragment's place, so each is left to be encoded alone.
inline fn mayBeWhole(all: *const Answers, search: Search) bool {
    return all.bpe.flags.ignore_merges and search.id != no_id;
}

noinline fn takeFromJournal(all: *Answers) void {
    const journal, const searches, const unmerged = .{ all.sieve.cache.journal, all.searches, all.unmerged.ptr };
    const ids, const end_max = .{ all.sieve.idPlaces(), all.sieve.idCapacity() };
    for (all.unmerged) |number| bytes.prefetch(journal.bucketOf(searches[number].hash));
    var likely: [Sieve.piece_count_max]u16 = undefined;
    var likely_count: usize = 0;
    var count: usize = 0;
    for (all.unmerged) |number| {
        const place = journal.placeOf(searches[number].hash);
        bytes.prefetchText(@ptrCast(journal.recordAt(place)));
        unmerged[count], likely[likely_count] = .{ number, number };
        likely_count += bytes.unbranched(place != 0);
        count += bytes.unbranched(place == 0);
    }
    var end = all.end;
    for (likely[0..likely_count]) |number| {
        const search = searches[number];
        const record = journal.recordAt(journal.placeOf(search.hash));
        if (record.holds(search.string()) and !all.mayBeWhole(search) and end + record.count <= end_max) {
            all.answers[number].start = @intCast(end);
            all.answers[number].count = record.count;
            padding.copy(@ptrCast(ids + end), @ptrCast(record.ids()));
            end += record.count;
        } else {
            unmerged[count] = number;
            count += 1;
        }
    }
    all.end = end;
    all.unmerged.len = count;
}

/// Takes fragments from `unmerged` until the lanes are full. Returns how many lanes it has started.
noinline fn fillLanes(all: *Answers, lanes: *Lanes, in_lanes: *[Lanes.count_max]u16) usize {
    const bpe = all.bpe;
    lanes.clear();
    while (all.unmerged.len != 0 and !lanes.isFull()) : (all.unmerged = all.unmerged[1..]) {
        const search = all.searches[all.unmerged[0]];
        if (all.mayBeWhole(search) or search.size == 0 or bpe.speller.countMax(search.size) > Lanes.symbol_room) continue;
        in_lanes[lanes.count] = all.unmerged[0];
        if (AsciiPairs.is_built and search.size <= Lanes.symbol_count_max and bpe.ascii_pairs.covers(search.string())) {
            lanes.addAscii(bpe.ascii_pairs, &bpe.speller.single_byte_ids, padding.plain(search.string()));
            continue;
        }
        const count = bpe.speller.spell(all.sieve.work, &.untracked(search.string()), lanes.nextSymbols(), null);
        if (count != 0 and count <= Lanes.symbol_count_max) lanes.add(bpe.merges.pairs, count);
    }
    return lanes.count;
}

noinline fn takeMerged(all: *Answers, lanes: *const Lanes, in_lanes: []const u16, journals: bool) void {
    const ids, const end_max, const answers = .{ all.sieve.idPlaces(), all.sieve.idCapacity(), all.answers };
    var end = all.end;
    for (in_lanes, 0..) |number, lane| {
        if (end > end_max) break;
        const count = lanes.copyIds(lane, ids + end);
        answers[number].start = @intCast(end);
        answers[number].count = @intCast(count);
        end += count;
        if (!Cache.journals_all or !journals) continue;
        all.sieve.cache.journal.add(all.searches[number].hash, all.searches[number].string(), all.idsOf(answers[number]));
    }
    all.end = end;
}

noinline fn remember(all: *const Answers) void {
    for (all.answers[0..all.searches.len]) |answer| {
        if (answer.count != 0) all.sieve.store(answer.first_miss, all.idsOf(answer));
    }
}
