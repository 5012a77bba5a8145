//! The merges of a BPE model, and the two loops that apply them.

const Merges = @This();
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const File = @import("../format/File.zig");
const Runs = @import("../format/Runs.zig");
const Vocabulary = @import("../tables/Vocabulary.zig");
const Joins = @import("Joins.zig");
const PairTable = @import("PairTable.zig");
const absent = PairTable.absent;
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
    const ranks = try arena.alloc(u32, stored_ranks.count);
    stored_ranks.fill(ranks);
    for (ranks, 0..) |rank, index| try must(rank <= index);
    const results = if (resultsAscend(file)) null else (try arena.alloc(u32, lefts.count)).ptr;
    var pairs: PairTable = try .init(arena, lefts.count);
    merges.* = .{ .pairs = pairs, .results = results, .ranks = if (ranks.len == 0) null else ranks.ptr };
    const merged_flag: u32 = if (file.model.flags.live_merges) Vocabulary.Entry.merged else 0;
    for (0..lefts.count) |index| {
        const left = lefts.nextInline();
        const right = rights.nextInline();
        const result = try runs.next(vocabulary.entries.len);
        try must(vocabulary.hasText(left) and vocabulary.hasText(right));
        const left_text = vocabulary.text(left);
        const right_text = vocabulary.text(right);
        if (!vocabulary.hasText(result)) try vocabulary.join(result, left_text, right_text);
        vocabulary.entries[result].place |= merged_flag;
        if (left_text.len != 0 and right_text.len != 0) joins.add(left_text, right_text);
        if (results) |all| all[index] = result;
        try pairs.put(left, right, if (results == null) result else @intCast(index));
    }
    try runs.finish();
}

inline fn resultOf(merges: *const Merges, value: u32) u32 {
    return if (merges.results) |results| results[value] else value;
}

const group_size = 16;

inline fn least(keys: *const [group_size]u32) u32 {
    if (bytes.simd) return @reduce(.Min, @as(@Vector(group_size, u32), keys.*));
    var result = keys[0];
    for (keys[1..]) |key| result = @min(result, key);
    return result;
}

const position_bits = 6;
pub const short_count_max = (1 << position_bits) - 2;

/// Merges `symbols[1..][0..count]`, which stand between two `no_id`, and outputs what is left. A key is a pair's rank
/// above its position, so the least key is the next merge; a mask of the symbols that remain finds the neighbours.
pub fn applyShort(merges: *const Merges, work: *Work, symbols: [*]u32, count: usize) void {
    const none = absent << position_bits;
    const pairs = merges.pairs;
    var keys: [1 << position_bits]u32 = undefined;
    const group_count = count / group_size + 1;
    for (0..group_count) |group| keys[group * group_size ..][0..group_size].* = @splat(none);
    for (1..count) |at| keys[at] = pairs.get(symbols[at], symbols[at + 1]) << position_bits | @as(u32, @intCast(at));
    var remaining = ~@as(u64, 0) >> @intCast(62 - count);
    while (true) {
        var key = least(keys[0..group_size]);
        for (1..group_count) |group| key = @min(key, least(keys[group * group_size ..][0..group_size]));
        if (key >= none) break;
        const at: u6 = @truncate(key);
        const result = merges.resultOf(key >> position_bits);
        const later = remaining & ~@as(u64, 1) << at;
        const gone = @ctz(later);
        const after = @ctz(later & later - 1);
        const before = 63 - @clz(remaining & (@as(u64, 1) << at) - 1);
        remaining ^= later & 0 -% later;
        symbols[at] = result;
        keys[gone] = none;
        keys[at] = pairs.get(result, symbols[after]) << position_bits | at;
        keys[before] = pairs.get(symbols[before], result) << position_bits | before;
    }
    if (work.staged >= Work.stage_size) work.flush();
    var staged = work.staged;
    remaining &= (@as(u64, 2) << @intCast(count)) - 2;
    while (remaining != 0) : (remaining &= remaining - 1) {
        work.stage[staged] = symbols[@ctz(remaining)];
        staged += 1;
    }
    work.staged = staged;
}

/// Merges any number of symbols, in n log n time and with five bytes more for each. A tree holds the least rank of
/// every 16 pairs, and of every 16 of those. It also serves equal ranks, offsets and untrusted text.
pub const Long = struct {
    merges: *const Merges,
    vocabulary: *const Vocabulary,
    work: *Work,
    piece: *const Text,
    /// `no_id` where a symbol has joined the one before.
    symbols: []u32,
    /// Where each symbol starts in the piece, and where the last ends; only for tracked text.
    starts: [*]const u32,
    levels: [8][*]u32 = undefined,
    level_count: usize = 0,

    pub fn apply(long: *Long) Arena.Error!void {
        const symbols = long.symbols;
        var size = symbols.len;
        while (true) {
            long.levels[long.level_count] = (try long.work.scratch.filled(u32, size + 1, 0xFF)).ptr;
            long.level_count += 1;
            if (size <= 1) break;
            size = (size + group_size - 1) / group_size;
        }
        for (0..symbols.len) |at| long.update(at);
        while (long.nextMerge()) |at| {
            const gone = long.after(at);
            symbols[at] = long.merges.resultOf(long.pair(at, gone));
            symbols[gone] = no_id;
            long.setRank(gone, no_rank);
            long.update(at);
            var before = at;
            while (before > 0) {
                before -= 1;
                if (symbols[before] != no_id) break long.update(before);
            }
        }
        var at: usize = 0;
        while (at < symbols.len) {
            const next = long.after(at);
            if (long.piece.tracked() == null) long.work.push(symbols[at]) else long.work.emit(symbols[at], long.piece, long.starts[at], long.starts[next]);
            at = next;
        }
    }

    const no_rank = 0xFFFFFFFF;

    fn after(long: *const Long, at: usize) usize {
        var next = at + 1;
        while (next < long.symbols.len and long.symbols[next] == no_id) next += 1;
        return next;
    }

    fn pair(long: *const Long, at: usize, next: usize) u32 {
        return if (next == long.symbols.len) absent else long.merges.pairs.get(long.symbols[at], long.symbols[next]);
    }

    fn update(long: *Long, at: usize) void {
        const next = long.after(at);
        const value = long.pair(at, next);
        const banned = value != absent and long.work.guards() and
            long.vocabulary.bans(long.work, long.merges.resultOf(value), long.piece, long.starts[at], long.starts[long.after(next)]);
        long.setRank(at, if (value == absent or banned) no_rank else if (long.merges.ranks) |ranks| ranks[value] else value);
    }

    fn setRank(long: *Long, position: usize, new_rank: u32) void {
        var at = position;
        var rank = new_rank;
        for (long.levels[0..long.level_count]) |level| {
            if (level[at] == rank) return;
            level[at] = rank;
            at /= group_size;
            rank = least(level[at * group_size ..][0..group_size]);
        }
    }

    /// The leftmost pair of the least rank.
    fn nextMerge(long: *const Long) ?usize {
        var depth = long.level_count - 1;
        const rank = long.levels[depth][0];
        if (rank == no_rank) return null;
        var at: usize = 0;
        while (depth > 0) {
            depth -= 1;
            at *= group_size;
            while (long.levels[depth][at] != rank) at += 1;
        }
        return at;
    }
};
