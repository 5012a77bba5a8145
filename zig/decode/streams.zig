//! A stream of text: the decoder's state and the stops', in a fixed size and with no pointer.

const raw = @import("../base/bytes.zig");
const Error = @import("../base/status.zig").Error;
const Entry = @import("../tables/Vocabulary.zig").Entry;
const Encoder = @import("../tokenizer/Encoder.zig");
const Decoding = @import("Decoding.zig");
const stopping = @import("stops.zig");

const state_size = 1280;
pub const stopped_at = @offsetOf(State, "stops") + @offsetOf(stopping.State, "is_stopped");

/// It starts as zeros.
pub const State = extern struct {
    decoding: Decoding.State,
    unused: [state_size - @sizeOf(Decoding.State) - @sizeOf(stopping.State)]u8,
    stops: stopping.State,

    /// Most of a stream is room for steps that few decoders have.
    pub inline fn copyFrom(state: *State, other: *const State, encoder: *const Encoder) void {
        if (!raw.lavish or encoder.tokenizer.decoder.text_steps.len != 0) {
            state.* = other.*;
            return;
        }
        const size = @offsetOf(Decoding.State, "text_steps");
        raw.store([size]u8, @ptrCast(state), raw.load([size]u8, @ptrCast(other)));
        state.stops = other.stops;
    }

    /// The text that may be sent after these ids.
    pub fn advance(
        state: *State,
        encoder: *Encoder,
        ids: []const u32,
        strings: stopping.Strings,
        stop_ids: []const u32,
    ) Error![]const u8 {
        if (!encoder.tokenizer.decoder.can_stream) return error.CannotStream;
        if (!strings.areValid()) return error.BadArgument;
        if (state.stops.is_stopped != 0) return "";
        const count = stopping.countBefore(ids, stop_ids);
        const flushes = encoder.options.flush or count < ids.len;
        var sent: []const u8 = "";
        var start: usize = 0;
        if (encoder.options.skip_special_tokens and strings.ends.len != 0) for (ids[0..count], 0..) |id, index| {
            // A skipped token that a stop string spells must still be able to match it.
            const name = specialName(encoder, id) orelse continue;
            if (state.stops.is_stopped != 0 or !strings.spell(name)) continue;
            try state.send(encoder, &sent, strings, try state.decodeFrom(encoder, ids[0..index], start, true), false, false);
            try state.send(encoder, &sent, strings, name, true, false);
            start = index + 1;
        };
        try state.send(encoder, &sent, strings, try state.decodeFrom(encoder, ids[0..count], start, flushes), false, flushes);
        if (count < ids.len) state.stops.is_stopped = 1;
        if (flushes) @memset(@as(*[@sizeOf(Decoding.State)]u8, @ptrCast(&state.decoding)), 0);
        return sent;
    }

    fn decodeFrom(state: *State, encoder: *Encoder, ids: []const u32, start: usize, flushes: bool) Error![]const u8 {
        return Decoding.decode(encoder, &state.decoding, ids[start..], flushes) catch |err| {
            encoder.work.detail +%= start;
            return err;
        };
    }

    /// Adds what may be sent of `more` to `sent`. Both lie in scratch, the later one above.
    fn send(
        state: *State,
        encoder: *Encoder,
        sent: *[]const u8,
        strings: stopping.Strings,
        more: []const u8,
        hides: bool,
        flushes: bool,
    ) Error!void {
        if (state.stops.is_stopped != 0) return;
        const text = try stopping.release(&encoder.work, &state.stops, strings, more, hides, flushes);
        if (sent.len == 0) sent.ptr = text.ptr else @memmove(@constCast(sent.ptr) + sent.len, text);
        sent.len += text.len;
        if (strings.ends.len != 0) encoder.work.scratch.keepUpTo(sent.ptr + sent.len);
    }
};

fn specialName(encoder: *const Encoder, id: u32) ?[]const u8 {
    const tokenizer = encoder.tokenizer;
    if (!tokenizer.knows(id) or !tokenizer.model.vocabulary.entries[id].is(Entry.added)) return null;
    const index = tokenizer.added.indexOf(id);
    return if (tokenizer.added.tokens[index].flags.special) tokenizer.added.name(index) else null;
}
