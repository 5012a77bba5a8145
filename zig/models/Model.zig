//! Turns a piece into ids, by whichever of the five models the file has. A model opens lean, with only the tables that
//! it can't do without; `complete` adds the shortcuts.

const Model = @This();
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const limits = @import("../base/limits.zig");
const padding = @import("../base/padding.zig");
const Error = @import("../base/status.zig").Error;
const File = @import("../format/File.zig");
const Cache = @import("../cache/Cache.zig");
const Trim = @import("../tables/Trim.zig");
const Vocabulary = @import("../tables/Vocabulary.zig");
const Bpe = @import("bpe/Bpe.zig");
const cutting = @import("bpe/cutting.zig");
const Greedy = @import("Greedy.zig");
const Unigram = @import("unigram/Unigram.zig");
const has = features.has;

kind: File.ModelKind,
vocabulary: Vocabulary,
bpe: Bpe,
unigram: Unigram,
greedy: Greedy,
trim: Trim,
is_lean: bool,

inline fn startsPartial(file: *const File) bool {
    return has(.bpe) and file.model.kind == .bpe and Bpe.canBeLean(file);
}

pub fn memorySize(file: *const File) u64 {
    return Vocabulary.memorySize(file, startsPartial(file)) + switch (file.model.kind) {
        .bpe => if (has(.bpe)) Bpe.memorySize(file) else 0,
        .unigram => if (has(.unigram)) Unigram.memorySize(file) else 0,
        .wordpiece, .length_max => Greedy.memorySize(file),
        .wordlevel => 0,
    };
}

/// `model` starts as zeros.
pub fn open(model: *Model, file: *File, arena: *Arena) Error!void {
    const vocabulary = &model.vocabulary;
    const prefix = file.text(.prefix);
    const suffix = file.text(.suffix);
    if (@max(prefix.len, suffix.len) > limits.affix_size_max) return error.LimitTokenSize;
    model.kind = file.model.kind;
    try vocabulary.begin(file, arena, startsPartial(file));
    switch (model.kind) {
        inline else => |kind| try file.need(@field(features.Feature, @tagName(kind))),
    }
    if (has(.bpe) and model.kind == .bpe) {
        try model.bpe.open(file, arena, vocabulary, prefix, suffix);
        // With an empty part, spelling a token could take many more steps than it has bytes.
        model.is_lean = vocabulary.isPartial() and vocabulary.find(vocabulary.texts[0..0]) == limits.no_id;
    } else if (has_others) {
        try vocabulary.finish(file);
        try vocabulary.indexAll();
        if (has(.unigram) and model.kind == .unigram) {
            try model.unigram.open(file, arena, vocabulary, &model.trim);
            model.is_lean = model.unigram.filter.isOptional();
        } else if (model.isGreedy()) {
            model.greedy.open(file, vocabulary, prefix);
            model.is_lean = model.greedy.filter.isOptional();
        }
    }
    if (!model.isLean()) try model.complete(arena);
}

/// Whether the build has any model but BPE.
pub const has_others = has(.unigram) or has(.wordpiece) or has(.wordlevel) or has(.length_max);

inline fn isGreedy(model: *const Model) bool {
    return (has(.wordpiece) or has(.length_max)) and (model.kind == .wordpiece or model.kind == .length_max);
}

pub inline fn isLean(model: *const Model) bool {
    return features.fast and model.is_lean;
}

/// It changes nothing that another copy of the model reads.
pub fn complete(model: *Model, arena: *Arena) Error!void {
    model.is_lean = false;
    if (has(.bpe) and model.kind == .bpe) try model.bpe.complete(arena, &model.vocabulary);
    if (has(.unigram) and model.kind == .unigram) model.unigram.complete(arena);
    if (model.isGreedy()) model.greedy.complete(arena);
}

/// The caller gives back the scratch that this takes.
pub inline fn encode(model: *const Model, work: *Work, cache: *Cache, unpadded: *const Text) Error!void {
    const piece: padding.Piece = try work.padded(unpadded.*);
    switch (model.kind) {
        .bpe => if (has(.bpe)) {
            const whole: Text.Range = .{ .start = 0, .end = @intCast(unpadded.bytes.len) };
            try cutting.encode(&model.bpe, work, cache, &piece, .{ .ranges = &.{whole} });
        },
        .unigram => if (has(.unigram)) try model.unigram.encode(work, &piece, null),
        .wordpiece => if (has(.wordpiece)) try model.greedy.encodeWordPiece(work, &piece),
        .length_max => if (has(.length_max)) try model.greedy.encodeLengthMax(work, &piece),
        .wordlevel => if (has(.wordlevel)) {
            const size = unpadded.bytes.len;
            const id = model.vocabulary.findAllowed(work, piece.bytes(), &piece.text, 0, size);
            if (id == limits.no_id) {
                try model.vocabulary.emitUnknown(work, &piece.text, 0, size);
            } else {
                work.emit(id, &piece.text, 0, size);
            }
        },
    }
}
