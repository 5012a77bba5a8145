//! Encodes a text from restart to restart. Following each byte through the steps takes some fifty times the text, so it
//! is done for a window at a time. boundaries.zig says why the tokens are those of the whole text.

const Windows = @This();
const Text = @import("../base/Text.zig");
const utf8 = @import("../base/utf8.zig");
const Error = @import("../base/status.zig").Error;
const Tracking = @import("../base/tracking.zig").Tracking;
const Encoder = @import("../tokenizer/Encoder.zig");
const boundaries = @import("boundaries.zig");
const units = @import("units.zig");

/// Small enough to stay in the processor's cache, with its spans and tokens.
const size_bytes = 4096;

encoder: *Encoder,
/// Only the windows that are read are validated.
text: []const u8,
tracking: Tracking,
/// Of spans.
unit: units.Unit,
/// Where the text lies in the caller's input, for an error.
input_offset: usize = 0,
/// Where the next window starts: in bytes, in `unit`, and in the pre-tokenizer's pieces.
at: usize = 0,
at_units: u32 = 0,
at_pieces: u32 = 0,

/// Leaves out what comes before `start`, which is 0 or a restart, and after `end`, which is a boundary or the end.
pub inline fn narrow(windows: *Windows, start: usize, end: usize) void {
    windows.text.len = end;
    windows.at = start;
    if (windows.tracking != .off) windows.at_units = windows.unit.length(windows.text[0..start]);
}

/// The next window's ids, or the words of its tokens. They are the last thing in scratch.
pub fn next(windows: *Windows) Error!?[]u32 {
    const text, const at = .{ windows.text, windows.at };
    if (at == text.len) return null;
    var end = at;
    var size: usize = size_bytes;
    while (end == at) : (size *= 2) {
        const is_last = windows.tracking == .off or text.len - at <= size;
        end = if (is_last) text.len else boundaries.last(windows.encoder.tokenizer, .restart, text, at, at + size);
    }
    const output = &windows.encoder.work.output;
    const start = boundaries.contextStart(text, at);
    windows.at_units -%= windows.unit.length(text[start..at]);
    output.piece_index = 0;
    const context_size = if (at == 0) 0 else (try windows.encode(start, at)).len;
    output.piece_index = windows.at_pieces -% output.piece_index;
    const words = try windows.encode(start, end);
    windows.at = end;
    windows.at_pieces = output.piece_index;
    if (windows.tracking != .off) windows.at_units +%= windows.unit.length(text[start..end]);
    // Only a file with false boundaries gives fewer tokens for more text.
    return words[@min(context_size, words.len)..];
}

fn encode(windows: *const Windows, start: usize, end: usize) Error![]u32 {
    const encoder = windows.encoder;
    const work = &encoder.work;
    const scratch = &work.scratch;
    var text = try encoder.validText(windows.text[start..end], windows.input_offset + start);
    // The output gets half of the scratch, and the stages the rest. The guess saves most repeats of the call.
    const likely_size = @as(u64, text.bytes.len) * @as(u64, if (windows.tracking == .off) 3 else 24);
    if (likely_size > scratch.free()) return scratch.fail(likely_size / 2); // What is asked for is doubled.
    const words = try scratch.alloc(u32, scratch.free() / 8);
    if (windows.tracking != .off) {
        const spans = try scratch.alloc(Text.Range, text.bytes.len);
        var span: Text.Range = .{ .start = 0, .end = windows.at_units };
        for (text.bytes, spans) |byte, *place| {
            if (!utf8.continues(byte)) span = .{ .start = span.end, .end = span.end +% windows.unit.startingAt(byte) };
            place.* = span;
        }
        text.spans = spans.ptr;
    }
    work.tracking = windows.tracking;
    work.counts_bytes = windows.unit == .bytes;
    work.output.sendTo(words);
    try encoder.encode(&text);
    work.output.flush();
    work.tracking = .off;
    scratch.keepUpTo(words.ptr + @min(work.output.count(), words.len));
    if (work.output.count() > words.len) return scratch.fail(4 * @as(u64, work.output.count()));
    return words[0..work.output.count()];
}
