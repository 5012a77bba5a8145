//! What the spans of a text are for.

const features = @import("../features.zig");

pub const Tracking = enum {
    off,
    /// Offsets as the reference gives them: a rewritten character may point at only a part of its source.
    offsets,
    /// Offsets that cover the whole source of each character.
    coverage,
    /// Spans are bytes of the prompt, which `Work.stretches` tells as trusted or not.
    trust,
    /// The same, and each id is output with its span.
    trust_with_places,

    pub inline fn wantsOffsets(tracking: Tracking) bool {
        return features.tracking and tracking != .off and tracking != .trust;
    }

    pub inline fn guards(tracking: Tracking) bool {
        return features.has(.parts) and (tracking == .trust or tracking == .trust_with_places);
    }
};
