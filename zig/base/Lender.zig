//! Where large blocks of 32-bit words come from. They are aligned to 16 bytes, and their owner frees what is left.

const Lender = @This();

owner: *anyopaque,
/// Gives `old` back, if there is one, and then takes a block, unless `word_count` is 0.
exchange: *const fn (owner: *anyopaque, old: ?*const anyopaque, word_count: usize) ?[*]u32,

pub noinline fn take(lender: *const Lender, word_count: usize) ?[*]u32 {
    return lender.exchange(lender.owner, null, word_count);
}

pub noinline fn give(lender: *const Lender, block: ?*const anyopaque) void {
    _ = lender.exchange(lender.owner, block, 0);
}
