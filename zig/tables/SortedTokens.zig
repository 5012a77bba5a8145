//! Reads tokens that are stored in sorted order, each as the start of the one before and the bytes that follow.
//!
//! Their texts are laid out by id all the same. Frequent tokens have low ids, so they then share cache lines, and the
//! tables that are built next read the texts in order.

const SortedTokens = @This();
const features = @import("../features.zig");
const bytes = @import("../base/bytes.zig");
const status = @import("../base/status.zig");
const File = @import("../format/File.zig");
const Entry = @import("entry.zig").Entry;
const must = status.must;

const group_size = 128;

const Block = @Vector(16, u8);
const Sizes = packed struct(u32) { shared: u4, own: u28 };

entries: []Entry,
texts: [*]u8,
/// The bytes of the file that no token has taken yet.
rest: []const u8,
previous: []const u8,
sizes: [group_size]Sizes = undefined,

/// Fills `entries`, which are all zero, and `texts`. `ids` has each place's id.
pub fn read(file: *const File, ids: [*]const u32, entries: []Entry, texts: [*]u8) status.Error!void {
    try must(file.count(.sorted_sizes) <= entries.len and file.count(.token_sizes) | file.count(.token_runs) == 0);
    var tokens: SortedTokens = .{
        .entries = entries,
        .texts = texts,
        .rest = file.text(.token_bytes),
        .previous = texts[0..0],
    };
    // The first pass learns the sizes, and so where each text goes. The second writes them.
    for ([_]bool{ false, true }) |writes| {
        var sizes = file.numbers(.sorted_sizes);
        while (sizes.left() != 0) {
            const first = sizes.index;
            sizes.fill(@ptrCast(&tokens.sizes));
            const group = ids[first..sizes.index];
            try if (writes) tokens.write(group) else tokens.measure(group);
        }
        if (!writes) try must(place(entries) == file.model.text_size);
    }
    try must(tokens.rest.len == 0);
}

noinline fn measure(tokens: *SortedTokens, ids: []const u32) status.Error!void {
    for (ids, 0..) |id, index| {
        const size = @as(u32, tokens.sizes[index].shared) + tokens.sizes[index].own;
        tokens.entries[id] = try .of(0, size, 0);
    }
}

/// Returns the size of all the texts. The offsets hold only if that is within the limit.
noinline fn place(entries: []Entry) u64 {
    var offset: u64 = 0;
    for (entries) |*entry| {
        if (entry.is(Entry.has_text)) entry.place |= @truncate(offset << Entry.flag_bits);
        offset += entry.size;
    }
    return offset;
}

noinline fn write(tokens: *SortedTokens, ids: []const u32) status.Error!void {
    var previous, var rest = .{ tokens.previous, tokens.rest };
    // The start of the previous token stays in a register, so that no token waits for the one before to be written.
    var head = if (features.fast and bytes.simd) bytes.load(Block, previous.ptr);
    if (bytes.lavish) for (ids) |id| bytes.prefetch(&tokens.entries[id]);
    if (features.fast) for (ids) |id| bytes.prefetchText(tokens.texts + tokens.entries[id].offset());
    for (ids, 0..) |id, index| {
        const shared: usize, const own: usize = .{ tokens.sizes[index].shared, tokens.sizes[index].own };
        try must(shared <= previous.len and own <= rest.len);
        const text = (tokens.texts + tokens.entries[id].offset())[0 .. shared + own];
        if (features.fast and bytes.simd and text.len <= 32 and rest.len >= 32) {
            // The earlier tokens took at least `shared` bytes of the file, so they lie before `rest`.
            const tail = rest.ptr - shared;
            head = blend(head, shared, bytes.load(Block, tail));
            inline for (.{ head, bytes.load(Block, tail + 16) }, .{ 0, 16 }) |block, at| {
                const old = bytes.load(Block, text.ptr + at);
                bytes.store(Block, text.ptr + at, blend(block, text.len -| at, old));
            }
        } else {
            @memcpy(text[0..shared], previous.ptr);
            @memcpy(text[shared..], rest.ptr);
            if (features.fast and bytes.simd) head = bytes.load(Block, text.ptr);
        }
        previous, rest = .{ text, rest[own..] };
    }
    tokens.previous, tokens.rest = .{ previous, rest };
}

/// The first `size` bytes of `first`, and the others of `second`.
inline fn blend(first: Block, size: usize, second: Block) Block {
    const past = bytes.load(Block, bytes.blanks(size));
    return (first & ~past) | (second & past);
}
