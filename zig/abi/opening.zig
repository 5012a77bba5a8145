//! Opening

const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const status = @import("../base/status.zig");
const File = @import("../format/File.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const Tokenizer = @import("../tokenizer/Tokenizer.zig");
const call = @import("call.zig");
const none = @import("common.zig").none;

pub const needs = .{ .open = null, .encoder_init = null, .encoder_set_scratch = null, .get = null, .metadata = null };

/// Validates a .tok and builds its tables in `memory`. Call it with a capacity of 0 to learn the size. The file's bytes
/// are borrowed: they and `memory` must stay in place, unchanged, while the tokenizer is in use. Neither needs any
/// alignment. Much of `memory` is not touched until enough text has come to repay more tables.
pub fn open(
    file: ?*const anyopaque,
    file_size: usize,
    tokenizer: ?**const Tokenizer,
    memory: ?*anyopaque,
    capacity: usize,
    result: *usize,
) callconv(.c) status.Code {
    var read: File = undefined;
    const opened = openFile(&read, call.slice(u8, @ptrCast(file), file_size), memory, capacity, result) catch |err| {
        return status.code(err) + if (err == error.FeatureMissing) read.missing_feature else 0;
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
) status.Error!*const Tokenizer {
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

/// The memory that suits an encoder. Its cache starts small, and grows into as much as it is given, up to 1 GiB.
pub const encoder_size = 1638400;
/// The least that it takes.
pub const encoder_size_min = Encoder.size_min;

/// Makes an encoder, which also decodes, in `memory`. Returns NULL if `size` is below DOTTOK_ENCODER_SIZE_MIN.
pub fn encoder_init(tokenizer: *const Tokenizer, memory: ?*anyopaque, size: usize) callconv(.c) ?*Encoder {
    if (memory == null or size < Encoder.size_min) return null;
    return Encoder.init(tokenizer, .init(memory, size));
}

/// Gives the encoder other scratch than the little that it has of its own; a smaller size, such as 0, goes back to
/// that. Scratch holds nothing between calls.
pub fn encoder_set_scratch(encoder: *Encoder, scratch: ?*anyopaque, size: usize) callconv(.c) void {
    encoder.work.scratch = if (scratch == null or size <= encoder.own_scratch.end - encoder.own_scratch.start)
        encoder.own_scratch
    else
        .init(scratch, size);
}

pub const Key = enum(u32) {
    bos_id,
    eos_id,
    pad_id,
    unk_id,
    image_id,
    video_id,
    /// 1 if padding goes on the left
    pads_left = 7,
    /// 1 if truncation keeps the end
    truncates_left = 11,
    cls_id = 14,
    sep_id,
    mask_id,
    model_max_length,
    /// `clean_up_tokenization_spaces` of transformers: 0 or 1
    cleans_up_spaces,
    /// the highest id plus one
    vocab_size = 64,
    /// [model_inputs] 1 if the model's inputs usually include token type ids
    uses_type_ids,
    _,

    pub const c_prefix = "";
};

/// One of the numbers above, or another setting by its index in docs/format.md; DOTTOK_NONE if it is not set.
pub fn get(tokenizer: *const Tokenizer, key: Key) callconv(.c) u32 {
    const index = @backingInt(key);
    if (index < Tokenizer.setting_count) return tokenizer.setting(@fromBackingInt(index)) orelse none;
    return switch (key) {
        .vocab_size => @intCast(tokenizer.idCount()),
        .uses_type_ids => if (features.has(.model_inputs)) @intFromBool(tokenizer.usesTypeIds()) else none,
        else => none,
    };
}

/// The file's metadata, with the chat template: JSON of `*size` bytes, or of none.
pub fn metadata(tokenizer: *const Tokenizer, size: *usize) callconv(.c) [*]const u8 {
    size.* = tokenizer.metadata.len;
    return tokenizer.metadata.ptr;
}
