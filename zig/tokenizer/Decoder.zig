//! A decoder's steps, sorted by what they work on.

const Decoder = @This();
const features = @import("../features.zig");
const status = @import("../base/status.zig");
const utf8 = @import("../base/utf8.zig");
const Loader = @import("../tables/Loader.zig");
const Step = @import("../steps/Step.zig");
const must = status.must;

/// What a stream has room for after `fuse`.
pub const held_step_count_max = 16;
pub const held_size_max = 64;

drops_repeats: bool,
/// For each token.
token_steps: []const Step,
byte_fallback: ?*const Step,
/// For each token, once runs of fallback bytes have become one.
run_steps: []const Step,
/// For the whole text.
text_steps: []const Step,
/// Whether a token's text depends on whether it is the last.
looks_ahead: bool,
/// Whether the tokens' texts are just joined.
joins_only: bool,
/// Whether, in the middle of a text, the steps change only tokens that hold one of the two `triggers`.
has_triggers: bool,
triggers: [2]u8,
can_stream: bool,

pub inline fn fallsBack(decoder: *const Decoder) bool {
    return features.has(.byte_fallback) and decoder.byte_fallback != null;
}

pub inline fn looksAhead(decoder: *const Decoder) bool {
    return features.has(.last_scope) and decoder.looks_ahead;
}

/// `decoder` starts as zeros.
pub fn open(decoder: *Decoder, loader: *Loader) status.Error!void {
    var steps = try Step.loadAll(loader, .decoder);
    decoder.can_stream = true;
    decoder.joins_only = steps.len != 0 and steps[0].kind == .fuse;
    if (steps.len == 1 and decoder.joins_only) return;
    try must(steps.len != 0);
    try loader.file.need(.decoder_steps);
    decoder.drops_repeats = steps[0].kind == .drop_repeats;
    steps = steps[@intFromBool(decoder.drops_repeats)..];
    var group = &decoder.token_steps;
    group.* = steps[0..0];
    for (steps, 1..) |*step, next| {
        const fused = group == &decoder.text_steps;
        try must(step.kind != .drop_repeats);
        try must(!fused or (step.scope == .all and (step.kind == .replace or step.kind == .strip)));
        if (step.scope == .last or step.scope == .not_last) {
            try loader.file.need(.last_scope);
            decoder.looks_ahead = true;
        }
        if (step.kind == .fuse or step.kind == .byte_fallback) {
            if (step.kind == .byte_fallback) {
                try must(decoder.byte_fallback == null);
                decoder.byte_fallback = step;
            }
            group = if (step.kind == .fuse) &decoder.text_steps else &decoder.run_steps;
            group.* = steps[next..next];
            continue;
        }
        group.len += 1;
        if (group != &decoder.token_steps and !streams(step, fused)) decoder.can_stream = false;
    }
    try must(group == &decoder.text_steps and !(decoder.looks_ahead and decoder.byte_fallback != null));
    if (decoder.text_steps.len > held_step_count_max) decoder.can_stream = false;
    if (features.fast) decoder.has_triggers = decoder.findTriggers();
}

fn findTriggers(decoder: *Decoder) bool {
    if (decoder.drops_repeats or decoder.looks_ahead) return false;
    // The second is how a fallback byte starts, or else no byte of UTF-8.
    decoder.triggers = .{ 0xFF, if (decoder.fallsBack()) '<' else 0xFF };
    for ([_][]const Step{ decoder.token_steps, decoder.run_steps }) |steps| {
        for (steps) |*step| {
            if (step.scope == .first) continue;
            const literal = step.literal();
            if (literal.len == 0 or literal[0] == 0xFF or
                (decoder.triggers[0] != 0xFF and decoder.triggers[0] != literal[0])) return false;
            decoder.triggers[0] = literal[0];
        }
    }
    return true;
}

/// A stream sends a run of bytes a character at a time, and holds back only so much of the whole text.
fn streams(step: *const Step, fused: bool) bool {
    if (!features.has(.stream)) return false;
    if (step.kind == .strip) return fused and step.kind.strip.right_max <= held_size_max / 4;
    const literal = step.literal();
    return literal.len != 0 and literal.len <= if (fused) held_size_max else utf8.next(literal, 0);
}
