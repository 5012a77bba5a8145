//! A tokenizer opens with a lean model, which is all that short texts need. Once enough text has come to repay it, a
//! copy of that model is completed in memory that was kept free and untouched. Both give the same ids.
//!
//! This is all that changes in an open tokenizer. The thread whose work reaches the mark does the building, and the
//! lean model stays as it is, so no thread depends on another: not even on one that a fork has left behind.

const Growth = @This();
const std = @import("std");
const builtin = @import("builtin");
const Arena = @import("../base/Arena.zig");
const Model = @import("../models/Model.zig");

/// On so many bytes, a lean model loses about as much time as it takes to complete a large one.
const lean_size_max = 24_000;
/// So many turns of a loop take about as long as a lean model does for one byte.
const turns_per_byte = 64;

/// The bytes of text so far. It soon stops counting, so it cannot wrap.
text_size: std.atomic.Value(u32),
/// Set once; to the lean model, if that cannot be completed.
outcome: std.atomic.Value(?*const Model),
arena: Arena,
complete: Model,

/// The model for `size` more bytes of text.
pub noinline fn modelFor(growth: *Growth, lean: *const Model, size: usize) *const Model {
    const mark = @min(lean.vocabulary.entries.len / 2 + 1, lean_size_max);
    const added: u32 = @intCast(@min(size, mark));
    if (growth.text_size.load(.monotonic) < mark) {
        const before = growth.text_size.fetchAdd(added, .monotonic);
        if (before + added < mark) return lean;
        if (before < mark) growth.build(lean);
    }
    // Another thread may be building. Waiting for it costs at most what not waiting would.
    if (!builtin.single_threaded) for (0..size *| turns_per_byte) |_| {
        if (growth.outcome.load(.monotonic) != null) break;
    };
    return growth.outcome.load(.acquire) orelse lean;
}

fn build(growth: *Growth, lean: *const Model) void {
    growth.complete = lean.*;
    // Only tokens made to collide fail here, and the lean model serves them still.
    growth.outcome.store(if (growth.complete.complete(&growth.arena)) &growth.complete else |_| lean, .release);
}
