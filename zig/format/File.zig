//! The container of docs/format.md: header, descriptors and the model record.

const File = @This();
const std = @import("std");
const features = @import("../features.zig");
const bytes = @import("../base/bytes.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const Numbers = @import("Numbers.zig");
const crc32 = @import("crc32.zig");
const Error = status.Error;
const must = status.must;

pub const Kind = enum(u8) {
    model = 1,
    table,
    token_runs,
    token_sizes,
    token_bytes,
    merge_runs,
    merge_lefts,
    merge_rights,
    merge_ranks,
    byte_ids,
    prefix,
    suffix,
    scores,
    score_corrections,
    added_ids,
    added_flags,
    added_sizes,
    added_bytes,
    normalizer,
    pre_tokenizer,
    decoder,
    single_template,
    pair_template,
    boundaries,
    settings,
    metadata,
    chat_program,
    chat_unicode,
    stop_ids,
    id_swaps,
    sorted_sizes,
};
const kind_count = @backingInt(Kind.sorted_sizes) + 1;

const text_kinds = mask: {
    var mask: u32 = 0;
    for ([_]Kind{ .token_bytes, .prefix, .suffix, .added_bytes, .metadata }) |kind| mask |= 1 << @backingInt(kind);
    break :mask mask;
};

pub const Header = extern struct { magic: u32, version: u16, section_count: u16, file_size: u32, checksum: u32 };
pub const Descriptor = extern struct { kind: u16, flags: u8, width: u8, count: u32, offset: u32, size: u32 };
pub const skippable = 1;
const version_max = 2;

pub const ModelKind = enum(u32) { bpe = 1, unigram, wordpiece, wordlevel, length_max };
pub const Alphabet = enum(u32) { text, bytes, swapped };

pub const Flags = packed struct(u32) {
    ignore_merges: bool,
    fuse_unknown: bool,
    live_merges: bool,
    sentencepiece: bool,
    trim_offsets: bool,
    keep_prefix_space: bool,
    plain_overflow_types: bool,
    unused: u25,
};

pub const Model = extern struct {
    kind: ModelKind,
    encode_features: u32,
    decode_features: u32,
    id_count: u32,
    text_size: u32,
    alphabet: Alphabet,
    flags: Flags,
    unknown_plus_one: u32,
    word_chars_max: u32,
    edge_classes: u32,
    reserved: u32,
};

comptime {
    std.debug.assert(@sizeOf(Header) == 16 and std.meta.hasUniqueRepresentation(Header));
    std.debug.assert(@sizeOf(Descriptor) == 16 and std.meta.hasUniqueRepresentation(Descriptor));
    std.debug.assert(@sizeOf(Model) == 44);
}

data: []const u8,
descriptors: []align(1) const Descriptor,
/// By kind: the section's reference, or 0.
references: [kind_count]u16,
model: Model,
/// After `error.FeatureMissing`: which one.
missing_feature: u8,

/// Checks that this is a whole file of our version.
pub fn checkHeader(data: []const u8) Error!void {
    if (!bytes.startsWith(data, "DTOK")) return identify(data);
    if (data.len < @sizeOf(Header)) return error.Truncated;
    const header = bytes.load(Header, data.ptr);
    if (header.version > version_max) return error.TooNew;
    if (data.len > limits.file_size_max) return error.LimitFileSize;
    if (data.len < header.file_size) return error.Truncated;
    if (data.len > header.file_size) return error.Damaged;
}

/// Names what was given in place of a `.tok`.
fn identify(data: []const u8) Error {
    if (bytes.startsWith("DTOK", data)) return error.Truncated;
    if (bytes.startsWith(data, "TOK\x01")) return error.IsDraftTok;
    if (bytes.startsWith(data, "\x1F\x8B")) return error.IsGzip;
    for (data[0..@min(data.len, 256)]) |byte| {
        if (byte == '{') return error.IsJson;
        if (byte == '<') return error.IsHtml;
        if (byte > ' ' and byte < 0x80) break; // Passes over whitespace, a BOM and the zeros of UTF-16.
    }
    return error.NotTok;
}

pub noinline fn checkSum(data: []const u8) Error!void {
    if (crc32.ofBoth(data[0..12], data[16..]) != bytes.load(Header, data.ptr).checksum) return error.Damaged;
}

/// `data` has passed `checkHeader`.
pub fn read(file: *File, data: []const u8) Error!void {
    const header = bytes.load(Header, data.ptr);
    var end = @sizeOf(Header) + @as(usize, header.section_count) * @sizeOf(Descriptor);
    try must(header.version != 0 and end <= data.len);
    if (header.section_count > limits.section_count_max) return error.LimitSteps;
    file.data = data;
    file.descriptors = @as([*]align(1) const Descriptor, @ptrCast(data.ptr + @sizeOf(Header)))[0..header.section_count];
    file.references = @splat(0);
    for (file.descriptors, 1..) |*section, reference| {
        // Subtract, because the sum can wrap where usize has 32 bits.
        try must(section.offset % 64 == 0 and section.offset >= end and section.offset <= data.len);
        try must(section.size <= data.len - section.offset);
        end = section.offset + section.size;
        if (section.kind == 0 or section.kind >= kind_count) {
            if (section.flags & skippable == 0) return error.TooNew;
            continue;
        }
        try must(section.flags < 8 and section.width -% 1 < 4 and
            @as(u64, section.count) * section.width == section.size);
        try must(file.references[section.kind] == 0 or section.kind == @backingInt(Kind.table));
        try must(text_kinds >> @intCast(section.kind) & 1 == 0 or isPlain(section.width, section.flags));
        file.references[section.kind] = @intCast(reference);
    }
    try file.readModel();
}

fn readModel(file: *File) Error!void {
    var record = file.numbers(.model);
    const fields: *[@sizeOf(Model) / 4]u32 = @ptrCast(&file.model);
    try must(record.count >= fields.len);
    record.fill(fields);
    const model = &file.model;
    const needed = model.encode_features | if (features.has(.decode)) model.decode_features else 0;
    if (needed >> features.Feature.file_count != 0) return error.TooNew;
    const missing = needed & ~@as(u32, @truncate(features.enabled));
    if (missing != 0) return file.lacks(@ctz(missing));
    try must(isMember(ModelKind, fields[@offsetOf(Model, "kind") / 4]));
    try must(isMember(Alphabet, fields[@offsetOf(Model, "alphabet") / 4]));
    try must(model.flags.unused == 0 and model.reserved == 0);
    const merge_count = file.numbers(.merge_lefts).count;
    if (@max(model.id_count, merge_count) > limits.id_count_max) return error.LimitVocabulary;
    if (model.text_size > limits.text_size_max) return error.LimitVocabulary;
}

/// Whether `number` is one of an enum's values, which have no gaps.
pub inline fn isMember(comptime Enum: type, number: u32) bool {
    const values = @typeInfo(Enum).@"enum".field_values;
    return number >= values[0] and number <= values[values.len - 1];
}

pub fn lacks(file: *File, feature_number: u8) Error {
    file.missing_feature = feature_number;
    return error.FeatureMissing;
}

/// Returns at compile time where the feature is off, so that the code after it is not linked.
pub inline fn need(file: *File, comptime feature: features.Feature) Error!void {
    if (!features.has(feature)) return file.lacks(@backingInt(feature));
}

/// The numbers of a section of a known kind, or none for the reference 0.
pub fn numbersAt(file: *const File, reference: usize) Numbers {
    if (reference == 0) return .{};
    const section = &file.descriptors[reference - 1];
    return .{
        .data = file.data.ptr + section.offset,
        .count = section.count,
        .width = section.width,
        .flags = section.flags,
    };
}

pub fn numbers(file: *const File, kind: Kind) Numbers {
    return file.numbersAt(file.references[@backingInt(kind)]);
}

pub fn count(file: *const File, kind: Kind) u32 {
    return file.numbers(kind).count;
}

pub fn isTable(file: *const File, reference: usize) bool {
    return reference -% 1 < file.descriptors.len and file.descriptors[reference - 1].kind == @backingInt(Kind.table);
}

/// Whether a section's bytes are its numbers.
pub inline fn isPlain(width: u32, flags: u32) bool {
    return width == 1 and flags <= skippable;
}

/// `kind` is one of `text_kinds`.
pub fn text(file: *const File, kind: Kind) []const u8 {
    const section = file.numbers(kind);
    return section.data[0..section.count];
}
