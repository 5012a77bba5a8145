//! Truncates, windows and pads a batch into the matrices that a model takes, as the reference does.

const ModelInputs = @This();
const limits = @import("../base/limits.zig");
const Error = @import("../base/status.zig").Error;
const Encoder = @import("../tokenizer/Encoder.zig");
const Tokenizer = @import("../tokenizer/Tokenizer.zig");
const Batch = @import("Batch.zig");
const offsets = @import("offsets.zig");

pub const Request = extern struct {
    /// 1: the texts alternate between A and B
    pairs: u32,
    /// DOTTOK_PAD_...
    padding: Padding,
    /// DOTTOK_TRUNCATE_...
    truncation: Truncation,
    /// 0: stored
    max_length: u32,
    /// 0: stored
    stride: u32,
    /// DOTTOK_SIDE_...
    padding_side: Side,
    /// DOTTOK_SIDE_...
    truncation_side: Side,
    /// 0: stored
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
pub const Padding = enum(u32) { off, stored, longest, max_length, _ };
pub const Truncation = enum(u32) { off, stored, longest_first, only_first, only_second, _ };
pub const Side = enum(u32) { stored, right, left, _ };
const no_pad_id = 0xFFFFFFFF;

encoder: *Encoder,
request: Request,
template: []const Tokenizer.Item,
sequences: []const offsets.Sequence,
/// How many tokens the texts of a row may have together.
room: usize = ~@as(usize, 0),
/// Null while rows are only measured.
output: ?[*]i64 = null,
row_count: usize = 0,
length_min: usize = ~@as(usize, 0),
length_max: usize = 0,

/// Returns the size of the matrices, and writes them if they fit.
pub fn make(encoder: *Encoder, batch: Batch, request: *Request, output: []i64) Error!usize {
    const tokenizer = encoder.tokenizer;
    const in_range = request.pairs | request.overflow | request.offsets | request.has_pad_id <= 1 and
        (request.has_pad_id == 0 or request.pad_id < tokenizer.idCount()) and
        @max(@backingInt(request.padding_side), @backingInt(request.truncation_side)) <= @backingInt(Side.left) and
        @backingInt(request.padding) <= @backingInt(Padding.max_length) and
        @backingInt(request.truncation) <= @backingInt(Truncation.only_second);
    if (!in_range or batch.ends.len % (request.pairs + 1) != 0) return error.BadArgument;
    const sequences = try encoder.work.scratch.alloc(offsets.Sequence, batch.ends.len);
    var inputs: ModelInputs = .{
        .encoder = encoder,
        .request = request.*,
        .template = tokenizer.templates[request.pairs],
        .sequences = sequences,
    };
    try inputs.takeStoredSettings();
    for (sequences, 0..) |*sequence, index| {
        sequence.* = try offsets.collect(
            encoder,
            try batch.text(encoder, index),
            if (request.offsets != 0) .offsets else .off,
            encoder.options,
        );
    }
    try inputs.visitRows();
    const width = try inputs.paddedWidth();
    const size = (width * (3 + 2 * request.offsets) + 1) *| inputs.row_count;
    if (size > limits.output_count_max) return error.LimitOutputSize;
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

fn takeStoredSettings(inputs: *ModelInputs) Error!void {
    const request = &inputs.request;
    const tokenizer = inputs.encoder.tokenizer;
    if (request.padding_side == .stored and tokenizer.setting(.pads_left) == 1) request.padding_side = .left;
    if (request.truncation_side == .stored and tokenizer.setting(.truncates_left) == 1) request.truncation_side = .left;
    if (request.has_pad_id == 0) request.pad_id = tokenizer.setting(.pad_id) orelse no_pad_id;
    if (request.pad_to_multiple_of == 0) request.pad_to_multiple_of = tokenizer.setting(.pad_multiple) orelse 0;
    if (request.stride == 0) request.stride = tokenizer.setting(.stride) orelse 0;
    if (request.truncation == .off) return;
    if (request.truncation == .stored) {
        request.truncation = @fromBackingInt(2 + @as(u32, @min(tokenizer.setting(.truncate_strategy) orelse 0, 2)));
    }
    const length = if (request.max_length != 0)
        request.max_length
    else
        tokenizer.setting(.truncate_length) orelse return error.NoMaxLength;
    const added_count = if (inputs.encoder.options.no_special_tokens) 0 else Tokenizer.addedCount(inputs.template);
    if (length < added_count) return error.BudgetTooSmall;
    inputs.room = length - added_count;
}

fn paddedWidth(inputs: *const ModelInputs) Error!u64 {
    const request = &inputs.request;
    const tokenizer = inputs.encoder.tokenizer;
    var width: u64 = inputs.length_max;
    if (request.padding != .off) {
        const stored = tokenizer.setting(.pad_length);
        const asked = if (request.max_length != 0)
            request.max_length
        else
            stored orelse tokenizer.setting(.truncate_length);
        if (request.padding == .max_length) width = asked orelse return error.NoMaxLength;
        if (request.padding == .stored and stored != null) width = @max(width, asked.?);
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
const Windows = struct {
    token_count: usize,
    size: usize,
    step: usize = 0,
    count: usize = 1,

    fn range(windows: Windows, index: usize, from_left: bool) [2]usize {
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
        var windows: [2]Windows = undefined;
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
    sequences: []const offsets.Sequence,
    windows: [2]Windows,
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
    const output = inputs.output orelse return;
    output[3 * @as(usize, request.rows) * request.width + row] = @intCast(sample);
    const tokenizer = encoder.tokenizer;
    const pad_count = request.width - length;
    const pads_left = request.padding_side == .left;
    var cell = row * request.width + if (pads_left) 0 else length;
    for (0..pad_count) |_| {
        inputs.write(&cell, .{ request.pad_id, 0, 0 }, tokenizer.setting(.pad_type_id) orelse 0, 0);
    }
    cell = row * request.width + if (pads_left) pad_count else 0;
    for (inputs.template) |item| {
        if (item.content >= first_id) {
            if (!encoder.options.no_special_tokens) {
                inputs.write(&cell, .{ item.content - first_id, 0, 0 }, item.type_id, 1);
            }
            continue;
        }
        const start, const end = ranges[item.content];
        const type_id = if (indexes[item.content] != 0 and tokenizer.flags.plain_overflow_types)
            item.content
        else
            item.type_id;
        for (start..end) |index| {
            inputs.write(&cell, sequences[item.content].get(encoder, index, index == start), type_id, 1);
        }
    }
}

fn write(inputs: *const ModelInputs, cell: *usize, token: [3]u32, type_id: u32, attends: u1) void {
    const matrix_size = @as(usize, inputs.request.rows) * inputs.request.width;
    const output = inputs.output.? + cell.*;
    output[0] = token[0];
    output[matrix_size] = type_id;
    output[2 * matrix_size] = attends;
    if (inputs.request.offsets != 0) {
        output[3 * matrix_size + inputs.request.rows + cell.* ..][0..2].* = .{ token[1], token[2] };
    }
    cell.* += 1;
}
