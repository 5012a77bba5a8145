//! Truncates, windows and pads a batch into the matrices that a model takes, as the reference does.

const ModelInputs = @This();
const std = @import("std");
const limits = @import("../base/limits.zig");
const Error = @import("../base/status.zig").Error;
const Encoder = @import("../tokenizer/Encoder.zig");
const Tokenizer = @import("../tokenizer/Tokenizer.zig");
const Samples = @import("Samples.zig");
const Sequence = @import("Sequence.zig");
const budgets = @import("budgets.zig");

pub const Request = extern struct {
    /// 1: the texts alternate between A and B
    pairs: u32,
    /// DOTTOK_PAD_...
    padding: Padding,
    /// DOTTOK_TRUNCATE_...
    truncation: Truncation,
    /// 0: the model's own
    max_length: u32,
    stride: u32,
    /// DOTTOK_SIDE_...
    padding_side: Side,
    /// DOTTOK_SIDE_...
    truncation_side: Side,
    /// 0: none
    pad_to_multiple_of: u32,
    /// 1: what truncation cuts off goes into further rows
    overflow: u32,
    /// 1: also write offsets
    offsets: u32,
    pad_id: u32,
    /// 1: `pad_id` is used in place of the file's
    has_pad_id: u32,
    /// set by the call
    rows: u32,
    /// set by the call
    width: u32,
};
/// `stored` means the longest. What training left in a tokenizer's file says nothing about a call, but for the sides.
pub const Padding = enum(u32) { off, stored, longest, max_length, _ };
/// `off` is an option left out: a `max_length` that no padding uses then cuts all the same. `never` is a plain no.
pub const Truncation = enum(u32) { off, stored, longest_first, only_first, only_second, never, _ };
pub const Side = enum(u32) { stored, right, left, _ };
const no_pad_id = 0xFFFFFFFF;
/// As a word id or a sequence id.
const none = -1;

encoder: *Encoder,
request: Request,
template: []const Tokenizer.Item,
sequences: []const Sequence = &.{},
/// How many tokens the texts of a row may have together.
room: u32 = Sequence.no_limit,
/// Rows are only measured until one of these is set: the matrices, or the ends of rows in the encoder's output.
output: ?[*]i64 = null,
id_ends: ?[*]u32 = null,
row_count: usize = 0,
length_min: usize = ~@as(usize, 0),
length_max: usize = 0,

pub fn truncates(request: *const Request) bool {
    if (request.truncation == .off) return request.max_length != 0 and request.padding == .off;
    return request.truncation != .never;
}

/// Returns the size of the matrices, and writes them if they fit.
pub fn make(samples: Samples, request: *Request, output: []i64) Error!usize {
    const in_range = request.pairs | request.overflow | request.offsets | request.has_pad_id <= 1 and
        (request.has_pad_id == 0 or request.pad_id < samples.encoder.tokenizer.idCount()) and
        @max(@backingInt(request.padding_side), @backingInt(request.truncation_side)) <= @backingInt(Side.left) and
        @backingInt(request.padding) <= @backingInt(Padding.max_length) and
        @backingInt(request.truncation) <= @backingInt(Truncation.never);
    if (!in_range) return error.BadArgument;
    var inputs: ModelInputs = .{ .encoder = samples.encoder, .request = request.*, .template = undefined };
    try inputs.encode(samples);
    try inputs.visitRows();
    const width = try inputs.paddedWidth();
    const size = (width * (3 + 2 * request.offsets + @popCount(inputs.extras())) + 1) * inputs.row_count;
    if (@max(size, width) > limits.output_count_max) return error.LimitOutputSize;
    request.rows = @intCast(inputs.row_count);
    request.width = @intCast(width);
    if (size > output.len) return @intCast(size);
    inputs.request.rows = request.rows;
    inputs.request.width = request.width;
    inputs.output = output.ptr;
    inputs.row_count = 0;
    try inputs.visitRows();
    return @intCast(size);
}

/// Outputs only the ids of the truncated rows, with no padding.
pub fn makeRagged(samples: Samples, max_length: u32, id_ends: [*]u32, ids: []u32) Error!void {
    const encoder = samples.encoder;
    var inputs: ModelInputs = .{
        .encoder = encoder,
        .request = std.mem.zeroes(Request),
        .template = undefined,
        .id_ends = id_ends,
    };
    inputs.request.pairs = @intFromBool(encoder.options.pairs);
    inputs.request.truncation = .stored;
    inputs.request.max_length = max_length;
    try inputs.encode(samples);
    encoder.work.output.sendTo(ids);
    try inputs.visitRows();
}

