//! What the spans of a text are for.

const features = @import("../features.zig");
const Text = @import("Text.zig");

pub const Tracking = enum {
    off,
    /// Offsets as the reference gives them: a rewritten character may point at only a part of its source.
    offsets,
    /// Offsets that cover the whole source of each character.
    coverage,
    /// Spans count untrusted bytes only, so a span that is not empty touches untrusted text.
    trust,

    pub inline fn wantsOffsets(tracking: Tracking) bool {
        return features.tracking and (tracking == .offsets or tracking == .coverage);
    }

    pub inline fn guards(tracking: Tracking) bool {
        return features.has(.parts) and tracking == .trust;
    }

    pub inline fn isUntrusted(tracking: Tracking, text: *const Text, start: usize, end: usize) bool {
        if (!tracking.guards()) return false;
        const range = text.span(start, end);
        return range.start != range.end;
    }
};
