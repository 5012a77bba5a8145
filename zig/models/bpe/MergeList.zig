//! The merges of a BPE model by their numbers, read where they lie in the file.

const MergeList = @This();
const features = @import("../../features.zig");
const Arena = @import("../../base/Arena.zig");
const limits = @import("../../base/limits.zig");
const status = @import("../../base/status.zig");
const File = @import("../../format/File.zig");
const Numbers = @import("../../format/Numbers.zig");
const Runs = @import("../../format/Runs.zig");
const PairTable = @import("PairTable.zig");

/// Runs are searched one by one, so only a short list of them will do.
const run_count_max = 1024;

pub const Merge = packed struct(u64) {
    /// As `PairTable.pairOf` gives it.
    pair: u42,
    result: u22,
};

lefts: Numbers,
rights: Numbers,
results: Runs,
id_count: usize,
/// Each place's id, if the file names places.
placed_ids: ?[*]const u32,

pub inline fn init(file: *const File, placed_ids: [*]const u32) MergeList {
    return .{
        .lefts = file.numbers(.merge_lefts),
        .rights = file.numbers(.merge_rights),
        .results = .{ .numbers = file.numbers(.merge_runs) },
        .id_count = file.model.id_count,
        .placed_ids = if (file.count(.id_swaps) == 0) null else placed_ids,
    };
}

/// Some merges, which are taken in together so that their reads of memory overlap.
pub const Group = struct {
    pub const count_max = 128;

    first: u32,
    count: u32,
    lefts: [count_max]u32,
    rights: [count_max]u32,
    results: [count_max]u32,
};

/// Reads the next group, and writes it to its place in `all` too. Parts are not validated.
pub noinline fn read(list: *MergeList, group: *Group, all: ?[*]Merge) status.Error!void {
    const count = @min(Group.count_max, list.lefts.left());
    group.first = list.lefts.index;
    group.count = count;
    list.lefts.fill(&group.lefts);
    list.rights.fill(&group.rights);
    try list.results.fill(group.results[0..count], list.id_count);
    if (list.placed_ids) |placed| for ([_][*]u32{ &group.lefts, &group.rights, &group.results }) |places| {
        for (places[0..count]) |*place| {
            try status.must(place.* < list.id_count);
            place.* = placed[place.*];
        }
    };
    for (((all orelse if (features.fast) return else unreachable) + group.first)[0..count], 0..) |*merge, index| {
        const pair = PairTable.pairOf(group.lefts[index], group.rights[index]);
        merge.* = @bitCast(@as(u64, group.results[index]) << 2 * limits.id_bits | pair);
    }
}

/// Finds any one merge without reading those before it.
pub const Seeker = struct {
    lefts: Numbers,
    rights: Numbers,
    runs: []const [2]u32,

    pub const memory_size = 8 * run_count_max;

    pub fn serves(file: *const File) bool {
        const flags = file.numbers(.merge_lefts).flags | file.numbers(.merge_rights).flags;
        return flags <= File.skippable and file.count(.id_swaps) == 0 and file.count(.merge_runs) <= 2 * run_count_max;
    }

    pub inline fn init(list: *const MergeList, arena: *Arena) Seeker {
        var numbers = list.results.numbers;
        const runs = arena.planned([2]u32, numbers.count / 2, null);
        numbers.fill(@ptrCast(runs));
        return .{ .lefts = list.lefts, .rights = list.rights, .runs = runs };
    }

    pub fn resultOf(seeker: *const Seeker, number: u32) u32 {
        var id, var rest = [2]u32{ 0, number };
        for (seeker.runs) |run| {
            id +%= run[0];
            if (rest < run[1]) break;
            id +%= run[1];
            rest -= run[1];
        }
        return id + rest;
    }

    /// The first merge that makes `id`. There is one.
    pub inline fn numberOf(seeker: *const Seeker, id: u32) u32 {
        var rest, var number = [2]u32{ id, 0 };
        for (seeker.runs) |run| {
            rest -%= run[0];
            if (rest < run[1]) break;
            rest -%= run[1];
            number += run[1];
        }
        return number + rest;
    }
};
