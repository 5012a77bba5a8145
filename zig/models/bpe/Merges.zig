//! The merges of a BPE model: which one a pair is, and what it makes.

const Merges = @This();
const features = @import("../../features.zig");
const Arena = @import("../../base/Arena.zig");
const bytes = @import("../../base/bytes.zig");
const limits = @import("../../base/limits.zig");
const status = @import("../../base/status.zig");
const File = @import("../../format/File.zig");
const Vocabulary = @import("../../tables/Vocabulary.zig");
const Joins = @import("Joins.zig");
const MergeList = @import("MergeList.zig");
const PairTable = @import("PairTable.zig");
const Entry = Vocabulary.Entry;
const Merge = MergeList.Merge;
const must = status.must;
const Group = MergeList.Group;

/// A build that is never lean, and records no seams, needs only one pass over the merges.
const spells_at_open = !features.fast and !Joins.is_built;

pairs: PairTable,
/// At its start.
list: MergeList,
/// By number. A lean model has null, and uses `seeker`.
all: ?[*]Merge,
seeker: MergeList.Seeker,
/// By number, where some ranks are equal.
ranks: ?[*]const u32,

pub fn memorySize(file: *const File) u64 {
    const count = file.count(.merge_lefts);
    return PairTable.memorySize(count) + @sizeOf(Merge) * count + 4 * file.count(.merge_ranks) +
        MergeList.Seeker.memory_size + 3 * Arena.alignment;
}

/// Validates the merges, and gives each merged token its entry, but not its text. `merges` starts as zeros.
pub noinline fn open(merges: *Merges, file: *const File, arena: *Arena, vocabulary: *Vocabulary) status.Error!void {
    var list: MergeList = .init(file, vocabulary.index.slots);
    const count = list.lefts.count;
    var stored_ranks = file.numbers(.merge_ranks);
    try must(list.rights.count == count and (stored_ranks.count == 0 or stored_ranks.count == count));
    if (stored_ranks.count != 0) {
        const ranks = arena.planned(u32, count, null);
        stored_ranks.fill(ranks);
        for (ranks, 0..) |rank, number| try must(rank <= number);
        merges.ranks = ranks.ptr;
    }
    merges.pairs = .init(arena, count);
    if (!spells_at_open) merges.list = list;
    if (vocabulary.isPartial()) {
        merges.seeker = .init(&list, arena);
    } else {
        merges.all = arena.planned(Merge, count, null).ptr;
    }
    while (list.lefts.left() != 0) {
        var group: Group = undefined;
        try list.read(&group, merges.all);
        try merges.measure(&group, vocabulary, if (file.model.flags.live_merges) Entry.merged else 0);
        try merges.enter(&group);
        if (spells_at_open) spellGroup(&group, vocabulary, null);
    }
    try list.results.finish();
}

inline fn listed(merges: *const Merges) ?[*]Merge {
    return if (features.fast) merges.all else merges.all orelse unreachable;
}

/// A loop that branches on what it reads would wait for each part in turn. The parts need not be valid.
noinline fn fetchEntries(group: *const Group, entries: []const Entry) void {
    for (group.lefts[0..group.count], group.rights[0..group.count]) |left_id, right_id| {
        inline for (.{ left_id, right_id }) |id| bytes.prefetch(entries.ptr + @min(id, entries.len));
    }
}

noinline fn measure(merges: *const Merges, group: *const Group, vocabulary: *Vocabulary, flags: u32) status.Error!void {
    const entries, const pairs = .{ vocabulary.entries, merges.pairs };
    var texts_size = vocabulary.texts_size;
    if (features.fast) fetchEntries(group, entries);
    for (group.results[0..group.count], 0..) |id, index| {
        const left_id, const right_id = .{ group.lefts[index], group.rights[index] };
        try must(left_id < entries.len and right_id < entries.len);
        // For `enter`. Here the wait is hidden behind other work.
        if (bytes.can_prefetch) bytes.prefetch(pairs.locate(PairTable.pairOf(left_id, right_id)).bucket);
        const left, const right, const result = .{ &entries[left_id], &entries[right_id], &entries[id] };
        const shared = left.place & right.place & (Entry.has_text | Entry.orderly);
        try must(shared & Entry.has_text != 0);
        if (result.is(Entry.has_text)) {
            result.place |= flags;
            continue;
        }
        const size = @as(u32, left.size) + right.size;
        result.* = try .of(texts_size, size, flags | shared);
        texts_size += size;
    }
    try must(texts_size <= vocabulary.texts_capacity);
    vocabulary.texts_size = texts_size;
}

