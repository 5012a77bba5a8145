//! Where large blocks of 32-bit words come from. They are aligned to 16 bytes, and their owner frees what is left.

const Memory = @This();

owner: *anyopaque,
/// Gives `old` back, if there is one, and then takes a block, unless `word_count` is 0.
exchange: *const fn (owner: *anyopaque, old: ?*const anyopaque, word_count: usize) ?[*]u32,

pub noinline fn take(memory: *const Memory, word_count: usize) ?[*]u32 {
    return memory.exchange(memory.owner, null, word_count);
}

pub noinline fn give(memory: *const Memory, block: ?*const anyopaque) void {
    _ = memory.exchange(memory.owner, block, 0);
}
