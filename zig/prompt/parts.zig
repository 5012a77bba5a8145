//! Prompts from trusted text, untrusted text and runs of one id.
//!
//! The text between runs is encoded as one, so ids don't depend on where parts meet. Its spans count only untrusted
//! bytes, and follow it through every step; the added-token search and the models then pass over a control token
//! whose span is not empty.

const Text = @import("../base/Text.zig");
const limits = @import("../base/limits.zig");
const Error = @import("../base/status.zig").Error;
const Encoder = @import("../tokenizer/Encoder.zig");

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
    const work = &encoder.work;
    var text = try encoder.validText(bytes, 0);
    const spans = try work.scratch.alloc(Text.Range, bytes.len);
    text.spans = spans.ptr;
    work.tracking = .trust;
    var start: usize = 0;
    var end: usize = 0;
    var untrusted_size: u32 = 0;
    for (parts, 0..) |*part, index| {
        if (part.kind != .run) {
            _ = try encoder.validText(bytes[end..][0..part.size], end);
            for (spans[end..][0..part.size]) |*span| {
                span.* = .{ .start = untrusted_size, .end = untrusted_size + @intFromBool(part.kind == .untrusted) };
                untrusted_size = span.end;
            }
            end += part.size;
            continue;
        }
        work.detail = index;
        if (!encoder.tokenizer.knows(part.id)) return error.UnknownId;
        try encoder.encode(&text.slice(start, end));
        text.origin_size = 0;
        start = end;
        part.start = @truncate(work.output.count());
        for (0..part.size) |_| work.output.push(part.id);
    }
    try encoder.encode(&text.slice(start, end));
}
