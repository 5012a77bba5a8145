//! An opened `.tok`. It lives in the caller's memory and only its `growth` ever changes.

const Tokenizer = @This();
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const utf8 = @import("../base/utf8.zig");
const File = @import("../format/File.zig");
const Numbers = @import("../format/Numbers.zig");
const Model = @import("../models/Model.zig");
const AddedTokens = @import("../tables/AddedTokens.zig");
const CharTable = @import("../tables/CharTable.zig");
const Loader = @import("../tables/Loader.zig");
const Vocabulary = @import("../tables/Vocabulary.zig");
const Step = @import("../steps/Step.zig");
const Decoder = @import("Decoder.zig");
const Growth = @import("Growth.zig");
const wide_kernel = @import("wide_kernel.zig");
const Error = status.Error;
const must = status.must;

pub const Item = extern struct {
    /// 0 for the text A, 1 for B, or else an id plus two.
    content: u32,
    type_id: u32,

    pub const first_id = 2;
};

pub const Setting = enum(u32) {
    bos_id,
    eos_id,
    pad_id,
    unknown_id,
    image_id,
    video_id,
    /// Like `pad_length`, `pad_multiple` and `stride`, it only holds its place in the file.
    pad_type_id,
    pads_left,
    pad_length,
    pad_multiple,
    truncate_length,
    truncates_left,
    truncate_strategy,
    stride,
    cls_id,
    sep_id,
    mask_id,
    model_max_length,
    cleans_up_spaces,
    uses_type_ids,
    no_post_processor,
};
pub const setting_count = @backingInt(Setting.no_post_processor) + 1;

/// Whether the model itself can make a control token: not at all, only as one of its ids, or also on the way to them.
pub const MarkerRisk = enum { none, seen, unseen };

flags: File.Flags,
alphabet: File.Alphabet,
/// It may be lean. An encoder has the one to encode with.
model: Model,
growth: if (features.fast) *Growth else void,
added: AddedTokens,
normalizer: []const Step,
pre_tokenizer: []const Step,
/// The splitting step whose pieces are cached, together with all that later steps do to them.
cached_step: usize,
decoder: Decoder,
/// For one text, and for a pair.
templates: [2][]const Item,
boundaries: ?*const CharTable,
/// The bits of `boundaries` that mark restarts.
restart_bits: if (features.tracking) u32 else void,
/// Empty in a file that knows no more than its `eos_id`.
stop_ids: if (features.has(.stream)) Numbers else void,
/// Each is its value plus one, or 0.
settings: [setting_count]u32,
metadata: []const u8,
uses_wide_kernel: bool,
marker_risk: MarkerRisk,

pub inline fn setting(tokenizer: *const Tokenizer, key: Setting) ?u32 {
    const stored = tokenizer.settings[@backingInt(key)];
    return if (stored == 0) null else stored - 1;
}

pub inline fn idCount(tokenizer: *const Tokenizer) usize {
    return tokenizer.model.vocabulary.entries.len;
}

/// Whether `id` is a token of the model or an added one.
pub inline fn knows(tokenizer: *const Tokenizer, id: u32) bool {
    return id < tokenizer.idCount() and tokenizer.model.vocabulary.entries[id].place != 0;
}

/// How many ids a template adds.
pub fn addedCount(template: []const Item) u32 {
    var count: u32 = 0;
    for (template) |item| count += @intFromBool(item.content >= Item.first_id);
    return count;
}

/// As in `transformers`: what the source says, or else true of the models that tell A from B, and wrap both in tokens
/// of their own.
pub fn usesTypeIds(tokenizer: *const Tokenizer) bool {
    if (tokenizer.setting(.uses_type_ids)) |declared| return declared != 0;
    const template = tokenizer.templates[1];
    var type_ids: u32 = 0;
    for (template) |item| type_ids |= item.type_id;
    return type_ids != 0 and addedCount(template) >= 3 and tokenizer.model.kind != .bpe;
}

/// At least what `open` takes.
pub fn memorySize(file: *const File) u64 {
    const own = @sizeOf(Tokenizer) + @sizeOf(Growth) + 2 * limits.template_item_count_max * @sizeOf(Item);
    return own + 9 * Arena.alignment + Loader.memorySize(file) + Step.memorySize(file) + Model.memorySize(file) +
        AddedTokens.memorySize(file);
}

