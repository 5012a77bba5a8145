//! A function's body, split up only as far as renumbering needs.

const Function = @This();
const std = @import("std");
const Allocator = std.mem.Allocator;
const Reader = std.Io.Reader;
const Writer = std.Io.Writer;

pub const Instruction = struct {
    /// Without the index, if it has one.
    bytes: []const u8,
    index: union(enum) { none, local: u32, function: u32 } = .none,

    pub fn opcode(instruction: Instruction) std.wasm.Opcode {
        return @fromBackingInt(instruction.bytes[0]);
    }
};

type_index: u32,
/// The type of each parameter, and of each local after them.
parameters: []const u8,
locals: []const u8,
instructions: []Instruction,

pub fn read(arena: Allocator, body: []const u8, type_index: u32, parameters: []const u8) !Function {
    var reader: Reader = .fixed(body);
    var locals: std.ArrayList(u8) = .empty;
    for (0..try reader.takeLeb128(u32)) |_| {
        const count = try reader.takeLeb128(u32);
        try locals.appendNTimes(arena, try reader.takeByte(), count);
    }
    var instructions: std.ArrayList(Instruction) = .empty;
    while (reader.seek < body.len) try instructions.append(arena, try readInstruction(&reader));
    return .{
        .type_index = type_index,
        .parameters = parameters,
        .locals = locals.items,
        .instructions = instructions.items,
    };
}

/// It knows the instruction sets that build.zig turns on, and refuses any other.
fn readInstruction(reader: *Reader) !Instruction {
    const start = reader.seek;
    const opcode = try reader.take(1);
    var number_count: usize = 0;
    var byte_count: usize = 0;
    switch (opcode[0]) {
        0x10 => return .{ .bytes = opcode, .index = .{ .function = try reader.takeLeb128(u32) } }, // call
        0x20...0x22 => return .{ .bytes = opcode, .index = .{ .local = try reader.takeLeb128(u32) } },
        0x00, 0x01, 0x0B, 0x0F, 0x1A, 0x1B, 0x45...0xC4 => {},
        0x02...0x04, 0x0C, 0x0D, 0x23, 0x24, 0x3F...0x42 => number_count = 1, // blocks, branches, globals, constants
        0x11, 0x28...0x3E => number_count = 2, // call_indirect, loads and stores
        0x0E => number_count = try reader.takeLeb128(u32) + 1, // br_table
        0x43 => byte_count = 4,
        0x44 => byte_count = 8,
        0xFC => switch (try reader.takeLeb128(u32)) {
            10 => number_count = 2, // memory.copy
            11 => number_count = 1, // memory.fill
            else => return error.UnknownInstruction,
        },
        0xFD => switch (try reader.takeLeb128(u32)) {
            0...11, 92, 93 => number_count = 2, // vector loads and stores
            84...91 => number_count = 3, // those of one lane, whose number is below 128
            12, 13 => byte_count = 16, // constants and shuffles
            21...34 => byte_count = 1, // a lane
            else => {},
        },
        else => return error.UnknownInstruction,
    }
    for (0..number_count) |_| _ = try reader.takeLeb128(i64);
    try reader.discardAll(byte_count);
    return .{ .bytes = reader.buffer[start..reader.seek] };
}

pub fn typeOf(function: *const Function, local: usize) u8 {
    const first = function.parameters.len;
    return if (local < first) function.parameters[local] else function.locals[local - first];
}

/// A hash of each instruction, without its local.
pub fn shapes(function: *const Function, arena: Allocator) ![]u64 {
    const hashes = try arena.alloc(u64, function.instructions.len);
    for (hashes, function.instructions) |*hash, instruction| {
        hash.* = std.hash.Wyhash.hash(if (instruction.index == .function) instruction.index.function else 0, instruction.bytes);
    }
    return hashes;
}

/// The body. `new_indexes` has each function's new number, or is null if they keep theirs.
pub fn write(function: *const Function, arena: Allocator, new_indexes: ?[]const u32) ![]const u8 {
    var output: Writer.Allocating = .init(arena);
    const writer = &output.writer;
    var run_count: u32 = 0;
    for (function.locals, 0..) |local, at| run_count += @intFromBool(at == 0 or local != function.locals[at - 1]);
    try writer.writeLeb128(run_count);
    var rest: []const u8 = function.locals;
    while (rest.len != 0) {
        const size = std.mem.findNone(u8, rest, rest[0..1]) orelse rest.len;
        try writer.writeLeb128(size);
        try writer.writeByte(rest[0]);
        rest = rest[size..];
    }
    for (function.instructions) |instruction| {
        try writer.writeAll(instruction.bytes);
        switch (instruction.index) {
            .none => {},
            .local => |index| try writer.writeLeb128(index),
            .function => |index| try writer.writeLeb128(if (new_indexes) |all| all[index] else index),
        }
    }
    return output.written();
}
