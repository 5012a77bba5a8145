//! What one call at a time needs: an encoder with its cache, and memory.

const Worker = @This();
const features = @import("../features.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const opening = @import("../abi/opening.zig");
const Blocks = @import("Blocks.zig");
const Region = @import("Region.zig");
const Shared = @import("Shared.zig");
const system = @import("system.zig");

shared: *Shared,
encoder: ?*Encoder,
region: Region,
/// Where `region` stands between calls.
empty: Region.Mark,
/// The scratch that calls have needed, where none is set aside in case.
scratch_size: usize,
/// Itself, and its encoder.
blocks: Blocks align(system.alignment),

/// It follows the worker, and is enough for short calls.
const memory_size = 48 << 10;

pub fn create(shared: *Shared) ?*Worker {
    var blocks: Blocks = .{ .source = shared.blocks.source };
    const worker: *Worker = @ptrCast((blocks.add(@sizeOf(Worker) + memory_size) orelse return null).bytes());
    worker.shared = shared;
    worker.encoder = null;
    worker.scratch_size = 0;
    worker.region = .init(blocks.source, @as(system.Bytes, @ptrCast(@as([*]Worker, @ptrCast(worker)) + 1))[0..memory_size]);
    worker.empty = worker.region.mark();
    if (!features.is_add_on) if (shared.tokenizer) |tokenizer| {
        const memory = blocks.addAs(shared.encoder_size, .growing) orelse {
            if (!system.is_wasm) blocks.discardAll();
            return null;
        };
        worker.encoder = opening.encoder_init(tokenizer, memory.bytes(), shared.encoder_size);
    };
    if (!system.is_wasm) worker.blocks = blocks;
    return worker;
}

/// Ends the last call's reply.
pub inline fn reset(worker: *Worker) void {
    worker.region.rewind(&worker.empty);
}

pub fn destroy(worker: *Worker) void {
    worker.region.deinit();
    worker.blocks.discardAll();
}
