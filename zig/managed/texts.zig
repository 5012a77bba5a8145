//! A request's texts in the core's form, and a reply's text in the host's.
//!
//! A budget reads only an end of a long text, so only that is converted. A host that must convert its texts itself
//! passes excerpts, each marked with DOTTOK_GOES_ON, and is told how far the next must reach. Its first may be empty.

const features = @import("../features.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const transcoding = @import("../base/transcoding.zig");
const core = @import("../abi/call.zig");
const goes_on = @import("../abi/inputs.zig").goes_on;
const Call = @import("Call.zig");

/// A shorter text is converted in less time than a second call takes.
pub const excerpt_length_min = 4096;
pub const any_count = ~@as(usize, 0);

/// Sets the call's `text` and `ends`, for one that takes at most `count_max` texts.
pub inline fn take(call: *Call, count_max: usize) Call.Error!void {
    if (Call.checks_requests) try check(call, count_max);
    try takeChecked(call);
    if (Call.checks_requests and !call.flags.split_into_words and isMarked(call)) return call.refuse("the call takes whole texts", 0, 0);
    if (call.isUtf16()) try convert(call, 4 * Call.reach_max);
}

/// `take`, and then `Call.prepare` for about an item for each byte. Only a normalizer that lengthens nearly all of a
/// text needs more.
pub noinline fn prepare(call: *Call, count_max: usize, item_size: usize) Call.Error!void {
    try take(call, count_max);
    return prepareForTexts(call, item_size);
}

pub inline fn prepareForTexts(call: *Call, item_size: usize) Call.Error!void {
    return call.prepare(item_size, call.text.len +% 8 *% call.ends.len +% 64, call.text.len);
}

/// `take` for a call that keeps about `budget` tokens of each text. DOTTOK_NONE is all of them.
pub noinline fn takeExcerpts(call: *Call, count_max: usize, budget: u32, keeps_end: bool) Call.Error!void {
    if (Call.checks_requests) try check(call, count_max);
    try takeChecked(call);
    const reach = &call.request.reach;
    const is_first = reach.* == 0;
    // A quarter of the first, as each answer is four times the last reach.
    const quarter: i32 = 2 * @as(i32, @min(budget, Call.reach_max / 2 - 64)) + 64;
    if (is_first) reach.* = if (keeps_end) -quarter else quarter;
    if (isMarked(call)) {
        if (is_first) return call.finish(comptime status.code(error.NeedMoreText));
        if (call.isUtf16()) try convert(call, 4 * Call.reach_max);
    } else if (call.isUtf16()) {
        if (is_first) reach.* *= 4;
        try convert(call, reach.*);
    }
    call.flags.text_continues = isMarked(call);
}

pub fn isMarked(call: *const Call) bool {
    for (call.ends) |end| if (end >= goes_on) return true;
    return false;
}

/// The size of the first text. It is all of them, unless they are a pair.
pub inline fn firstSize(call: *const Call) usize {
    return if (call.ends.len == 2) call.ends[0] % goes_on else call.text.len;
}

noinline fn check(call: *Call, count_max: usize) Call.Error!void {
    const request = &call.request;
    if (request.text == null) request.text_size = 0;
    if (request.text_size >= goes_on) return call.finish(comptime status.code(error.LimitInputSize));
    const ends = core.slice(u32, request.text_ends, request.text_count);
    if (ends.len > count_max) return call.refuse("the call takes at most # texts, not #", count_max, ends.len);
    var start: usize = 0;
    for (ends, 0..) |marked_end, index| {
        const end = marked_end % goes_on;
        if (end < start or end > request.text_size) {
            return call.refuse("text # ends outside the texts' # units", index, request.text_size);
        }
        start = end;
    }
    if (request.text_ends != null) request.text_size = start;
}

noinline fn takeChecked(call: *Call) Call.Error!void {
    const request = &call.request;
    // The core takes a NULL pair for none, so an empty text needs an address.
    call.text = if (request.text) |text| @as([*]const u8, @ptrCast(text))[0..request.text_size] else "";
    call.only_end = @truncate(request.text_size);
    call.ends = if (request.text_ends) |ends|
        ends[0..request.text_count]
    else
        @as([*]const u32, @ptrCast(&call.only_end))[0..@intFromBool(request.text != null)];
}

/// From UTF-16, and of each text only as far as `reach`. Until then, `text` and `ends` count units.
fn convert(call: *Call, reach: i32) Call.Error!void {
    const units: [*]align(1) const u16 = @ptrCast(call.text.ptr);
    const length_max: usize = @abs(reach);
    const unit_count = @min(call.text.len, (length_max + 1) *| call.ends.len);
    if (unit_count > limits.input_size_max) return call.finish(comptime status.code(error.LimitInputSize));
    const bytes = try call.alloc(u8, 3 * unit_count + transcoding.overwrite_size);
    const ends = try call.alloc(u32, call.ends.len);
    var start: usize = 0;
    var size: usize = 0;
    call.has_cut = false;
    for (call.ends, ends) |marked_end, *new_end| {
        var text = units[start .. marked_end % goes_on];
        start += text.len;
        var mark = marked_end & goes_on;
        if (features.has_excerpts and text.len > length_max + 1) {
            const cut = if (reach < 0) text.len - length_max else length_max;
            const splits_pair = @intFromBool(transcoding.isHighSurrogate(text[cut - 1]));
            text = if (reach < 0) text[cut - splits_pair ..] else text[0 .. cut + splits_pair];
            mark, call.has_cut = .{ goes_on, true };
        }
        size += transcoding.intoRoom(bytes.ptr + size, @ptrCast(text), .utf16);
        if (size > limits.input_size_max) return call.finish(comptime status.code(error.LimitInputSize));
        new_end.* = @as(u32, @intCast(size)) | mark;
    }
    call.text, call.ends = .{ bytes[0..size], ends };
}

/// Ends a call that gives text.
pub inline fn give(call: *Call, text: []const u8) Call.Error!void {
    call.give(u8, text);
    return widen(call);
}

/// `Call.finish` for one whose output is text.
pub inline fn finish(call: *Call, code: status.Code) Call.Error!void {
    try call.finish(code);
    return widen(call);
}

/// Turns the reply's text into the host's form.
pub inline fn widen(call: *Call) Call.Error!void {
    if (call.isUtf16()) widenInto(call, try call.alloc(u16, call.reply.count));
}

pub noinline fn widenInto(call: *Call, units: []u16) void {
    call.give(u16, units[0..transcoding.toUtf16(units.ptr, call.reply.items(u8))]);
}
