//! What all calls on one tokenizer share: its file, its tables, and what was built for it on first use.

const Shared = @This();
const features = @import("../features.zig");
const status = @import("../base/status.zig");
const opening = @import("../abi/opening.zig");
const Tokenizer = @import("../tokenizer/Tokenizer.zig");
const Blocks = @import("Blocks.zig");
const Object = @import("Object.zig");
const failures = @import("failures.zig");
const system = @import("system.zig");

pub const cache_size_max = 1 << 30;
const cache_size_default = if (system.has_much_memory) 16 << 20 else opening.encoder_size;
/// What a call may build once for a tokenizer: see `Call.shared`.
pub const Slot = enum { replies, masks };
const slot_count = if (features.has_objects) @typeInfo(Slot).@"enum".field_names.len else 0;

blocks: Blocks,
file: []const u8 = "",
/// Null in an add-on module, and for the calls that need none.
tokenizer: ?*const Tokenizer = null,
encoder_size: usize = 0,
built: [slot_count]?*Object = @splat(null),

/// A `cache_size` of 0 is the default.
pub fn open(shared: *Shared, file: []const u8, cache_size: usize, copies: bool) status.Code {
    if (cache_size > cache_size_max) return comptime status.code(error.BadArgument);
    shared.encoder_size = if (cache_size == 0) cache_size_default else @max(cache_size, opening.encoder_size_min);
    shared.file = file;
    var tables: ?[*]u8 = null;
    var size: usize = 0;
    while (true) {
        const tokenizer: **const Tokenizer = @ptrCast(&shared.tokenizer);
        const code = opening.open(shared.file.ptr, file.len, tokenizer, tables, size, &size);
        if (code != comptime status.code(error.MemoryTooSmall)) return code;
        // The caller's own bytes have told the size, so what is no .tok is refused before it is copied.
        if (copies and tables == null) {
            const copy = (shared.blocks.add(file.len) orelse return failures.out_of_memory).bytes()[0..file.len];
            @memcpy(copy, file);
            shared.file = copy;
        }
        tables = (shared.blocks.addAs(size, .dense) orelse return failures.out_of_memory).bytes();
    }
}

pub fn deinit(shared: *Shared) void {
    for (shared.built) |object| if (object) |found| found.drop();
    shared.blocks.discardAll();
}
