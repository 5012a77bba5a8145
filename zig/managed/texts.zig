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
const whole = 0x7FFFFFFF;

/// Laid end to end. An end may have the bit `goes_on`.
pub const Texts = struct {
    bytes: []const u8,
    ends: []const u32,
    size_max: usize,
    /// Whether any end has that bit.
    is_marked: bool,

    /// Room for their ids. Only a normalizer that lengthens nearly all of a text needs more.
    pub inline fn idGuess(texts: *const Texts) usize {
        return texts.bytes.len +| 8 *| texts.ends.len +| 64;
    }

    /// The first text, and the second.
    pub inline fn pair(texts: *const Texts) struct { []const u8, ?[*]const u8, usize } {
        if (texts.ends.len != 2) return .{ texts.bytes, null, 0 };
        const size = texts.ends[0] % goes_on;
        return .{ texts.bytes[0..size], texts.bytes.ptr + size, texts.bytes.len - size };
    }
};

/// For a call that takes at most `count_max` texts.
pub inline fn take(call: *Call, texts: *Texts, count_max: usize) Call.Error!void {
    return takeWithin(call, texts, count_max, whole);
}

pub const any_count = ~@as(usize, 0);

/// For a call that keeps `budget` tokens of each text, or all of them if that is null.
pub fn takeExcerpts(call: *Call, texts: *Texts, count_max: usize, budget: ?u32, keeps_end: bool) Call.Error!void {
    const is_first = call.reach == 0;
    if (is_first) {
        const first: i32 = if (budget) |count| 8 * @as(i32, @min(count, 1 << 27)) + 256 else whole;
        call.reach = if (keeps_end) -first else first;
    }
    try takeWithin(call, texts, count_max, call.reach);
    call.flags.text_continues = texts.is_marked;
    if (is_first and texts.is_marked and !call.has_cut) {
        // The answer is four times the last reach.
        call.reach = @divTrunc(call.reach, 4);
        return call.finish(comptime status.code(error.NeedMoreText));
    }
}

noinline fn takeWithin(call: *Call, texts: *Texts, count_max: usize, reach: i32) Call.Error!void {
    const request = call.request;
    const size = if (request.text == null) 0 else request.text_size;
    if (size >= goes_on) return call.finish(comptime status.code(error.LimitInputSize));
    texts.ends = core.slice(u32, request.text_ends, request.text_count);
    if (request.text_ends == null and request.text != null) {
        const ends = try call.alloc(u32, 1);
        ends[0] = @intCast(size);
        texts.ends = ends;
    }
    if (texts.ends.len > count_max) return call.refuse("the call takes at most # texts, not #", count_max, texts.ends.len);
    texts.size_max, texts.is_marked = .{ 0, false };
    var start: usize = 0;
    for (texts.ends, 0..) |marked_end, index| {
        const end = marked_end % goes_on;
        if (end < start or end > size) return call.refuse("text # ends outside the texts' # units", index, size);
        texts.size_max = @max(texts.size_max, end - start);
        texts.is_marked = texts.is_marked or marked_end >= goes_on;
        start = end;
    }
    // The core takes a NULL pair for none, so an empty text needs an address.
    texts.bytes = if (request.text) |text| @as([*]const u8, @ptrCast(text))[0..start] else "";
    if (call.isUtf16()) try convert(call, texts, reach);
}

/// From UTF-16, and of each text only as far as `reach`. Until then, `texts` counts units.
fn convert(call: *Call, texts: *Texts, reach: i32) Call.Error!void {
    const units: [*]align(1) const u16 = @ptrCast(texts.bytes.ptr);
    const length_max = if (texts.is_marked) whole else @abs(reach);
    const unit_count = @min(texts.bytes.len, (@as(usize, length_max) + 1) *| texts.ends.len);
    if (unit_count > limits.input_size_max) return call.finish(comptime status.code(error.LimitInputSize));
    const bytes = try call.alloc(u8, 3 * unit_count + transcoding.overwrite_size);
    const ends = try call.alloc(u32, texts.ends.len);
    var start: usize = 0;
    var size: usize = 0;
    call.has_cut = false;
    for (texts.ends, ends) |marked_end, *new_end| {
        var text = units[start .. marked_end % goes_on];
        start += text.len;
        var mark = marked_end & goes_on;
        if (features.has_excerpts and text.len > @as(usize, length_max) + 1) {
            const cut = if (reach < 0) text.len - length_max else length_max;
            const splits_pair = @intFromBool(transcoding.isHighSurrogate(text[cut - 1]));
            text = if (reach < 0) text[cut - splits_pair ..] else text[0 .. cut + splits_pair];
            mark, call.has_cut, texts.is_marked = .{ goes_on, true, true };
        }
        size += transcoding.intoRoom(bytes.ptr + size, @ptrCast(text), .utf16);
        if (size > limits.input_size_max) return call.finish(comptime status.code(error.LimitInputSize));
        new_end.* = @as(u32, @intCast(size)) | mark;
    }
    texts.bytes, texts.ends = .{ bytes[0..size], ends };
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

/// How many of the reply's units a text takes, for a word that points into it.
pub fn length(call: *const Call, text: []const u8) u32 {
    if (!call.flags.unit_utf16 and !call.flags.unit_chars) return @intCast(text.len);
    var count: u32 = 0;
    for (text) |byte| {
        count += @as(u32, @intFromBool(byte & 0xC0 != 0x80)) + @intFromBool(byte >= 0xF0 and call.flags.unit_utf16);
    }
    return count;
}
