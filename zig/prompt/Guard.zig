//! Encodes a text of trusted and untrusted stretches as one, such that untrusted text can neither make a marker (a
//! control token) nor remove one.
//!
//! Making. The search for added tokens passes over a marker that touches untrusted text. So do the models, where the
//! text has spans that lead back to its source. Spans are slow, so a gap between added tokens is first encoded without
//! them. If no marker and no unknown token comes of that, banning the markers would have changed nothing: a best path
//! or a longest match stays so when others are taken away. Only BPE can make a marker and then merge it away unseen.
//!
//! Removing. A neighbour can join a marker's last character in the normalizer, overlap it with another token, or make
//! it part of a word. Whatever the way, its stretch then has fewer markers than it has alone, and is encoded apart.

const Guard = @This();
const features = @import("../features.zig");
const Stretches = @import("../base/Stretches.zig");
const Text = @import("../base/Text.zig");
const Error = @import("../base/status.zig").Error;
const Tracking = @import("../base/tracking.zig").Tracking;
const AddedSplitter = @import("../steps/AddedSplitter.zig");
const Entry = @import("../tables/Vocabulary.zig").Entry;
const Encoder = @import("../tokenizer/Encoder.zig");

const Tally = struct {
    /// The markers of a trusted stretch by itself, less those found in it in the whole.
    lost: i32,
    is_apart: bool,
};

encoder: *Encoder,
stretches: Stretches,
/// One for each stretch.
tallies: []Tally,
/// `trust`, or `trust_with_places`.
tracking: Tracking,
/// The stretch whose markers are being counted, with no output.
alone: ?usize = null,

/// `text` is a part of the prompt, and ends where the last of the stretches does.
pub fn encode(encoder: *Encoder, text: *const Text, stretches: Stretches, tracking: Tracking) Error!void {
    const work = &encoder.work;
    const tallies = try work.scratch.filled(Tally, stretches.ends.len, 0);
    var guard: Guard = .{ .encoder = encoder, .stretches = stretches, .tallies = tallies, .tracking = tracking };
    work.stretches = &guard.stretches;
    const output_mark = work.output.mark();
    while (!try guard.attempt(text)) {
        work.output.rewind(output_mark);
        try work.fuel.spend(text.bytes.len);
    }
}

/// Returns whether every marker was kept. If not, more stretches have been set apart.
fn attempt(guard: *Guard, text: *const Text) Error!bool {
    const offset = text.bytes.ptr - guard.stretches.origin;
    const ends = guard.stretches.ends;
    var start: usize = 0;
    for (ends, 0..) |end, index| {
        const is_last = index + 1 == ends.len;
        if (!is_last and !guard.tallies[index + index % 2].is_apart) continue;
        try guard.split(&text.slice(start, end - offset), false);
        start = end - offset;
    }
    var all_kept = true;
    defer guard.alone = null;
    start = 0;
    for (ends, guard.tallies, 0..) |end, *tally, index| {
        guard.alone = index;
        if (Stretches.isTrusted(index)) try guard.split(&text.slice(start, end - offset), false);
        if (tally.lost > 0 and !tally.is_apart) tally.is_apart, all_kept = .{ true, false };
        tally.lost = 0;
        start = end - offset;
    }
    return all_kept;
}

/// Splits out the raw or the normalized added tokens, as `Encoder` does, and counts the markers among them.
fn split(guard: *Guard, text: *const Text, normalized: bool) Error!void {
    const work = &guard.encoder.work;
    const tokenizer = guard.encoder.tokenizer;
    var splitter: AddedSplitter = .init(&tokenizer.added, text, normalized, false);
    while (true) {
        work.tracking = if (guard.alone == null) guard.tracking else .off;
        const gap_start = splitter.taken;
        const match = if (features.has(.added_tokens)) splitter.next(work) else null;
        const gap_end = if (match) |found| found.start else text.bytes.len;
        if (gap_start < gap_end) {
            const mark = work.scratch.top;
            defer work.scratch.top = mark;
            var gap = text.slice(gap_start, gap_end);
            if (!normalized and tokenizer.added.has_normalized_control) {
                try guard.normalize(&gap, gap_start == 0);
                try guard.split(&gap, true);
            } else if (guard.alone == null) {
                try guard.encodeGap(&gap, if (normalized) .pre_tokenizer else .normalizer);
            }
        }
        const found = match orelse return;
        const is_marker = @intFromBool(tokenizer.model.vocabulary.entries[found.id].is(Entry.control));
        if (guard.alone) |index| {
            guard.tallies[index].lost += is_marker;
            continue;
        }
        // The match may have taken in whitespace; its own text ends at `splitter.at`.
        const last_byte = guard.stretches.place(text, splitter.at - 1, splitter.at);
        guard.tallies[guard.stretches.indexAt(last_byte.start)].lost -= is_marker;
        work.tracking = guard.tracking;
        work.emitAt(found.id, guard.stretches.place(text, found.start, found.end));
    }
}

fn normalize(guard: *Guard, gap: *Text, is_first: bool) Error!void {
    for (guard.encoder.tokenizer.normalizer) |*step| {
        if (guard.alone == null) try guard.addSpans(gap);
        // In the whole text a stretch gets no prefix, so a marker that needs one is not the stretch's own.
        const is_left_out = guard.alone != null and is_first and step.kind == .prepend;
        if (!is_left_out and gap.bytes.len != 0) try step.change(&guard.encoder.work, gap);
    }
}

fn addSpans(guard: *Guard, gap: *Text) Error!void {
    if (gap.tracked() != null) return;
    const spans = try guard.encoder.work.scratch.alloc(Text.Range, gap.bytes.len);
    for (spans, gap.bytes.ptr - guard.stretches.origin..) |*span, position| {
        span.* = .{ .start = @intCast(position), .end = @intCast(position + 1) };
    }
    gap.spans = spans.ptr;
}

fn encodeGap(guard: *Guard, gap: *Text, stage: Encoder.Stage) Error!void {
    const encoder = guard.encoder;
    const output = &encoder.work.output;
    const risk = if (guard.stretches.touchesUntrusted(gap, 0, gap.bytes.len)) encoder.tokenizer.marker_risk else .none;
    if (guard.tracking == .trust and risk != .unseen) {
        const mark = output.mark();
        encoder.work.tracking = .off;
        try encoder.encodeFrom(stage, &.{ .bytes = gap.bytes, .origin_size = gap.origin_size });
        if (risk == .none or guard.isHarmless(mark)) return;
        output.rewind(mark);
    }
    encoder.work.tracking = guard.tracking;
    try guard.addSpans(gap);
    try encoder.encodeFrom(stage, gap);
}

/// Whether the ids since `mark` can be seen to hold no marker and no unknown token.
fn isHarmless(guard: *Guard, mark: usize) bool {
    const vocabulary = &guard.encoder.tokenizer.model.vocabulary;
    for (guard.encoder.work.output.since(mark) orelse return false) |id| {
        if (id == vocabulary.unknown_id or vocabulary.entries[id].is(Entry.control)) return false;
    }
    return true;
}
