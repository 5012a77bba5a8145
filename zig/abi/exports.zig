//! The functions of include/dottok.h. They turn pointers into slices and errors into codes, and decide nothing.

const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const File = @import("../format/File.zig");
const Batch = @import("../prompt/Batch.zig");
const ModelInputs = @import("../prompt/ModelInputs.zig");
const budgets = @import("../prompt/budgets.zig");
const media = @import("../prompt/media.zig");
const offsets = @import("../prompt/offsets.zig");
const parts = @import("../prompt/parts.zig");
const Decoding = @import("../tokenizer/Decoding.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const Tokenizer = @import("../tokenizer/Tokenizer.zig");
const names = @import("../tokenizer/names.zig");
const Code = status.Code;
const Error = status.Error;
const Options = Encoder.Options;

/// Each function, and the feature that it comes with.
const list = .{
    .{ "strerror", null },              .{ "open", null },             .{ "encoder_init", null },
    .{ "encoder_set_scratch", null },   .{ "get", null },              .{ "metadata", null },
    .{ "encode", null },                .{ "encode_pair", null },      .{ "encode_batch", .batch },
    .{ "encode_offsets", .offsets },    .{ "count", .budgets },        .{ "truncate", .budgets },
    .{ "model_inputs", .model_inputs }, .{ "encode_parts", .parts },   .{ "expand_media", .media },
    .{ "decode", .decode },             .{ "decode_stream", .stream }, .{ "token_bytes", .stream },
    .{ "token_to_id", .names },         .{ "id_to_token", .names },    .{ "normalize", .names },
    .{ "encode_prepared", .fast },
};

pub fn exportAll() void {
    for (list) |row| {
        const feature: ?features.Feature = row[1];
        if (feature == null or features.has(feature.?)) {
            @export(&@field(@This(), row[0]), .{ .name = "dottok_" ++ row[0] });
        }
    }
}

/// C allows NULL for an empty array, and a slice does not.
inline fn slice(comptime T: type, pointer: ?[*]const T, size: usize) []T {
    return @constCast(pointer orelse return &.{})[0..size];
}

fn failure(encoder: *Encoder, err: Error, result: *usize) Code {
    // Twice what was lacking, so that few repeats are needed.
    const scratch_size = 2 * encoder.work.scratch.needed + 4096;
    result.* = if (err == error.MemoryTooSmall) @intCast(@min(scratch_size, ~@as(usize, 0))) else encoder.work.detail;
    return status.code(err);
}

fn sized(size: usize, capacity: usize, result: *usize) Code {
    result.* = size;
    return if (size > capacity) status.code(error.OutputTooSmall) else 0;
}

/// Ends a call whose output went through the encoder's stage.
fn finishIds(encoder: *Encoder, outcome: Error!void, result: *usize) Code {
    outcome catch |err| return failure(encoder, err, result);
    encoder.work.flush();
    return sized(encoder.work.count(), encoder.work.capacity, result);
}

fn finishText(encoder: *Encoder, outcome: Error![]const u8, output: ?[*]u8, capacity: usize, result: *usize) Code {
    const text = outcome catch |err| return failure(encoder, err, result);
    if (text.len <= capacity and output != null) @memcpy(output.?, text);
    return sized(text.len, capacity, result);
}

fn finishNumber(encoder: *Encoder, outcome: Error!usize, result: *usize) Code {
    result.* = outcome catch |err| return failure(encoder, err, result);
    return 0;
}

pub fn strerror(code: Code) callconv(.c) [*:0]const u8 {
    return status.message(code);
}

pub fn open(
    data: ?[*]const u8,
    size: usize,
    tokenizer: ?**const Tokenizer,
    memory: ?*anyopaque,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    var file: File = undefined;
    const opened = openFile(&file, slice(u8, data, size), memory, capacity, result) catch |err| {
        return status.code(err) + if (err == error.FeatureMissing) file.missing_feature else 0;
    };
    if (tokenizer) |place| place.* = opened;
    return 0;
}

fn openFile(
    file: *File,
    data: []const u8,
    memory: ?*anyopaque,
    capacity: usize,
    result: *usize,
) Error!*const Tokenizer {
    result.* = 0;
    try File.checkHeader(data);
    const read = file.read(data);
    const needed = if (read) Tokenizer.memorySize(file) else |_| 0;
    result.* = @intCast(@min(needed, ~@as(usize, 0)));
    // Asking for the size skips the checksum, unless damage would be reported as something else, or cost much memory.
    if (capacity >= needed or needed > 64 << 20) try File.checkSum(data);
    try read;
    if (capacity < needed) return error.MemoryTooSmall;
    var arena: Arena = .init(memory, capacity);
    return Tokenizer.open(file, &arena);
}

pub fn encoder_init(tokenizer: *const Tokenizer, memory: ?*anyopaque, size: usize) callconv(.c) ?*Encoder {
    if (memory == null or size < Encoder.size_min) return null;
    return Encoder.init(tokenizer, .init(memory, size));
}

pub fn encoder_set_scratch(encoder: *Encoder, scratch: ?*anyopaque, size: usize) callconv(.c) void {
    encoder.work.scratch = if (scratch == null or size <= encoder.own_scratch.end - encoder.own_scratch.start)
        encoder.own_scratch
    else
        .init(scratch, size);
}

pub fn get(tokenizer: *const Tokenizer, key: u32) callconv(.c) u32 {
    if (key < Tokenizer.setting_count) return tokenizer.settings[key] -% 1;
    if (key == 64) return @intCast(tokenizer.idCount());
    if (key != 65 or !features.has(.model_inputs)) return 0xFFFFFFFF;
    // As in `transformers`: the models that tell A from B, and wrap both in tokens of their own.
    const template = tokenizer.templates[1];
    var type_ids: u32 = 0;
    for (template) |item| type_ids |= item.type_id;
    return @intFromBool(type_ids != 0 and Tokenizer.addedCount(template) >= 3 and tokenizer.model.kind != .bpe);
}

pub fn metadata(tokenizer: *const Tokenizer, size: *usize) callconv(.c) [*]const u8 {
    size.* = tokenizer.metadata.len;
    return tokenizer.metadata.ptr;
}

/// Starts a call on one text, or two.
fn beginTexts(
    encoder: *Encoder,
    first: []const u8,
    second: ?[]const u8,
    options: Options,
    texts: *[2]Text,
) Error![]const Text {
    try encoder.begin(first, options);
    texts[0] = try encoder.validText(first, 0);
    try encoder.work.allow((second orelse return texts[0..1]).len);
    texts[1] = try encoder.validText(second.?, first.len);
    return texts;
}

fn encodeTexts(encoder: *Encoder, first: []const u8, second: ?[]const u8, options: Options, ids: []u32) Error!void {
    var storage: [2]Text = undefined;
    const texts = try beginTexts(encoder, first, second, options, &storage);
    encoder.work.sendTo(ids);
    try encoder.encodeInTemplate(texts);
}

pub fn encode(
    encoder: *Encoder,
    text: ?[*]const u8,
    size: usize,
    options: Options,
    ids: ?[*]u32,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    const outcome = encodeTexts(encoder, slice(u8, text, size), null, options, slice(u32, ids, capacity));
    return finishIds(encoder, outcome, result);
}

const Prepared = extern struct { encoder: *Encoder, ids: ?[*]u32, capacity: usize, options: Options };

pub fn encode_prepared(call: *const Prepared, text: ?[*]const u8, size: usize) callconv(.c) isize {
    var id_count: usize = undefined;
    const code = encode(call.encoder, text, size, call.options, call.ids, call.capacity, &id_count);
    return if (code == 0) @intCast(id_count) else -code;
}

pub fn encode_pair(
    encoder: *Encoder,
    text: ?[*]const u8,
    size: usize,
    pair: ?[*]const u8,
    pair_size: usize,
    options: Options,
    ids: ?[*]u32,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    const second = slice(u8, pair, pair_size);
    const outcome = encodeTexts(encoder, slice(u8, text, size), second, options, slice(u32, ids, capacity));
    return finishIds(encoder, outcome, result);
}

fn beginBatch(
    encoder: *Encoder,
    texts: ?[*]const u8,
    text_ends: ?[*]const u32,
    text_count: usize,
    options: Options,
) Error!Batch {
    const ends = slice(u32, text_ends, text_count);
    const bytes = slice(u8, texts, if (ends.len == 0) 0 else ends[ends.len - 1]);
    try encoder.begin(bytes, options);
    return .{ .bytes = bytes, .ends = ends };
}

pub fn encode_batch(
    encoder: *Encoder,
    texts: ?[*]const u8,
    text_ends: ?[*]const u32,
    text_count: usize,
    options: Options,
    id_ends: ?[*]u32,
    ids: ?[*]u32,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    const batch = beginBatch(encoder, texts, text_ends, text_count, options) catch |err|
        return failure(encoder, err, result);
    encoder.work.sendTo(slice(u32, ids, capacity));
    return finishIds(encoder, batch.encode(encoder, slice(u32, id_ends, text_count).ptr), result);
}

pub fn encode_offsets(
    encoder: *Encoder,
    text: ?[*]const u8,
    size: usize,
    pair: ?[*]const u8,
    pair_size: usize,
    options: Options,
    tokens: ?[*]u32,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    var storage: [2]Text = undefined;
    const second = if (pair) |bytes| bytes[0..pair_size] else null;
    const texts = beginTexts(encoder, slice(u8, text, size), second, options, &storage) catch |err|
        return failure(encoder, err, result);
    offsets.encodeInTemplate(encoder, texts, slice(u32, tokens, 3 *| capacity)) catch |err|
        return failure(encoder, err, result);
    encoder.work.flush();
    return sized(encoder.work.count() / 3, capacity, result);
}

pub fn count(
    encoder: *Encoder,
    text: ?[*]const u8,
    size: usize,
    options: Options,
    limit: u32,
    result: *usize,
) callconv(.c) Code {
    encoder.begin(slice(u8, text, size), options) catch |err| return failure(encoder, err, result);
    return finishNumber(encoder, budgets.count(encoder, slice(u8, text, size), limit), result);
}

pub fn truncate(
    encoder: *Encoder,
    text: ?[*]const u8,
    size: usize,
    options: Options,
    tokens_max: u32,
    result: *usize,
) callconv(.c) Code {
    encoder.begin(slice(u8, text, size), options) catch |err| return failure(encoder, err, result);
    return finishNumber(encoder, budgets.truncate(encoder, slice(u8, text, size), tokens_max), result);
}

pub fn model_inputs(
    encoder: *Encoder,
    texts: ?[*]const u8,
    text_ends: ?[*]const u32,
    text_count: usize,
    options: Options,
    request: *ModelInputs.Request,
    output: ?[*]i64,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    const batch = beginBatch(encoder, texts, text_ends, text_count, options) catch |err|
        return failure(encoder, err, result);
    const size = ModelInputs.make(encoder, batch, request, slice(i64, output, capacity)) catch |err|
        return failure(encoder, err, result);
    return sized(size, capacity, result);
}

pub fn encode_parts(
    encoder: *Encoder,
    texts: ?[*]const u8,
    part_list: ?[*]parts.Part,
    part_count: usize,
    ids: ?[*]u32,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    const all = slice(parts.Part, part_list, part_count);
    const bytes = slice(u8, texts, parts.textSize(all) catch |err| return failure(encoder, err, result));
    encoder.begin(bytes, .{}) catch |err| return failure(encoder, err, result);
    encoder.work.sendTo(slice(u32, ids, capacity));
    return finishIds(encoder, parts.encode(encoder, bytes, all), result);
}

pub fn expand_media(
    encoder: *Encoder,
    ids: ?[*]const u32,
    id_count: usize,
    repeats: ?[*]const u32,
    item_count: usize,
    request: *media.Media,
    output: ?[*]u32,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    encoder.begin("", .{}) catch unreachable;
    const counts = slice(u32, repeats, item_count);
    const outcome = media.expand(encoder, slice(u32, ids, id_count), counts, request, slice(u32, output, capacity));
    return finishIds(encoder, outcome, result);
}

pub fn decode(
    encoder: *Encoder,
    ids: ?[*]const u32,
    id_count: usize,
    options: Options,
    text: ?[*]u8,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    encoder.begin("", options) catch |err| return failure(encoder, err, result);
    var state: Decoding.State = undefined;
    @memset(@as(*[@sizeOf(Decoding.State)]u8, @ptrCast(&state)), 0);
    const outcome = Decoding.decode(encoder, &state, slice(u32, ids, id_count), true);
    return finishText(encoder, outcome, text, capacity, result);
}

pub fn decode_stream(
    encoder: *Encoder,
    stream: *Decoding.State,
    ids: ?[*]const u32,
    id_count: usize,
    options: Options,
    text: ?[*]u8,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    encoder.begin("", options) catch |err| return failure(encoder, err, result);
    if (!encoder.tokenizer.decoder.can_stream) return failure(encoder, error.CannotStream, result);
    var state = stream.*;
    const outcome = Decoding.decode(encoder, &state, slice(u32, ids, id_count), options.flush);
    const code = finishText(encoder, outcome, text, capacity, result);
    if (code == 0) stream.* = state;
    return code;
}

pub fn token_bytes(
    encoder: *Encoder,
    first_id: u32,
    id_count: usize,
    ends: ?[*]u32,
    output: ?[*]u8,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    var size: usize = 0;
    for (slice(u32, ends, id_count), 0..) |*end, index| {
        encoder.begin("", .{}) catch unreachable;
        const id = first_id +| @as(u32, @truncate(index));
        const known = encoder.tokenizer.knows(id);
        encoder.work.detail = index;
        if (id >= encoder.tokenizer.idCount() or (!known and id_count == 1)) {
            return failure(encoder, error.UnknownId, result);
        }
        const token = if (known) names.bytesOf(encoder, id) catch |err| return failure(encoder, err, result) else "";
        if (size + token.len <= capacity) @memcpy(slice(u8, output, capacity)[size..][0..token.len], token);
        size += token.len;
        if (size > limits.input_size_max) return failure(encoder, error.LimitWork, result);
        end.* = @intCast(size);
    }
    return sized(size, capacity, result);
}

pub fn token_to_id(encoder: *Encoder, name: ?[*]const u8, size: usize, result: *usize) callconv(.c) Code {
    encoder.begin("", .{}) catch unreachable;
    const id = names.idOf(encoder, slice(u8, name, size)) catch |err| return failure(encoder, err, result);
    return finishNumber(encoder, id orelse error.NotFound, result);
}

pub fn id_to_token(encoder: *Encoder, id: u32, output: ?[*]u8, capacity: usize, result: *usize) callconv(.c) Code {
    encoder.begin("", .{}) catch unreachable;
    const name = names.nameOf(encoder, id) catch |err| return failure(encoder, err, result);
    return finishText(encoder, name orelse error.NotFound, output, capacity, result);
}

pub fn normalize(
    encoder: *Encoder,
    text: ?[*]const u8,
    size: usize,
    output: ?[*]u8,
    capacity: usize,
    result: *usize,
) callconv(.c) Code {
    var storage: [2]Text = undefined;
    const texts = beginTexts(encoder, slice(u8, text, size), null, .{}, &storage) catch |err|
        return failure(encoder, err, result);
    const normalized = encoder.normalize(&texts[0]) catch |err| return failure(encoder, err, result);
    return finishText(encoder, normalized.bytes, output, capacity, result);
}
