//! One thread's state, and the way of a text through the stages to the model.

const Encoder = @This();
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const Output = @import("../base/Output.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const limits = @import("../base/limits.zig");
const padding = @import("../base/padding.zig");
const status = @import("../base/status.zig");
const transcoding = @import("../base/transcoding.zig");
const utf8 = @import("../base/utf8.zig");
const AddedSplitter = @import("../steps/AddedSplitter.zig");
const Step = @import("../steps/Step.zig");
const Cache = @import("../cache/Cache.zig");
const Sieve = @import("../cache/Sieve.zig");
const Model = @import("../models/Model.zig");
const cutting = @import("../models/bpe/cutting.zig");
const Tokenizer = @import("Tokenizer.zig");
const gathering = @import("gathering.zig");
const unigram_words = @import("unigram_words.zig");
const wide_kernel = @import("wide_kernel.zig");
const Error = status.Error;
const wide = wide_kernel.Calls(Encoder);

pub const Options = @import("../base/options.zig").Options;

pub const size_min = 327680;
const own_scratch_size = 252 << 10;
/// Whether a piece can be cached before its last step. The small builds for BPE have only the cache loop of that model.
const can_sift = features.fast or Model.has_others;

tokenizer: *const Tokenizer,
/// The tokenizer's own, until that has been completed. See `model`.
current_model: *const Model,
options: Options,
/// Of the call's texts; null for UTF-8.
form: ?transcoding.Form,
cache: Cache,
own_scratch: Arena,
work: Work,
/// For `tokenText`.
spelling: [if (features.fast) limits.token_size_max + padding.size else 0]u8,

/// `memory` has at least `size_min` bytes.
pub fn init(tokenizer: *const Tokenizer, memory: Arena) *Encoder {
    var arena = memory;
    const encoder = &arena.planned(Encoder, 1, null)[0];
    encoder.tokenizer = tokenizer;
    encoder.work.output.stage = &arena.planned(Output.Stage, 1, null)[0];
    encoder.current_model = &tokenizer.model;
    encoder.own_scratch = .init(arena.planned(u8, own_scratch_size, null).ptr, own_scratch_size);
    encoder.work.scratch = encoder.own_scratch;
    const wants_journal = tokenizer.model.kind == .bpe or (Cache.journals_all and tokenizer.model.kind == .unigram);
    encoder.cache = .init(&arena, tokenizer.idCount(), wants_journal);
    return encoder;
}

pub inline fn model(encoder: *const Encoder) *const Model {
    return if (features.fast) encoder.current_model else &encoder.tokenizer.model;
}

/// Says that `size` bytes are about to be encoded or spelled. Enough of them complete the model.
pub inline fn expect(encoder: *Encoder, size: usize) void {
    if (features.fast) encoder.cache.text_size +|= size;
    if (encoder.model().isLean()) encoder.current_model = encoder.tokenizer.growth.modelFor(encoder.model(), size);
}

/// The model's text for a known id. It lasts until the next one is asked for.
pub fn tokenText(encoder: *Encoder, id: u32) []const u8 {
    const entry = encoder.model().vocabulary.entries[id];
    if (encoder.model().vocabulary.isPartial()) encoder.expect(entry.size);
    const vocabulary = &encoder.model().vocabulary;
    if (!vocabulary.isPartial()) return vocabulary.text(id);
    encoder.model().bpe.merges.spell(vocabulary, id, &encoder.spelling);
    return encoder.spelling[0..entry.size];
}

/// Starts a call that reads `input`, as UTF-8.
pub fn begin(encoder: *Encoder, input: []const u8, options: Options) Error!void {
    encoder.options = options;
    encoder.form = null;
    try encoder.work.begin(input);
    encoder.work.setContinuation(options.no_prefix_space);
    const refused: Options = .{
        .no_prefix_space = features.has(.prepend) and !Work.can_continue,
        .unused = ~@as(@FieldType(Options, "unused"), 0),
    };
    if (@as(u32, @bitCast(options)) & (@as(u32, @bitCast(refused)) | form_flags) != 0) return error.BadArgument;
}

const form_shift = @bitOffsetOf(Options, "text_latin1");
/// One flag for each `transcoding.Form`, in its order.
const form_flags: u32 = 0b111 << form_shift;

/// `begin` for a call that takes its texts through `inputText`, and so accepts them in any form.
pub inline fn beginInAnyForm(encoder: *Encoder, input: []const u8, options: Options) Error!void {
    return if (features.has(.transcode)) encoder.beginWithForm(input, options) else encoder.begin(input, options);
}

fn beginWithForm(encoder: *Encoder, input: []const u8, options: Options) Error!void {
    const forms = @as(u32, @bitCast(options)) & form_flags;
    try encoder.begin(input, @bitCast(@as(u32, @bitCast(options)) ^ forms));
    if (forms == 0) return;
    if (forms & forms - 1 != 0) return error.BadArgument;
    encoder.form = @fromBackingInt(@intCast(@ctz(forms) - form_shift));
    if (!options.unit_chars) encoder.options.unit_utf16 = true;
}

/// One of the caller's texts, as valid UTF-8. If it had another form, it is now in scratch.
pub inline fn inputText(encoder: *Encoder, input: []const u8, offset: usize) Error!Text {
    if (!features.has(.transcode) or encoder.form == null) return encoder.validText(input, offset);
    return whole(try encoder.transcoded(input));
}

/// The caller's text in UTF-8, for a call that validates only as much as it reads.
pub fn transcoded(encoder: *Encoder, input: []const u8) Error![]const u8 {
    const form = (if (features.has(.transcode)) encoder.form else null) orelse return input;
    if (input.len % form.unitSize() != 0) return error.BadArgument;
    // The other half of a pair may be in the text that follows.
    const is_cut = encoder.options.text_continues and form == .utf16 and input.len != 0 and
        transcoding.isHighSurrogate(@as(u32, input[input.len - 1]) << 8);
    const units = input[0 .. input.len - @as(usize, if (is_cut) 2 else 0)];
    var text = units;
    if (encoder.isWide()) {
        try status.check(wide.get("toUtf8")(&encoder.work.scratch, &text, @backingInt(form)));
    } else {
        text = try transcoding.toUtf8(&encoder.work.scratch, units, form);
    }
    // A text is allowed at least the work that its UTF-8 would be.
    try encoder.work.fuel.allow(text.len -| input.len);
    return text;
}

inline fn isWide(encoder: *const Encoder) bool {
    return wide_kernel.exists and encoder.tokenizer.uses_wide_kernel;
}

pub inline fn validSize(encoder: *const Encoder, bytes: []const u8) usize {
    if (encoder.isWide()) return wide.get("validSize")(bytes.ptr, bytes.len);
    return utf8.validSize(bytes);
}

/// `bytes` as a text, if it is valid. `offset` is what it starts at, for the error.
pub fn validText(encoder: *Encoder, bytes: []const u8, offset: usize) error{InvalidUtf8}!Text {
    const valid_size = encoder.validSize(bytes);
    if (valid_size != bytes.len) {
        encoder.work.detail = offset + valid_size;
        return error.InvalidUtf8;
    }
    return whole(bytes);
}

inline fn whole(bytes: []const u8) Text {
    return .{
        .bytes = bytes,
        .origin_size = if (features.has(.prepend) and bytes.len != 0) utf8.next(bytes, 0) else 0,
    };
}

/// Outputs one text or two in their template.
pub fn encodeInTemplate(encoder: *Encoder, texts: []const Text) Error!void {
    const work = &encoder.work;
    for (encoder.tokenizer.templates[texts.len - 1]) |item| {
        if (item.content < Tokenizer.Item.first_id) {
            try encoder.encode(&texts[item.content]);
        } else if (!encoder.options.no_special_tokens) {
            work.output.push(item.content - Tokenizer.Item.first_id);
        }
    }
}

/// Outputs the ids of a text, with no template.
pub fn encode(encoder: *Encoder, text: *const Text) Error!void {
    // Each text of a pair may lie anywhere. Those of a batch could be read on into the next, but that gains little.
    encoder.work.input_end = @intFromPtr(text.bytes.ptr) + text.bytes.len;
    return encoder.encodeFrom(.added_tokens, text);
}

/// Where on its way a text stands.
pub const Stage = enum(u8) { added_tokens, normalizer, pre_tokenizer };

pub fn encodeFrom(encoder: *Encoder, stage: Stage, text: *const Text) Error!void {
    encoder.expect(text.bytes.len);
    if (encoder.isWide()) {
        return status.check(wide.get("encode")(encoder, @backingInt(stage), text));
    }
    return encoder.encodeHere(stage, text);
}

pub inline fn encodeHere(encoder: *Encoder, stage: Stage, text: *const Text) Error!void {
    if (features.has(.parts) and stage == .pre_tokenizer) return encoder.preTokenize(0, text);
    if (features.has(.parts) and stage == .normalizer) return encoder.normalizeAndSplit(text);
    const tokenizer, const work = .{ encoder.tokenizer, &encoder.work };
    if (try gathering.serves(tokenizer, work, text)) {
        return gathering.encode(tokenizer, &encoder.model().bpe, work, &encoder.cache, text, encoder.options.split_special_tokens);
    }
    return encoder.splitAdded(text, false);
}

/// Splits out the raw or the normalized added tokens, and sends the gaps on.
fn splitAdded(encoder: *Encoder, text: *const Text, normalized: bool) Error!void {
    const skips_special = encoder.options.split_special_tokens;
    var splitter: AddedSplitter = .init(&encoder.tokenizer.added, text, normalized, skips_special);
    while (true) {
        const gap_start = splitter.taken;
        const match = if (features.has(.added_tokens)) splitter.next(&encoder.work) else null;
        const gap_end = if (match) |found| found.start else text.bytes.len;
        if (gap_start < gap_end) {
            const mark = encoder.work.scratch.top;
            defer encoder.work.scratch.top = mark;
            const gap = text.slice(gap_start, gap_end);
            try if (normalized) encoder.preTokenize(0, &gap) else encoder.normalizeAndSplit(&gap);
        }
        const found = match orelse return;
        encoder.tokenizer.model.trim.emit(&encoder.work, found.id, text, found.start, found.end);
        encoder.work.output.endPiece();
    }
}

pub fn normalize(encoder: *Encoder, text: *Text) Error!void {
    if (Step.any_rewrites) try Step.changeAll(encoder.tokenizer.normalizer, &encoder.work, text);
}

/// Takes a gap between raw added tokens the rest of the way.
fn normalizeAndSplit(encoder: *Encoder, gap: *const Text) Error!void {
    var text = gap.*;
    try encoder.normalize(&text);
    return encoder.splitAdded(&text, true);
}

/// Runs the pre-tokenizer from `first_step` on, and then the model.
noinline fn preTokenize(encoder: *Encoder, first_step: usize, piece: *const Text) Error!void {
    const work = &encoder.work;
    const tokenizer = encoder.tokenizer;
    const mark = work.scratch.top;
    defer work.scratch.top = mark;
    var text = piece.*;
    for (tokenizer.pre_tokenizer[first_step..], first_step..) |*step, index| {
        if (step.splits()) return encoder.splitAndEncode(index, &text);
        try step.change(work, &text);
        if (text.bytes.len == 0) return;
    }
    try encoder.model().encode(work, &encoder.cache, &text);
    work.output.endPiece();
}

noinline fn splitAndEncode(encoder: *Encoder, index: usize, text: *const Text) Error!void {
    const work = &encoder.work;
    const is_bpe = encoder.tokenizer.model.kind == .bpe;
    const batch_size = if (is_bpe) Sieve.batchSize(&work.scratch) else Sieve.batch_size_min;
    const room = try work.scratch.alloc(Text.Range, batch_size);
    const step = &encoder.tokenizer.pre_tokenizer[index];
    const cached_step = if (can_sift) encoder.tokenizer.cached_step else encoder.tokenizer.pre_tokenizer.len - 1;
    var cursor: Step.Cursor = .{};
    while (cursor.at < text.bytes.len) {
        const pieces = room[0..try step.nextPieces(work, text.bytes, &cursor, room)];
        // The cache knows pieces only with their prefix, and does not say where they end.
        const tells_ends = features.has(.model_inputs) and encoder.options.word_ids;
        const is_cached = index == cached_step and !tells_ends;
        for (pieces, 0..) |range, done| {
            const piece = text.slice(range.start, range.end);
            if (is_cached and !work.continues(&piece)) break try encoder.encodeCached(text, pieces[done..]);
            try encoder.preTokenize(index + 1, &piece);
        }
    }
}

noinline fn encodeCached(encoder: *Encoder, source: *const Text, pieces: []Text.Range) Error!void {
    const work = &encoder.work;
    const tokenizer = encoder.tokenizer;
    const mark = work.scratch.top;
    defer work.scratch.top = mark;
    const end = pieces[pieces.len - 1].end;
    // If the text has to be copied, then only this batch's part of it.
    const start = if (work.canOverread(source.bytes[0..end])) 0 else pieces[0].start;
    if (start != 0) moveToStart(pieces);
    const text: padding.Piece = try work.padded(source.slice(start, end));
    // BPE has a cache loop of its own, which is faster.
    const is_last = tokenizer.cached_step + 1 == tokenizer.pre_tokenizer.len;
    if (features.has(.bpe) and (!can_sift or (tokenizer.model.kind == .bpe and is_last))) {
        const bpe = &encoder.model().bpe;
        return cutting.encode(bpe, work, &encoder.cache, &text, .{ .ranges = pieces, .are_words = true });
    }
    return encoder.encodeSifted(&text, pieces);
}

noinline fn encodeSifted(encoder: *Encoder, text: *const padding.Piece, pieces: []const Text.Range) Error!void {
    var sieve: Sieve.Built = undefined;
    try sieve.init(&encoder.cache, &encoder.work, text, pieces, .piece);
    if (unigram_words.serves(encoder.tokenizer)) {
        try unigram_words.encodeMisses(encoder.tokenizer, &encoder.model().unigram, &sieve, text);
    } else {
        try encoder.encodeMisses(&sieve, &text.text);
    }
    sieve.finish();
}

noinline fn moveToStart(pieces: []Text.Range) void {
    const start = pieces[0].start;
    for (pieces) |*piece| piece.* = .{ .start = piece.start - start, .end = piece.end - start };
}

noinline fn encodeMisses(encoder: *Encoder, sieve: *Sieve.Built, text: *const Text) Error!void {
    for (sieve.misses) |miss| {
        const piece = sieve.pieceOf(miss);
        sieve.reach(miss);
        if (sieve.recall(miss)) continue;
        try encoder.preTokenize(encoder.tokenizer.cached_step + 1, &text.slice(piece.start, piece.end));
        sieve.remember(miss);
    }
}
