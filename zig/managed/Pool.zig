//! A tokenizer for any number of threads: each call borrows a worker. Nothing here ever waits for a lock.

const Pool = @This();
const std = @import("std");
const Code = @import("../base/status.zig").Code;
const Blocks = @import("Blocks.zig");
const Shared = @import("Shared.zig");
const Worker = @import("Worker.zig");
const failures = @import("failures.zig");
const records = @import("records.zig");
const Atomic = std.atomic.Value;

/// Workers beyond this many are freed as their calls end.
const idle_count_max = 64;
const closed_bit = 1 << 31;

shared: Shared,
/// `closed_bit`, plus the number of workers that are lent.
state: Atomic(u32) = .init(0),
/// Its owner, and its workers as one. The last to let go frees the pool itself.
holder_count: Atomic(u32) = .init(2),
idle: [idle_count_max]Atomic(?*Worker) = @splat(.init(null)),

/// Without a `file`, it serves the calls that need no tokenizer.
pub fn open(file: ?[]const u8, settings: *const records.Settings, code: *Code) ?*Pool {
    var own: Blocks = .{ .source = settings.allocator };
    code.* = failures.out_of_memory;
    const pool: *Pool = @ptrCast((own.add(@sizeOf(Pool)) orelse return null).bytes());
    pool.* = .{ .shared = .{ .blocks = .{ .source = settings.allocator } } };
    code.* = if (file) |bytes| pool.shared.open(bytes, settings.cache_size, settings.borrows_file == 0) else 0;
    if (code.* == 0) {
        pool.idle[0].raw = .create(&pool.shared);
        if (pool.idle[0].raw != null) return pool;
        code.* = failures.out_of_memory;
    }
    pool.free();
    return null;
}

fn enter(pool: *Pool) bool {
    var state = pool.state.load(.monotonic);
    while (state & closed_bit == 0) {
        state = pool.state.cmpxchgWeak(state, state + 1, .acquire, .monotonic) orelse return true;
    }
    return false;
}

/// No one enters once the bit is set, so exactly one thread sees the count reach zero after that.
noinline fn leave(pool: *Pool) void {
    if (pool.state.fetchSub(1, .acq_rel) != closed_bit + 1) return;
    for (&pool.idle) |*slot| if (slot.raw) |worker| worker.destroy();
    pool.shared.deinit();
    pool.letGo();
}

fn letGo(pool: *Pool) void {
    if (pool.holder_count.fetchSub(1, .acq_rel) == 1) Blocks.discard(pool.shared.blocks.source, .of(pool));
}

pub fn take(pool: *Pool, code: *Code) ?*Worker {
    code.* = failures.closed;
    if (!pool.enter()) return null;
    for (&pool.idle) |*slot| {
        if (slot.load(.monotonic) != null) return slot.swap(null, .acquire) orelse continue;
    }
    code.* = failures.out_of_memory;
    return Worker.create(&pool.shared) orelse {
        pool.leave();
        return null;
    };
}

pub fn giveBack(worker: *Worker) void {
    const pool: *Pool = @fieldParentPtr("shared", worker.shared);
    worker.reset();
    for (&pool.idle) |*slot| {
        if (slot.cmpxchgStrong(null, worker, .release, .monotonic) == null) break;
    } else worker.destroy();
    pool.leave();
}

pub fn close(pool: *Pool) void {
    if (!pool.enter()) return;
    _ = pool.state.fetchOr(closed_bit, .monotonic);
    pool.leave();
}

pub fn free(pool: *Pool) void {
    pool.close();
    pool.letGo();
}
