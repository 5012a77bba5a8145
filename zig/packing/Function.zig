//! A function's body, split up only as far as renumbering needs.

const Function = @This();
const std = @import("std");
const Allocator = std.mem.Allocator;
const Reader = std.Io.Reader;
const Writer = std.Io.Writer;

const Instruction = struct {
    /// Without the index, if it has one.
    bytes: []const u8,
    index: union(enum) { none, local: u32, function: u32 } = .none,
};

type_index: u32,
parameter_count: u32,
/// The type of each local after the parameters.
locals: []u8,
instructions: []Instruction,

pub fn read(arena: Allocator, body: []const u8, type_index: u32, parameter_count: u32) !Function {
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
        .parameter_count = parameter_count,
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
        0x00, 0x01, 0x05, 0x0B, 0x0F, 0x1A, 0x1B, 0x45...0xC4 => {},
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

/// Within each type, the most used local gets the lowest number. That makes functions look more alike.
pub fn sortLocals(function: *Function, arena: Allocator) !void {
    const Local = struct {
        number: u32,
        type: u8,
        use_count: u32 = 0,

        fn precedes(_: void, a: @This(), b: @This()) bool {
            return if (a.type != b.type) a.type > b.type else a.use_count > b.use_count;
        }
    };
    const first = function.parameter_count;
    const locals = try arena.alloc(Local, function.locals.len);
    for (locals, function.locals, 0..) |*local, local_type, number| {
        local.* = .{ .number = @intCast(number), .type = local_type };
    }
    for (function.instructions) |instruction| switch (instruction.index) {
        .local => |index| if (index >= first) {
            locals[index - first].use_count += 1;
        },
        else => {},
    };
    std.mem.sort(Local, locals, {}, Local.precedes);
    const new_indexes = try arena.alloc(u32, locals.len);
    for (locals, function.locals, first..) |local, *local_type, index| {
        new_indexes[local.number] = @intCast(index);
        local_type.* = local.type;
    }
    for (function.instructions) |*instruction| switch (instruction.index) {
        .local => |*index| if (index.* >= first) {
            index.* = new_indexes[index.* - first];
        },
        else => {},
    };
}

/// The compiler writes every `if` as a block that is left when the opposite holds. It keeps no value on the stack
/// across a branch, so a block that runs straight to such a branch can start there instead.
pub fn restoreIfs(function: *Function) void {
    const all = function.instructions;
    var block: ?usize = null;
    for (all, 0..) |*instruction, at| {
        if (instruction.bytes.len == 0) continue;
        const opcode = instruction.bytes[0];
        if (block != null and std.mem.eql(u8, instruction.bytes, leave_if)) {
            all[block.?].bytes = "";
            const opposite = oppositeOf(all[at - 1].bytes);
            if (opposite) |bytes| all[at - 1].bytes = bytes;
            instruction.bytes = if (opposite == null) is_zero ++ plain_if else plain_if;
        }
        const is_control = opcode <= 0x0F;
        if (is_control) block = if (std.mem.eql(u8, instruction.bytes, plain_block)) at else null;
    }
}

/// Locals start as zero. Outside any loop code runs once and in order, so a zero is needless before any other value.
pub fn dropFirstZeros(function: *Function, arena: Allocator) !void {
    const all = function.instructions;
    var is_set: std.DynamicBitSetUnmanaged = try .initEmpty(arena, function.parameter_count + function.locals.len);
    is_set.setRangeValue(.{ .start = 0, .end = function.parameter_count }, true);
    // How many constructs are open, from the outermost loop on.
    var loop_depth: usize = 0;
    for (all, 0..) |*instruction, at| switch (instruction.bytes[0]) {
        0x02, 0x04 => loop_depth += @intFromBool(loop_depth != 0), // block, if
        0x03 => loop_depth += 1,
        0x0B => loop_depth -|= 1,
        0x22 => is_set.set(instruction.index.local), // local.tee
        0x21 => {
            const is_zero_constant = std.mem.eql(u8, all[at - 1].bytes, "\x41\x00");
            if (is_zero_constant and loop_depth == 0 and !is_set.isSet(instruction.index.local)) {
                @memset(all[at - 1 .. at + 1], .{ .bytes = "" });
            } else is_set.set(instruction.index.local);
        },
        else => {},
    };
}

const plain_block = "\x02\x40";
const plain_if = "\x04\x40";
const leave_if = "\x0D\x00";
const is_zero = "\x45";

/// What gives the opposite condition in place of `instruction`.
fn oppositeOf(instruction: []const u8) ?[]const u8 {
    if (instruction.len != 1) return null;
    if (instruction[0] == is_zero[0]) return "";
    // The comparisons of i32 and then of i64, each next to its opposite.
    const pairs = "\x46\x47\x48\x4E\x49\x4F\x4A\x4C\x4B\x4D" ++ "\x51\x52\x53\x59\x54\x5A\x55\x57\x56\x58";
    const at = std.mem.find(u8, pairs, instruction) orelse return null;
    return pairs[at ^ 1 ..][0..1];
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

test "a block that is left at its first branch becomes an if" {
    var arena: std.heap.ArenaAllocator = .init(std.testing.allocator);
    defer arena.deinit();
    const get, const end = .{ "\x20\x00", "\x0B" };
    const cases = [_][2][]const u8{
        .{ plain_block ++ get ++ leave_if, get ++ is_zero ++ plain_if },
        .{ plain_block ++ get ++ is_zero ++ leave_if ++ get ++ leave_if, get ++ plain_if ++ get ++ leave_if },
        .{ plain_block ++ get ++ get ++ "\x49" ++ leave_if, get ++ get ++ "\x4F" ++ plain_if },
        .{ plain_block ++ get ++ "\x0D\x01" ++ get ++ leave_if, plain_block ++ get ++ "\x0D\x01" ++ get ++ leave_if },
    };
    for (cases) |case| {
        const body = try std.mem.concat(arena.allocator(), u8, &.{ "\x00", case[0], end });
        var function: Function = try .read(arena.allocator(), body, 0, 1);
        function.restoreIfs();
        const written = try function.write(arena.allocator(), null);
        try std.testing.expectEqualSlices(u8, case[1], written[1 .. written.len - end.len]);
    }
}

test "only a zero that nothing can have overwritten is dropped" {
    var arena: std.heap.ArenaAllocator = .init(std.testing.allocator);
    defer arena.deinit();
    const locals = "\x01\x02\x7F";
    const clear_0, const clear_1, const clear_2 = .{ "\x41\x00\x21\x00", "\x41\x00\x21\x01", "\x41\x00\x21\x02" };
    const kept = clear_0 ++ "\x03\x40" ++ plain_block ++ "\x0B" ++ clear_1 ++ "\x0B" ++ clear_1;
    var function: Function = try .read(arena.allocator(), locals ++ kept ++ clear_2 ++ "\x0B", 0, 1);
    try function.dropFirstZeros(arena.allocator());
    try std.testing.expectEqualSlices(u8, locals ++ kept ++ "\x0B", try function.write(arena.allocator(), null));
}

test "locals are grouped by type and sorted by use, and nothing else changes" {
    var arena: std.heap.ArenaAllocator = .init(std.testing.allocator);
    defer arena.deinit();
    // One parameter, and an i64 and two i32. The constant and the offset look like `local.get 1`.
    const code = "\x41\x20\x28\x02\x20\x01\x20\x00\x10\x01";
    const body = "\x02\x01\x7E\x02\x7F" ++ code ++ "\x20\x01\x21\x02\x22\x03\x20\x03\x0B";
    var function: Function = try .read(arena.allocator(), body, 0, 1);
    try function.sortLocals(arena.allocator());
    const expected = "\x02\x02\x7F\x01\x7E" ++ code[0..9] ++ "\x00\x20\x03\x21\x02\x22\x01\x20\x01\x0B";
    try std.testing.expectEqualSlices(u8, expected, try function.write(arena.allocator(), &.{ 1, 0 }));
}