pub fn open(file: *File, arena: *Arena) Error!*const Tokenizer {
    const tokenizer = &arena.planned(Tokenizer, 1, 0)[0];
    tokenizer.flags = file.model.flags;
    tokenizer.alphabet = file.model.alphabet;
    try tokenizer.model.open(file, arena);
    var loader: Loader = .init(file, arena);
    tokenizer.normalizer = try Step.loadAll(&loader, .normalizer);
    tokenizer.pre_tokenizer = try Step.loadAll(&loader, .pre_tokenizer);
    tokenizer.cached_step = chooseCachedStep(tokenizer.pre_tokenizer);
    if (features.has(.decode)) try tokenizer.decoder.open(&loader);
    for (&tokenizer.templates, [_]File.Kind{ .single_template, .pair_template }) |*template, kind| {
        const count = file.count(kind);
        try must(count != 0 and count % 2 == 0);
        if (count > 2 * limits.template_item_count_max) return error.LimitSteps;
        template.* = @ptrCast(loader.readAll(file.numbers(kind)));
        for (template.*) |item| {
            try must(item.content < file.model.id_count + Item.first_id and
                (item.content != 1 or kind == .pair_template));
        }
    }
    var boundaries = file.numbers(.boundaries);
    if (features.tracking and boundaries.count != 0) {
        tokenizer.boundaries = try loader.chars(boundaries.next());
        tokenizer.restart_bits = boundaries.next();
    }
    var settings = file.numbers(.settings);
    settings.fill(&tokenizer.settings);
    for (tokenizer.settings[0..@backingInt(Setting.image_id)]) |id_plus_one| {
        try must(id_plus_one <= file.model.id_count);
    }
    if (features.has(.stream)) tokenizer.stop_ids = file.numbers(.stop_ids);
    // A length to truncate to that comes with no strategy is the model's own. Older files store it only there.
    const length_max = &tokenizer.settings[@backingInt(Setting.model_max_length)];
    if (features.tracking and length_max.* == 0 and tokenizer.setting(.truncate_strategy) == null) {
        length_max.* = tokenizer.settings[@backingInt(Setting.truncate_length)];
    }
    tokenizer.metadata = file.text(.metadata);
    try tokenizer.added.open(&loader, &tokenizer.model.vocabulary);
    if (features.tracking and file.model.flags.trim_offsets) {
        tokenizer.model.trim.edge_classes = tokenizer.added.edge_classes;
    }
    if (features.has(.parts)) tokenizer.marker_risk = tokenizer.markerRisk();
    tokenizer.uses_wide_kernel = wide_kernel.isUsable();
    if (features.fast) {
        // A token that is taken whole skips the markers on the way to it, which a call may ban.
        if (tokenizer.marker_risk == .unseen and tokenizer.model.is_lean) try tokenizer.model.complete(arena);
        tokenizer.growth = &arena.planned(Growth, 1, 0)[0];
        tokenizer.growth.arena = arena.*;
    }
    return tokenizer;
}

noinline fn markerRisk(tokenizer: *const Tokenizer) MarkerRisk {
    const vocabulary = &tokenizer.model.vocabulary;
    var risk: MarkerRisk = .none;
    for (tokenizer.added.tokens) |token| {
        const entry = vocabulary.entries[token.id];
        if (!token.flags.control or !entry.is(Vocabulary.Entry.has_text)) continue;
        risk = .seen;
        // With live merges, a symbol is a character or the result of a merge.
        const may_be_symbol = !tokenizer.flags.live_merges or entry.is(Vocabulary.Entry.merged) or
            utf8.next(vocabulary.text(token.id), 0) >= entry.size;
        if (tokenizer.model.kind == .bpe and may_be_symbol) return .unseen;
    }
    return risk;
}

/// The last step that really finds words. A split at a literal after it, such as Metaspace's, is better left behind
/// the cache, unless a step in between depends on where the piece stands.
fn chooseCachedStep(steps: []const Step) usize {
    var chosen = steps.len;
    for (steps, 0..) |*step, index| {
        if (features.has(.prepend) and step.kind == .prepend and step.kind.prepend.flags.at_origin) {
            chosen = steps.len;
        }
        if (step.splits() and (chosen == steps.len or step.literal().len == 0)) chosen = index;
    }
    return chosen;
}
