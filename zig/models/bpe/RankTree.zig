//! Merges any number of symbols, in n log n time and with five more bytes for each. A tree holds the least rank of
//! every 16 pairs, and of every 16 of those. It also serves equal ranks, offsets and untrusted text.

const RankTree = @This();
const features = @import("../../features.zig");
const Text = @import("../../base/Text.zig");
const Work = @import("../../base/Work.zig");
const bytes = @import("../../base/bytes.zig");
const limits = @import("../../base/limits.zig");
const padding = @import("../../base/padding.zig");
const Error = @import("../../base/status.zig").Error;
const Bpe = @import("Bpe.zig");
const PairTable = @import("PairTable.zig");
const absent = PairTable.absent;
const no_id = limits.no_id;

const group_size = 16;

bpe: *const Bpe,
work: *Work,
piece: *const Text,
/// Symbols that have joined the one before leave a hole. Its first and last place hold `no_id` plus its width.
symbols: []u32,
/// Where each symbol starts in the piece, and where the last ends; only for tracked text.
starts: [*]const u32,
levels: [9][*]u32,
level_count: usize,

/// The caller gives back the scratch that this takes.
pub noinline fn merge(tree: *RankTree, bpe: *const Bpe, work: *Work, padded: *const padding.Piece) Error!void {
    const piece = &padded.text;
    const count_max = bpe.speller.countMax(piece.bytes.len);
    if (count_max > 2 * limits.input_size_max) return error.LimitInputSize;
    const room = try work.scratch.alloc(u32, @intCast(count_max));
    const starts = if (piece.tracked() == null) null else (try work.scratch.alloc(u32, room.len + 1)).ptr;
    const symbols = room[0..bpe.speller.spell(work, padded, room.ptr, starts)];
    tree.* = .{
        .bpe = bpe,
        .work = work,
        .piece = piece,
        .symbols = symbols,
        .starts = starts orelse room.ptr,
        .levels = undefined,
        .level_count = 0,
    };
    if (features.tracking and work.tracking == .offsets) {
        tree.piece = try bpe.speller.shiftAsReference(work, piece, symbols, starts.?);
    }
    var size = symbols.len;
    while (true) {
        tree.levels[tree.level_count] = (try tree.work.scratch.filled(u32, size + 1, 0xFF)).ptr;
        tree.level_count += 1;
        if (size <= 1) break;
        size = (size + group_size - 1) / group_size;
    }
    for (0..symbols.len) |at| tree.update(at);
    while (tree.nextMerge()) |at| {
        const gone = tree.after(at);
        symbols[at] = bpe.merges.resultOf(if (bpe.merges.ranks == null) tree.levels[0][at] else tree.pair(at, gone));
        const end = tree.after(gone);
        symbols[at + 1] = @intCast(no_id + end - (at + 1));
        symbols[end - 1] = symbols[at + 1];
        tree.setRank(gone, no_rank);
        tree.update(at);
        if (at > 0) tree.update(at - 1 - (symbols[at - 1] -| no_id));
    }
}

pub noinline fn emit(tree: *const RankTree) void {
    const symbols = tree.symbols;
    var at: usize = 0;
    while (at < symbols.len) {
        const next = tree.after(at);
        if (tree.piece.tracked() == null) {
            tree.work.output.push(symbols[at]);
        } else {
            tree.work.emit(symbols[at], tree.piece, tree.starts[at], tree.starts[next]);
        }
        at = next;
    }
}

/// What `Vocabulary.find` gives once the model is complete, where it now gives `stored_id`.
pub fn findUnspelled(bpe: *const Bpe, work: *Work, text: padding.Bytes, stored_id: u32) Error!u32 {
    const mark = work.scratch.top;
    defer work.scratch.top = mark;
    const tracking = work.tracking;
    work.tracking = .off;
    defer work.tracking = tracking;
    var tree: RankTree = undefined;
    try tree.merge(bpe, work, &.untracked(text));
    if (tree.symbols.len < 2) return stored_id;
    const id = tree.symbols[0];
    const entry = bpe.vocabulary.entries[id];
    const is_token = tree.after(0) == tree.symbols.len and entry.size == text.len;
    return if (is_token and (stored_id == no_id or id > stored_id)) id else stored_id;
}

const no_rank = 0xFFFFFFFF;

pub fn after(tree: *const RankTree, at: usize) usize {
    const next = at + 1;
    return if (next == tree.symbols.len) next else next + (tree.symbols[next] -| no_id);
}

fn pair(tree: *const RankTree, at: usize, next: usize) u32 {
    if (next == tree.symbols.len) return absent;
    return tree.bpe.merges.find(PairTable.pairOf(tree.symbols[at], tree.symbols[next]));
}

fn update(tree: *RankTree, at: usize) void {
    const next = tree.after(at);
    const number = tree.pair(at, next);
    if (number == absent or tree.isBanned(number, at, next)) return tree.setRank(at, no_rank);
    tree.setRank(at, if (tree.bpe.merges.ranks) |ranks| ranks[number] else number);
}

inline fn isBanned(tree: *const RankTree, number: u32, at: usize, next: usize) bool {
    if (!tree.work.tracking.guards()) return false;
    const result = tree.bpe.merges.resultOf(number);
    return tree.bpe.vocabulary.bans(tree.work, result, tree.piece, tree.starts[at], tree.starts[tree.after(next)]);
}

fn setRank(tree: *RankTree, position: usize, new_rank: u32) void {
    var at = position;
    var rank = new_rank;
    for (tree.levels[0..tree.level_count]) |level| {
        if (level[at] == rank) return;
        level[at] = rank;
        at /= group_size;
        rank = bytes.least(group_size, level[at * group_size ..][0..group_size]);
    }
}

/// The leftmost pair of the least rank.
noinline fn nextMerge(tree: *const RankTree) ?usize {
    var depth = tree.level_count - 1;
    const rank = tree.levels[depth][0];
    if (rank == no_rank) return null;
    var at: usize = 0;
    while (depth > 0) {
        depth -= 1;
        at *= group_size;
        while (tree.levels[depth][at] != rank) at += 1;
    }
    return at;
}
