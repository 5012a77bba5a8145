//! The merges of a BPE model.

const Merges = @This();
const features = @import("../../features.zig");
const Arena = @import("../../base/Arena.zig");
const bytes = @import("../../base/bytes.zig");
const limits = @import("../../base/limits.zig");
const status = @import("../../base/status.zig");
const File = @import("../../format/File.zig");
const Runs = @import("../../format/Runs.zig");
const places = @import("../../format/places.zig");
const Vocabulary = @import("../../tables/Vocabulary.zig");
const Joins = @import("Joins.zig");
const PairTable = @import("PairTable.zig");
const Entry = Vocabulary.Entry;
const must = status.must;
const no_id = limits.no_id;

/// Gives the merge's index; or its result, where results ascend with rank and so can stand for it.
pairs: PairTable,
/// By index, unless results ascend.
results: ?[*]const u32,
/// By index, where some ranks are equal.
ranks: ?[*]const u32,

noinline fn resultsAscend(file: *const File) bool {
    var runs = file.numbers(.merge_runs);
    var backward = file.count(.merge_ranks) | file.count(.id_swaps) != 0;
    while (runs.left() != 0) backward |= runs.next() > no_id;
    return !backward;
}

pub fn memorySize(file: *const File) u64 {
    const count = file.count(.merge_lefts);
    const result_count: u64 = if (resultsAscend(file)) 0 else count;
    return PairTable.memorySize(count) + 4 * (file.count(.merge_ranks) + result_count) + 2 * Arena.alignment;
}

/// Also gives the merged tokens their texts, and `joins` their seams.
pub noinline fn open(
    merges: *Merges,
    file: *const File,
    arena: *Arena,
    vocabulary: *Vocabulary,
    joins: *const Joins,
) status.Error!void {
    var runs: Runs = .{ .numbers = file.numbers(.merge_runs) };
    var lefts = file.numbers(.merge_lefts);
    var rights = file.numbers(.merge_rights);
    var stored_ranks = file.numbers(.merge_ranks);
    try must(rights.count == lefts.count and (stored_ranks.count == 0 or stored_ranks.count == lefts.count));
    const ranks = arena.planned(u32, stored_ranks.count, null);
    stored_ranks.fill(ranks);
    for (ranks, 0..) |rank, index| try must(rank <= index);
    const results = if (resultsAscend(file)) null else arena.planned(u32, lefts.count, null).ptr;
    const pairs: PairTable = .init(arena, lefts.count);
    merges.* = .{ .pairs = pairs, .results = results, .ranks = if (ranks.len == 0) null else ranks.ptr };
    const flags: u32 = if (file.model.flags.live_merges) Entry.merged else 0;
    while (lefts.left() != 0) {
        var group: Group = undefined;
        group.pairs = pairs;
        group.first = lefts.index;
        group.count = @min(Group.count_max, lefts.left());
        lefts.fill(&group.lefts);
        rights.fill(&group.rights);
        try runs.fill(group.results[0..group.count], vocabulary.entries.len);
        if (file.count(.id_swaps) != 0) {
            inline for (.{ &group.lefts, &group.rights, &group.results }) |numbers| {
                try places.resolve(vocabulary.placedIds(), numbers[0..group.count]);
            }
        }
        if (results) |all| @memcpy(all + group.first, group.results[0..group.count]);
        try group.spell(vocabulary, joins, flags);
        try group.enter(results == null);
    }
    try runs.finish();
}

/// Some merges, which are taken in together so that their reads of memory overlap.
const Group = struct {
    const count_max = 128;

    pairs: PairTable,
    first: u32,
    count: u32,
    lefts: [count_max]u32,
    rights: [count_max]u32,
    results: [count_max]u32,

    noinline fn spell(group: *const Group, vocabulary: *Vocabulary, joins: *const Joins, flags: u32) status.Error!void {
        const entries = vocabulary.entries;
        for (group.lefts[0..group.count], group.rights[0..group.count]) |left_id, right_id| {
            try must(@max(left_id, right_id) < entries.len);
            if (features.fast) bytes.prefetch(vocabulary.text(left_id).ptr);
            if (features.fast) bytes.prefetch(vocabulary.text(right_id).ptr);
        }
        for (group.results[0..group.count], 0..) |result, index| {
            // For `enter`. Here the wait is hidden behind other work.
            if (bytes.can_prefetch) bytes.prefetch(group.pairs.locate(group.lefts[index], group.rights[index]).bucket);
            const left = entries[group.lefts[index]];
            const right = entries[group.rights[index]];
            try must(left.place & right.place & Entry.has_text != 0);
            const left_text = vocabulary.textOf(left);
            const right_text = vocabulary.textOf(right);
            var result_flags = flags;
            if (!entries[result].is(Entry.has_text)) {
                try vocabulary.join(result, left_text, right_text);
                if (features.fast) result_flags |= left.orderliness() & right.orderliness();
            }
            entries[result].place |= result_flags;
            if (left.size != 0 and right.size != 0) joins.add(left_text, right_text, result);
        }
    }

    noinline fn enter(group: *const Group, by_result: bool) status.Error!void {
        const pairs = group.pairs;
        var found: [count_max]PairTable.Place = undefined;
        for (found[0..group.count], 0..) |*place, at| place.* = pairs.locate(group.lefts[at], group.rights[at]);
        if (features.fast and !bytes.can_prefetch) for (found[0..group.count]) |*place| bytes.prefetch(place.bucket);
        for (group.results[0..group.count], 0..) |result, index| {
            try pairs.put(found[index], if (by_result) result else @intCast(group.first + index));
        }
    }
};

pub inline fn resultOf(merges: *const Merges, value: u32) u32 {
    return if (merges.results) |results| results[value] else value;
}
