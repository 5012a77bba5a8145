//! The merges of a BPE model.

const Merges = @This();
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const bytes = @import("../base/bytes.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const File = @import("../format/File.zig");
const Runs = @import("../format/Runs.zig");
const Vocabulary = @import("../tables/Vocabulary.zig");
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

fn resultsAscend(file: *const File) bool {
    var runs = file.numbers(.merge_runs);
    var backward = file.count(.merge_ranks) != 0;
    while (runs.left() != 0) backward |= runs.next() > no_id;
    return !backward;
}

pub fn memorySize(file: *const File) u64 {
    const count = file.count(.merge_lefts);
    return PairTable.memorySize(count) + 4 * @as(u64, file.count(.merge_ranks) + if (resultsAscend(file)) 0 else count) + 2 * Arena.alignment;
}

/// Also gives the merged tokens their texts, and `joins` their seams.
pub fn open(merges: *Merges, file: *const File, arena: *Arena, vocabulary: *Vocabulary, joins: Joins) status.Error!void {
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
    const merged_flag: u32 = if (file.model.flags.live_merges) Entry.merged else 0;
    // In groups, so that the parts' texts and the pairs' buckets can be fetched ahead.
    var done: usize = 0;
    while (lefts.left() != 0) {
        var group: [if (bytes.can_prefetch) 64 else 1][2]u32 = undefined;
        const count = @min(group.len, lefts.left());
        for (group[0..count]) |*parts| {
            parts.* = .{ lefts.next(), rights.next() };
            try must(@max(parts[0], parts[1]) < vocabulary.entries.len);
            if (!bytes.can_prefetch) continue;
            bytes.prefetch(&pairs.buckets[pairs.locate(parts[0], parts[1]).bucket]);
            for (parts) |id| bytes.prefetch(vocabulary.text(id).ptr);
        }
        for (group[0..count], done..) |parts, index| {
            const result = try runs.next(vocabulary.entries.len);
            const left = vocabulary.entries[parts[0]];
            const right = vocabulary.entries[parts[1]];
            try must(left.place & right.place & Entry.has_text != 0);
            const left_text = vocabulary.textOf(left);
            const right_text = vocabulary.textOf(right);
            if (!vocabulary.entries[result].is(Entry.has_text)) {
                try vocabulary.join(result, left_text, right_text);
                const orderly = (left.size == 1 or left.is(Entry.orderly)) and (right.size == 1 or right.is(Entry.orderly));
                if (features.has(.fast_bpe) and orderly) vocabulary.entries[result].place |= Entry.orderly;
            }
            vocabulary.entries[result].place |= merged_flag;
            if (left.size != 0 and right.size != 0) joins.add(left_text, right_text, result);
            if (results) |all| all[index] = result;
            try pairs.put(pairs.locate(parts[0], parts[1]), if (results == null) result else @intCast(index));
        }
        done += count;
    }
    try runs.finish();
}

pub inline fn resultOf(merges: *const Merges, value: u32) u32 {
    return if (merges.results) |results| results[value] else value;
}
