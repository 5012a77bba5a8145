//! Ends a stream at a stop string, which may span tokens.
//!
//! The text that is held back is always the start of a stop string, so the stream keeps only where that lies.

const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const utf8 = @import("../base/utf8.zig");
const Error = @import("../base/status.zig").Error;

/// It starts as zeros.
pub const State = extern struct {
    /// A bit for each held byte that a skipped token spelled.
    hidden: u64 align(4),
    held_start: u32,
    held_size: u32,
    is_stopped: u32,
};

/// Laid end to end.
pub const Strings = struct {
    bytes: []const u8,
    ends: []const u32,

    /// Whether each is UTF-8, so that a match starts between characters, and none is empty.
    pub fn areValid(strings: Strings) bool {
        var start: u32 = 0;
        for (strings.ends) |end| {
            if (end <= start or end > strings.bytes.len) return false;
            if (utf8.validSize(strings.bytes[start..end]) != end - start) return false;
            start = end;
        }
        return true;
    }

    pub fn spell(strings: Strings, name: []const u8) bool {
        for (0..strings.bytes.len) |at| if (bytes.startsWith(strings.bytes[at..], name)) return true;
        return false;
    }
};

/// How many ids come before the first stop id.
pub fn countBefore(ids: []const u32, stop_ids: []const u32) usize {
    for (ids, 0..) |id, index| for (stop_ids) |stop_id| if (id == stop_id) return index;
    return ids.len;
}

/// What may be sent of the held text and `more`. The leftmost match ends the stream, so the result does not depend on
/// how the text arrives. Unless `flushes`, a match that the text ends inside is held. With `hides`, `more` is a skipped
/// token's text: it can be part of a match, but is never sent.
pub fn release(work: *Work, state: *State, strings: Strings, more: []const u8, hides: bool, flushes: bool) Error![]const u8 {
    if (strings.ends.len == 0) return more;
    // The caller holds the state, so it may say anything.
    const held = strings.bytes[@min(state.held_start, strings.bytes.len)..];
    const text = try work.join(held[0..@min(state.held_size, held.len)], more);
    state.held_size = 0;
    if (hides) for (text.len - more.len..text.len) |at| {
        // So long a start of a stop string is taken for all of it.
        if (at >= @bitSizeOf(u64)) state.is_stopped = 1;
        state.hidden |= @as(u64, 1) << @truncate(at);
    };
    var sent_size: usize = 0;
    for (0..text.len) |at| {
        var start: u32 = 0;
        for (strings.ends) |end| {
            const size = bytes.commonPrefix(text[at..], strings.bytes[start..end]);
            try work.fuel.spend(size);
            if (size == end - start) state.is_stopped = 1;
            if (size == text.len - at and !flushes) state.held_start, state.held_size = .{ start, @intCast(size) };
            start = end;
        }
        if (state.is_stopped | state.held_size != 0) break;
        text[sent_size] = text[at];
        sent_size += @intFromBool(state.hidden & 1 == 0);
        state.hidden >>= 1;
    }
    return text[0..sent_size];
}
