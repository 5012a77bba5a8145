//! A stream of text: the decoder's state and the stops', in a fixed size and with no pointer.

const raw = @import("../base/bytes.zig");
const Error = @import("../base/status.zig").Error;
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
        const decoded = try Decoding.decode(encoder, &state.decoding, ids[0..count], flushes);
        const text = try stopping.release(&encoder.work, &state.stops, strings, decoded, flushes);
        if (count < ids.len) state.stops.is_stopped = 1;
        if (flushes) @memset(@as(*[@sizeOf(Decoding.State)]u8, @ptrCast(&state.decoding)), 0);
        return text;
    }
};