fn encode(inputs: *ModelInputs, samples: Samples) Error!void {
    const request = &inputs.request;
    inputs.template = inputs.encoder.tokenizer.templates[request.pairs];
    try inputs.takeStoredSettings();
    inputs.sequences = try samples.encode(.{
        .text_count = request.pairs + 1,
        .has_offsets = request.offsets != 0,
        .limit = if (request.overflow != 0) Sequence.no_limit else inputs.room,
        .keeps_end = request.truncation_side == .left,
        // The longer text gets the token that is left over.
        .tells_longer = request.truncation == .longest_first and inputs.room % 2 != 0,
    });
}

/// A bit for each matrix that a flag adds.
fn extras(inputs: *const ModelInputs) u3 {
    return @truncate(@as(u32, @bitCast(inputs.encoder.options)) >> @bitOffsetOf(Encoder.Options, "word_ids"));
}

fn takeStoredSettings(inputs: *ModelInputs) Error!void {
    const request = &inputs.request;
    const tokenizer = inputs.encoder.tokenizer;
    if (request.padding_side == .stored and tokenizer.setting(.pads_left) == 1) request.padding_side = .left;
    if (request.truncation_side == .stored and tokenizer.setting(.truncates_left) == 1) request.truncation_side = .left;
    if (request.has_pad_id == 0) request.pad_id = tokenizer.setting(.pad_id) orelse no_pad_id;
    if (!truncates(request)) return;
    if (request.truncation == .off or request.truncation == .stored) request.truncation = .longest_first;
    const length = try inputs.maxLength();
    const added_count = budgets.addedCount(inputs.encoder, request.pairs);
    if (length < added_count) return error.BudgetTooSmall;
    inputs.room = length - added_count;
}

fn maxLength(inputs: *const ModelInputs) Error!u32 {
    if (inputs.request.max_length != 0) return inputs.request.max_length;
    return inputs.encoder.tokenizer.setting(.model_max_length) orelse error.NoMaxLength;
}

fn paddedWidth(inputs: *const ModelInputs) Error!u64 {
    const request = &inputs.request;
    var width: u64 = inputs.length_max;
    if (request.padding != .off) {
        if (request.padding == .max_length) width = try inputs.maxLength();
        const multiple = @max(request.pad_to_multiple_of, 1);
        width = (width + multiple - 1) / multiple * multiple;
    }
    // Rows that are all too long stay as they are.
    if (inputs.length_min == inputs.length_max and width <= inputs.length_max) return inputs.length_max;
    if (inputs.row_count == 0) return width;
    if (request.padding == .off or width < inputs.length_max) return error.RaggedBatch;
    return if (request.pad_id == no_pad_id) error.NoPadToken else width;
}

/// How many tokens of each text a row keeps.
fn keptCounts(inputs: *const ModelInputs, counts: [2]usize) Error![2]usize {
    const room = inputs.room;
    if (counts[0] + counts[1] <= room) return counts;
    var kept = [2]usize{ 0, 0 };
    if (room == 0) return kept;
    if (inputs.request.truncation == .longest_first) {
        const shorter = @intFromBool(counts[0] > counts[1]);
        kept[shorter] = @min(counts[shorter], room / 2);
        kept[1 - shorter] = room - kept[shorter];
    } else {
        const whole = @intFromBool(inputs.request.truncation == .only_first);
        if (counts[whole] >= room) return error.CannotTruncate;
        kept[whole] = counts[whole];
        kept[1 - whole] = room - counts[whole];
    }
    return kept;
}

/// The windows over one text. With nothing kept, the first is empty and the second is the whole text.
const Overflow = struct {
    token_count: usize,
    size: usize,
    step: usize = 0,
    count: usize = 1,

    fn range(windows: Overflow, index: usize, from_left: bool) [2]usize {
        const start = index * windows.step;
        const end = if (windows.size == 0 and index != 0)
            windows.token_count
        else
            @min(start + windows.size, windows.token_count);
        return if (from_left) .{ windows.token_count - end, windows.token_count - start } else .{ start, end };
    }
};

fn visitRows(inputs: *ModelInputs) Error!void {
    const request = &inputs.request;
    const text_count = request.pairs + 1;
    for (0..inputs.sequences.len / text_count) |sample| {
        const sequences = inputs.sequences[sample * text_count ..][0..text_count];
        const counts = [2]usize{ sequences[0].count(), if (text_count == 2) sequences[1].count() else 0 };
        var windows: [2]Overflow = undefined;
        for (&windows, counts, try inputs.keptCounts(counts)) |*text, count, kept| {
            text.* = .{ .token_count = count, .size = kept };
            if (request.overflow == 0 or kept >= count) continue;
            text.count = 2;
            if (kept == 0) continue;
            if (request.stride >= kept) return error.StrideTooLarge;
            text.step = kept - request.stride;
            text.count += (count - kept - 1) / text.step;
        }
        // The reference's order: the first row, A's later windows with each of B's, then A's first with B's later ones.
        try inputs.visitRow(sample, sequences, windows, .{ 0, 0 });
        for (1..windows[0].count + 1) |turn| {
            const a = turn % windows[0].count;
            for (@intFromBool(a == 0)..windows[1].count) |b| try inputs.visitRow(sample, sequences, windows, .{ a, b });
        }
    }
}

