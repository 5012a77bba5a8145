//! Gemma's newlines are added tokens, so each line would be a batch of its own. Where no step changes the gaps between
//! added tokens, many gaps go to BPE together, with an insertion in the place of each token. Each gap is still
//! a piece of its own, so its ids are what they would be alone.

const features = @import("../features.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const Error = @import("../base/status.zig").Error;
const Cache = @import("../cache/Cache.zig");
const Bpe = @import("../models/bpe/Bpe.zig");
const Fragments = @import("../models/bpe/Fragments.zig");
const cutting = @import("../models/bpe/cutting.zig");
const AddedSplitter = @import("../steps/AddedSplitter.zig");
const Matcher = @import("../tables/Matcher.zig");
const Tokenizer = @import("Tokenizer.zig");

const piece_count_max = 256;

pub inline fn serves(tokenizer: *const Tokenizer, work: *Work, text: *const Text) Error!bool {
    if (!features.fast or !features.has(.bpe) or !features.has(.added_tokens)) return false;
    if (tokenizer.model.kind != .bpe or tokenizer.pre_tokenizer.len != 0 or text.tracked() != null) return false;
    if (tokenizer.added.groups[1].first_byte_count != 0) return false;
    for (tokenizer.normalizer) |*step| {
        var cursor: Matcher.Cursor = null;
        if (step.literal().len == 0 or try step.kind.replace.matcher.next(work, text.bytes, &cursor) != null) {
            return false;
        }
    }
    return true;
}

pub noinline fn encode(
    tokenizer: *const Tokenizer,
    bpe: *const Bpe,
    work: *Work,
    cache: *Cache,
    unpadded: *const Text,
    split_special_tokens: bool,
) Error!void {
    const mark = work.scratch.top;
    defer work.scratch.top = mark;
    const padded = try work.padded(.{ .bytes = unpadded.bytes });
    const text = &padded.text;
    var splitter: AddedSplitter = .init(&tokenizer.added, text, false, split_special_tokens);
    var pieces: [piece_count_max]Text.Range = undefined;
    var ids: [piece_count_max]u32 = undefined;
    var is_done = false;
    while (!is_done) {
        var count: usize = 0;
        var id_count: usize = 0;
        while (!is_done and count + 2 <= pieces.len) {
            const gap_start: u32 = @intCast(splitter.taken);
            const match = splitter.next(work);
            const gap_end: u32 = @intCast(if (match) |found| found.start else text.bytes.len);
            pieces[count] = .{ .start = gap_start, .end = gap_end };
            count += @intFromBool(gap_start < gap_end);
            is_done = match == null;
            ids[id_count] = (match orelse break).id;
            id_count += 1;
            pieces[count] = Fragments.insertionAt(gap_end);
            count += 1;
        }
        const batch_mark = work.scratch.top;
        defer work.scratch.top = batch_mark;
        if (count == 0) continue;
        try cutting.encode(bpe, work, cache, &padded, .{ .ranges = pieces[0..count], .inserted = &ids });
    }
}
