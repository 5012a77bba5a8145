//! Finds sections in a `.tok` that may never have been opened, so that rendering needs no tokenizer.

const Sections = @This();
const Numbers = @import("../format/Numbers.zig");
const Machine = @import("Machine.zig");
const Reader = @import("Reader.zig");

const magic: u32 = @bitCast(@as([4]u8, "DTOK".*));

pub const Kind = enum(u16) {
    added_flags = 16,
    added_sizes = 17,
    added_bytes = 18,
    metadata = 26,
    chat_program = 27,
    chat_unicode = 28,
    chat_facts = 32,
};

file: []const u8,

/// An absent section has no numbers.
pub noinline fn numbers(sections: Sections, m: *Machine, kind: Kind) Numbers {
    var reader: Reader = .{ .bytes = sections.file };
    // Every format version lays out the descriptors, and these sections, alike.
    if (reader.fixed(m, 4) != magic) _ = m.fail(.malformed);
    const section_count = reader.fixed(m, 4) >> 16;
    _ = reader.take(m, 8);
    for (0..section_count) |_| {
        const found = reader.fixed(m, 2);
        const flags = reader.byte(m);
        const width = reader.byte(m);
        const count = reader.fixed(m, 4);
        const offset = reader.fixed(m, 4);
        const size = reader.fixed(m, 4);
        if (found != @backingInt(kind)) continue;
        if (width -% 1 < 4 and @as(u64, count) * width == size and @as(u64, offset) + size <= sections.file.len) {
            return .{ .data = sections.file.ptr + offset, .count = count, .width = width, .flags = flags };
        }
        _ = m.fail(.malformed);
    }
    return .{};
}

pub noinline fn bytes(sections: Sections, m: *Machine, kind: Kind) []const u8 {
    const section = sections.numbers(m, kind);
    return section.data[0..section.count];
}