noinline fn enter(merges: *const Merges, group: *const Group) status.Error!void {
    const pairs = merges.pairs;
    if (features.fast and !bytes.can_prefetch) for (0..group.count) |index| {
        bytes.prefetch(pairs.locate(PairTable.pairOf(group.lefts[index], group.rights[index])).bucket);
    };
    for (0..group.count) |index| {
        const pair = PairTable.pairOf(group.lefts[index], group.rights[index]);
        const number: u32 = @intCast(group.first + index);
        if (PairTable.putIfPlain(pairs.locate(pair), number)) continue;
        try must(merges.find(pair) == PairTable.absent);
        try pairs.put(pairs.locate(pair), number);
    }
}

/// Gives the merged tokens their texts, and `joins` their seams.
pub inline fn spellAll(merges: *Merges, arena: *Arena, vocabulary: *Vocabulary, joins: *const Joins) status.Error!void {
    if (spells_at_open) return;
    const list = &merges.list;
    if (merges.listed() == null) merges.all = arena.planned(Merge, list.lefts.count, null).ptr;
    while (list.lefts.left() != 0) {
        var group: Group = undefined;
        try list.read(&group, merges.all);
        spellGroup(&group, vocabulary, joins);
    }
}

noinline fn spellGroup(group: *const Group, shared: *Vocabulary, shared_joins: ?*const Joins) void {
    const entries, const texts = .{ shared.entries.ptr, shared.texts };
    const joins = if (bytes.lavish) shared_joins.?.*;
    if (features.fast) {
        fetchEntries(group, shared.entries);
        for (group.lefts[0..group.count], group.rights[0..group.count]) |left_id, right_id| {
            inline for (.{ left_id, right_id }) |id| bytes.prefetch(texts + entries[id].offset());
        }
    }
    var spelled_size = shared.spelled_size;
    defer shared.spelled_size = spelled_size;
    // Those whose seam is not in ASCII are listed for later, so that this loop has no branch to guess.
    var wide: [Group.count_max]u8 = undefined;
    var wide_count: usize = 0;
    for (group.results[0..group.count], 0..) |id, index| {
        const left = entries[group.lefts[index]].textIn(texts);
        const right = entries[group.rights[index]].textIn(texts);
        if (entries[id].offset() + entries[id].size > spelled_size) {
            const to: [*]u8 = @ptrCast(@constCast(texts + spelled_size));
            bytes.copyOver(to, @ptrCast(left.ptr), left.len);
            bytes.copyOver(to + left.len, @ptrCast(right.ptr), right.len);
            spelled_size += entries[id].size;
        }
        if (!Joins.is_built or left.len == 0 or right.len == 0) continue;
        if (!bytes.lavish) {
            shared_joins.?.add(left, right, id);
            continue;
        }
        wide[wide_count] = @intCast(index);
        wide_count += joins.addIfAscii(@backingInt(left[left.len - 1]), @backingInt(right[0])) ^ 1;
    }
    if (bytes.lavish) for (wide[0..wide_count]) |index| {
        const left, const right = .{ entries[group.lefts[index]], entries[group.rights[index]] };
        shared_joins.?.add(left.textIn(texts), right.textIn(texts), group.results[index]);
    };
}

/// Writes the text of a token that a lean vocabulary lacks, and up to 16 bytes more.
pub fn spell(merges: *const Merges, vocabulary: *const Vocabulary, id: u32, text: [*]u8) void {
    // The parts that are yet to be written, last first. None is empty, so there are no more of them than bytes.
    var parts: [limits.token_size_max]u32 = undefined;
    parts[0] = id;
    var count: usize = 1;
    var to = text;
    while (count != 0) {
        const part = parts[count - 1];
        const entry = vocabulary.entries[part];
        if (vocabulary.spells(entry)) {
            bytes.copyOver(to, vocabulary.text(part).ptr, entry.size);
            to += entry.size;
            count -= 1;
        } else {
            const number = merges.seeker.numberOf(part);
            parts[count - 1 ..][0..2].* = .{ merges.seeker.rights.at(number), merges.seeker.lefts.at(number) };
            count += 1;
        }
    }
}

/// The number of the pair's merge, or `absent`.
pub noinline fn find(merges: *const Merges, pair: u64) u32 {
    var place = merges.pairs.locate(pair);
    for (0..limits.probe_count_max) |_| {
        // The likeliest is tried first, which takes no loop.
        const least = if (features.fast) place.least() else 0;
        if (least != PairTable.absent) {
            if (features.fast and merges.pairAt(least) == pair) return least;
            for (place.bucket) |slot| {
                const number = (slot ^ place.tag()) >> 1;
                if (number < PairTable.absent and merges.pairAt(number) == pair) return number;
            }
        }
        if (place.hasSpilled() == 0) break;
        place = merges.pairs.after(place);
    }
    return PairTable.absent;
}

fn pairAt(merges: *const Merges, number: u32) u64 {
    if (merges.listed()) |all| return all[number].pair;
    return PairTable.pairOf(merges.seeker.lefts.at(number), merges.seeker.rights.at(number));
}

pub fn resultOf(merges: *const Merges, number: u32) u32 {
    return if (merges.listed()) |all| all[number].result else merges.seeker.resultOf(number);
}
