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
/// The last window's ids, or the words of its tokens. They are the last thing in scratch.
words: []u32 = undefined,

/// Starts again, at 0 or at a restart. `text` ends at a boundary, or where the whole text does.
pub inline fn start(windows: *Windows, text: []const u8, at: usize) void {
    windows.text = text;
    windows.at = at;
    windows.at_pieces = 0;
    if (windows.tracking != .off) windows.at_units = windows.unit.length(text[0..at]);
}

pub inline fn isDone(windows: *const Windows) bool {
    return windows.at == windows.text.len;
}

/// Sets `words` to those of the next window.
pub fn next(windows: *Windows) Error!void {
    const text, const at = .{ windows.text, windows.at };
    var end = at;
    var size: usize = size_bytes;
    while (end == at) : (size *= 2) {
        const is_last = windows.tracking == .off or text.len - at <= size;
        end = if (is_last) text.len else boundaries.last(windows.encoder.tokenizer, .restart, text, at, at + size);
    }
    const output = &windows.encoder.work.output;
    var context_size: usize = 0;
    output.piece_index = 0;
    if (at != 0) {
        windows.at = utf8.previous(text, at);
        windows.at_units -%= windows.unit.startingAt(text[windows.at]);
        _ = try windows.encode(at);
        context_size = windows.words.len;
    }
    output.piece_index = windows.at_pieces -% output.piece_index;
    windows.at_units = try windows.encode(end);
    windows.at = end;
    windows.at_pieces = output.piece_index;
    // Only a file with false boundaries gives fewer tokens for more text.
    windows.words = windows.words[@min(context_size, windows.words.len)..];
}

/// Sets `words` to those of the text from `at` to `end`. If it tracks, it returns that end in `unit`.
fn encode(windows: *Windows, end: usize) Error!u32 {
    const encoder = windows.encoder;
    const work = &encoder.work;
    const scratch = &work.scratch;
    var text = try encoder.validText(windows.text[windows.at..end], windows.input_offset + windows.at);
    // The output gets half of the scratch, and the stages the rest. The guess saves most repeats of the call.
    const likely_size = @as(u64, text.bytes.len) * @as(u64, if (windows.tracking == .off) 3 else 24);
    if (likely_size > scratch.free()) return scratch.fail(likely_size / 2); // What is asked for is doubled.
    const words = try scratch.alloc(u32, scratch.free() / 8);
    var span: Text.Range = .{ .start = 0, .end = windows.at_units };
    if (windows.tracking != .off) {
        const spans = try scratch.alloc(Text.Range, text.bytes.len);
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
    windows.words = words[0..work.output.count()];
    return span.end;
}
