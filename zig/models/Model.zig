//! Turns a piece into ids, by whichever of the five models the file has.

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
const PrefixFilter = @import("../tables/PrefixFilter.zig");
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

pub fn memorySize(file: *const File) u64 {
    return Vocabulary.memorySize(file) + switch (file.model.kind) {
        .bpe => if (has(.bpe)) Bpe.memorySize(file) else 0,
        .unigram => if (has(.unigram)) Unigram.memorySize(file) else 0,
        .wordpiece, .length_max => PrefixFilter.memorySize(file.model.id_count),
        .wordlevel => 0,
    };
}

pub fn open(model: *Model, file: *File, arena: *Arena) Error!void {
    const vocabulary = &model.vocabulary;
    const prefix = file.text(.prefix);
    const suffix = file.text(.suffix);
    if (@max(prefix.len, suffix.len) > limits.affix_size_max) return error.LimitTokenSize;
    model.kind = file.model.kind;
    try vocabulary.begin(file, arena);
    if (model.kind != .bpe) try vocabulary.finish(file);
    switch (model.kind) {
        .bpe => {
            try file.need(.bpe);
            return model.bpe.open(file, arena, vocabulary, prefix, suffix);
        },
        .unigram => {
            try file.need(.unigram);
            return model.unigram.open(file, arena, vocabulary, &model.trim);
        },
        .wordlevel => return file.need(.wordlevel),
        .wordpiece => try file.need(.wordpiece),
        .length_max => try file.need(.length_max),
    }
    if (has(.wordpiece) or has(.length_max)) model.greedy.open(file, arena, vocabulary, prefix);
}

/// The caller gives back the scratch that this takes.
pub inline fn encode(model: *const Model, work: *Work, cache: Cache, unpadded: *const Text) Error!void {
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
