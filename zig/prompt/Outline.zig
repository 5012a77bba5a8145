//! What the Markdown in a stretch of text asks of a cut at or before a limit.
//!
//! It is read from where the last chunk ended, with no memory of what came before. So cutting can start afresh at any
//! chunk, and a stray fence misleads no later one.

const Outline = @This();
const std = @import("std");
const features = @import("../features.zig");

/// Where the last heading starts, or the first of those that follow each other.
heading: usize = 0,
/// Whether no text stands between that heading and the limit.
ends_in_heading: bool = false,
/// A cut at or before this place may part a heading from its text, or lie in a fenced block.
floor: usize = 0,
/// The fenced block that the limit lies in, without its last line end. `block_end` is 0 if there is none.
block_start: usize = 0,
block_end: usize = 0,

/// A block that is so many times longer than what fits is not followed to its end.
const look_ahead_factor = 16;

/// The WASM modules have no room for the shortcut.
const skips_prose = features.has(.simd) and !@import("builtin").cpu.arch.isWasm();

/// `limit` is less than the text's size.
pub inline fn read(text: []const u8, start: usize, limit: usize) Outline {
    var found: Outline = .{};
    var fence_mark: u8 = 0;
    var fence_size: usize = 0;
    var horizon = limit;
    var line = start;
    var at = start;
    while (at < horizon) {
        if (skips_prose and !found.ends_in_heading) {
            const next = markedLine(text[0..horizon], at) orelse break;
            if (next != at) line = next;
            at = next;
            while (text[at] <= ' ') at += 1;
        }
        const first = at;
        const mark = text[first];
        at += 1;
        if (mark == '\n') line = at;
        if (mark <= ' ') continue;
        while (at < horizon and text[at] == mark) at += 1;
        const after = at;
        while (at < horizon and text[at] != '\n') at += 1;

        if (fence_size != 0) {
            if (mark != fence_mark or after - first < fence_size) continue;
            fence_size, horizon = .{ 0, limit };
            if (after > limit) found.block_end = after else found.floor = first;
            continue;
        }
        // A space ends a heading's marks, or another of them if the limit lies among them.
        const is_heading = text[line] == '#' and text[after] <= '#';
        if (is_heading and !found.ends_in_heading) found.heading = line;
        if (!is_heading and found.ends_in_heading) found.floor = first;
        found.ends_in_heading = is_heading;
        if ((mark != '`' and mark != '~') or after - first < 3 or at + 1 >= text.len) continue;
        // A bare fence over an empty line closes a block that an earlier chunk opened.
        if (text[after] <= '\r' and text[at + 1] <= '\r') continue;
        fence_mark, fence_size, found.block_start = .{ mark, after - first, line };
        // If this wraps, the block is only not seen to fit.
        horizon = @min(text.len, limit *% look_ahead_factor);
    }
    return found;
}

/// The start of the next line that may be a heading or a fence, where `start` counts as that of a line.
fn markedLine(text: []const u8, start: usize) ?usize {
    var at = start;
    while (nextMark(text, at)) |mark| : (at = mark + 1) {
        var line = mark;
        while (line > start and text[line - 1] <= ' ' and text[line - 1] != '\n') line -= 1;
        if (line == start or text[line - 1] == '\n') return line;
    }
    return null;
}

fn nextMark(text: []const u8, start: usize) ?usize {
    const Bytes = @Vector(16, u8);
    var at = start;
    while (at + 16 <= text.len) : (at += 16) {
        const bytes: Bytes = text[at..][0..16].*;
        var is_mark: @Vector(16, bool) = @splat(false);
        inline for ("#`~") |mark| is_mark |= bytes == @as(Bytes, @splat(mark));
        if (@reduce(.Or, is_mark)) break;
    }
    return std.mem.findAnyPos(u8, text, at, "#`~");
}