fn visitRow(
    inputs: *ModelInputs,
    sample: usize,
    sequences: []const Sequence,
    windows: [2]Overflow,
    indexes: [2]usize,
) Error!void {
    const encoder = inputs.encoder;
    const request = &inputs.request;
    const first_id = Tokenizer.Item.first_id;
    var ranges: [2][2]usize = undefined;
    for (&ranges, windows, indexes) |*range, text, index| {
        range.* = text.range(index, request.truncation_side == .left);
    }
    var length: usize = 0;
    for (inputs.template) |item| {
        length +|= if (item.content < first_id)
            ranges[item.content][1] - ranges[item.content][0]
        else
            @intFromBool(!encoder.options.no_special_tokens);
    }
    inputs.length_min = @min(inputs.length_min, length);
    inputs.length_max = @max(inputs.length_max, length);
    const row = inputs.row_count;
    inputs.row_count += 1;
    if (inputs.row_count > limits.row_count_max) return error.LimitRows;
    if (inputs.output == null and inputs.id_ends == null) return;
    const tokenizer = encoder.tokenizer;
    const pad_count = request.width -| length;
    const pads_left = request.padding_side == .left;
    // With no post-processor, the reference marks only the first window of each text of a pair. It takes a row with no
    // such mark on A to be all A.
    const is_unmarked = tokenizer.setting(.no_post_processor) == 1;
    const is_all_a = is_unmarked and (sequences.len == 1 or indexes[0] != 0);
    const padding: Cell = .{
        .token = .{ request.pad_id, 0, 0 },
        .type_id = 0,
        .attends = 0,
        .extras = .{ none, if (is_all_a) 0 else none, 1 },
    };
    var cell = row * request.width + if (pads_left) 0 else length;
    for (0..pad_count) |_| inputs.write(&cell, &padding);
    cell = row * request.width + if (pads_left) pad_count else 0;
    for (inputs.template) |item| {
        if (item.content >= first_id) {
            if (!encoder.options.no_special_tokens) {
                inputs.write(&cell, &.{ .token = .{ item.content - first_id, 0, 0 }, .type_id = item.type_id });
            }
            continue;
        }
        const start, const end = ranges[item.content];
        const sequence = &sequences[item.content];
        const overflows = indexes[item.content] != 0;
        const has_plain_types = tokenizer.flags.plain_overflow_types or encoder.options.no_special_tokens;
        const type_id = if (overflows and has_plain_types) item.content else item.type_id;
        const sequence_id: i32 = if (is_all_a) 0 else if (is_unmarked and overflows) none else @intCast(item.content);
        for (start..end) |index| {
            const word_id = if (sequence.is_tracked) sequence.tokens()[index].piece_index else 0;
            inputs.write(&cell, &.{
                .token = sequence.get(encoder, index, index == start),
                .type_id = type_id,
                .extras = .{ @bitCast(word_id), sequence_id, 0 },
            });
        }
    }
    if (inputs.output) |output| {
        output[3 * @as(usize, request.rows) * request.width + row] = @intCast(sample);
    } else {
        if (encoder.work.output.count() > limits.output_count_max) return error.LimitOutputSize;
        inputs.id_ends.?[row] = @intCast(encoder.work.output.count());
    }
}

const Cell = struct {
    /// The id, the start and the end.
    token: [3]u32,
    type_id: u32,
    attends: u32 = 1,
    /// The word id, the sequence id and the special tokens mask.
    extras: [3]i32 = .{ none, none, 1 },
};

fn write(inputs: *const ModelInputs, index: *usize, cell: *const Cell) void {
    const matrix_size = @as(usize, inputs.request.rows) * inputs.request.width;
    var output = (inputs.output orelse return inputs.encoder.work.output.push(cell.token[0])) + index.*;
    output[0] = cell.token[0];
    output[matrix_size] = cell.type_id;
    output[2 * matrix_size] = cell.attends;
    output += 3 * matrix_size + inputs.request.rows;
    if (inputs.request.offsets != 0) {
        output[index.*..][0..2].* = .{ cell.token[1], cell.token[2] };
        output += 2 * matrix_size;
    }
    for (cell.extras, 0..) |extra, bit| if (inputs.extras() >> @intCast(bit) & 1 != 0) {
        output[0] = extra;
        output += matrix_size;
    };
    index.* += 1;
}
