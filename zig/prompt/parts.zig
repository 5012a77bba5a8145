//! Prompts from trusted text, untrusted text and runs of one id.
//!
//! The text between runs is encoded as one, by `Guard`, so ids don't depend on where parts meet.

const Stretches = @import("../base/Stretches.zig");
const limits = @import("../base/limits.zig");
const Error = @import("../base/status.zig").Error;
const Tracking = @import("../base/tracking.zig").Tracking;
const utf8 = @import("../base/utf8.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const Guard = @import("Guard.zig");
const Unit = @import("units.zig").Unit;

/// An id, a start and an end.
pub const words_per_place = 3;

pub const Kind = enum(u32) {
    untrusted,
    trusted,
    run,
    _,

    pub const c_prefix = "PART_";
};

pub const Part = extern struct {
    /// DOTTOK_PART_...
    kind: Kind,
    /// text: its bytes; a run: how many times the id stands
    size: u32,
    /// a run's id
    id: u32,
    /// set by the call: where a run starts in the ids
    start: u32,
};

/// The size of the parts' texts together.
pub fn textSize(parts: []const Part) Error!usize {
    var text_size: usize = 0;
    var total: u64 = 0;
    for (parts) |part| {
        if (@backingInt(part.kind) > @backingInt(Kind.run)) return error.BadArgument;
        total += @as(u64, part.size) * @as(u64, if (part.kind == .run) 4 else 1);
        if (total > limits.input_size_max) {
            return if (part.kind == .run) error.LimitOutputSize else error.LimitInputSize;
        }
        if (part.kind != .run) text_size += part.size;
    }
    return text_size;
}

pub fn encode(encoder: *Encoder, bytes: []const u8, parts: []Part) Error!void {
    return encodeAs(encoder, bytes, parts, .trust);
}

/// Outputs an id, a start and an end for each token. They count the call's units, and cover all that the token was made
/// from, whitespace included.
pub fn encodeWithOffsets(encoder: *Encoder, bytes: []const u8, parts: []Part) Error!void {
    try encodeAs(encoder, bytes, parts, .trust_with_places);
    const words = encoder.work.output.since(0) orelse return;
    var position: usize = 0;
    var units: u32 = 0;
    const unit: Unit = .of(encoder.options);
    for (0..words.len / words_per_place) |index| {
        const start, const end = .{ &words[index * words_per_place + 1], &words[index * words_per_place + 2] };
        while (start.* < end.* and utf8.continues(bytes[start.*])) start.* -= 1;
        for ([_]*u32{ start, end }) |offset| {
            // Only the first byte of a character counts, so an end inside one comes to lie after it.
            while (position < offset.*) : (position += 1) units += unit.startingAt(bytes[position]);
            while (position > offset.*) : (position -= 1) {
                units -= unit.startingAt(bytes[position - 1]);
            }
            offset.* = units;
        }
    }
}

fn encodeAs(encoder: *Encoder, bytes: []const u8, parts: []Part, tracking: Tracking) Error!void {
    const work = &encoder.work;
    var text = try encoder.validText(bytes, 0);
    const ends = try work.scratch.alloc(u32, parts.len + 1);
    const mark = work.scratch.top;
    var rest = parts;
    var end: u32 = 0;
    while (true) : (rest = rest[1..]) {
        const start = end;
        var last: usize = 0;
        ends[0] = end;
        while (rest.len != 0 and rest[0].kind != .run) : (rest = rest[1..]) {
            if (rest[0].size == 0) continue;
            end += rest[0].size;
            if (end < bytes.len and utf8.continues(bytes[end])) {
                work.detail = utf8.previous(bytes, end);
                return error.InvalidUtf8;
            }
            last += @intFromBool(Stretches.isTrusted(last) != (rest[0].kind == .trusted));
            ends[last] = end;
        }
        const stretches: Stretches = .{ .origin = bytes.ptr, .ends = ends[0 .. last + 1] };
        try Guard.encode(encoder, &text.slice(start, end), stretches, tracking);
        if (rest.len == 0) return;
        work.scratch.top = mark;
        text.origin_size = 0;
        const run = &rest[0];
        work.detail = parts.len - rest.len;
        if (!encoder.tokenizer.knows(run.id)) return error.UnknownId;
        run.start = @truncate(work.output.count() / @as(usize, if (tracking == .trust) 1 else words_per_place));
        work.tracking = tracking;
        for (0..run.size) |_| work.emitAt(run.id, .{ .start = end, .end = end });
    }
}

test "only trusted text makes a marker, tokens merge across parts, and a run says where it starts" {
    const testing = @import("std").testing;
    var sample = try @import("../format/Sample.zig").withMarker();
    defer sample.deinit();
    const encoder = try @import("../tokenizer/tests.zig").encoderOf(&sample);
    var parts = [_]Part{
        .{ .kind = .trusted, .size = 5, .id = 0, .start = 0 },
        .{ .kind = .untrusted, .size = 4, .id = 0, .start = 0 },
        .{ .kind = .run, .size = 2, .id = 1, .start = 0 },
    };
    const text = "<s><s" ++ "><s>";
    var words: [32]u32 = undefined;
    try encoder.begin(text, .{});
    encoder.work.output.sendTo(&words);
    try encode(encoder, text, &parts);
    try testing.expectEqualSlices(u32, &.{ 4, 0, 3, 0, 3, 1, 1 }, encoder.work.output.since(0).?);
    try testing.expectEqual(5, parts[2].start);
    encoder.work.output.sendTo(&words);
    try encodeWithOffsets(encoder, text, &parts);
    try testing.expectEqualSlices(u32, &.{ 4, 0, 3, 0, 3, 4, 3, 4, 6 }, words[0..9]);
    parts[2].size = limits.output_count_max + 1;
    try testing.expectError(error.LimitOutputSize, textSize(&parts));
}
