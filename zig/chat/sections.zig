//! The sections that a render reads. It needs no tokenizer.

const format = @import("../format/sections.zig");
const Numbers = @import("../format/Numbers.zig");

pub const Kind = enum(u32) {
    added_flags = 16,
    added_sizes = 17,
    added_bytes = 18,
    metadata = 26,
    chat_program = 27,
    chat_unicode = 28,
    chat_facts = 32,
};

pub inline fn bytes(file: []const u8, kind: Kind) []const u8 {
    return format.bytes(file, @backingInt(kind));
}

pub inline fn numbers(file: []const u8, kind: Kind) Numbers {
    return format.numbers(file, @backingInt(kind));
}
