//! Shorter ways to say the same in a function's body.

const std = @import("std");
const Function = @import("Function.zig");
const Allocator = std.mem.Allocator;
const Instructions = std.ArrayList(Function.Instruction);

const plain_block = "\x02\x40";
const plain_if = "\x04\x40";
const leave_if = "\x0D\x00";
const is_zero = "\x45";
const zero = "\x41\x00";
const tee = "\x22";

/// The compiler writes every `if` as a block that is left when the opposite holds. It keeps no value on the stack
/// across a branch, so a block that runs straight to such a branch can start there instead.
pub fn restoreIfs(function: *Function) void {
    // Nothing is written ahead of what has been read.
    var kept: Instructions = .initBuffer(function.instructions);
    var block: ?usize = null;
    for (function.instructions) |instruction| {
        if (block != null and std.mem.eql(u8, instruction.bytes, leave_if)) {
            _ = kept.orderedRemove(block.?);
            negate(&kept);
            kept.appendAssumeCapacity(.{ .bytes = plain_if });
        } else kept.appendAssumeCapacity(instruction);
        const is_control = @backingInt(instruction.opcode()) <= @backingInt(std.wasm.Opcode.@"return");
        if (is_control) block = if (std.mem.eql(u8, instruction.bytes, plain_block)) kept.items.len - 1 else null;
    }
    function.instructions = kept.items;
}

fn negate(code: *Instructions) void {
    // The comparisons of i32 and then of i64, each next to its opposite.
    const pairs = "\x46\x47\x48\x4E\x49\x4F\x4A\x4C\x4B\x4D" ++ "\x51\x52\x53\x59\x54\x5A\x55\x57\x56\x58";
    const last = &code.items[code.items.len - 1];
    if (last.opcode() == .i32_eqz) {
        _ = code.pop();
    } else if (std.mem.findScalar(u8, pairs, last.bytes[0])) |at| {
        last.bytes = pairs[at ^ 1 ..][0..1];
    } else code.appendAssumeCapacity(.{ .bytes = is_zero });
}

/// Locals start as zero. Outside any loop code runs once and in order, so a zero is needless before any other value.
pub fn dropFirstZeros(function: *Function, arena: Allocator) !void {
    var is_set: std.DynamicBitSetUnmanaged = try .initEmpty(arena, function.parameters.len + function.locals.len);
    is_set.setRangeValue(.{ .start = 0, .end = function.parameters.len }, true);
    var kept: Instructions = .initBuffer(function.instructions);
    // How many constructs are open, from the outermost loop on.
    var loop_depth: usize = 0;
    for (function.instructions) |instruction| {
        switch (instruction.opcode()) {
            .block, .@"if" => loop_depth += @intFromBool(loop_depth != 0),
            .loop => loop_depth += 1,
            .end => loop_depth -|= 1,
            .local_tee => is_set.set(instruction.index.local),
            .local_set => {
                const sets_zero = std.mem.eql(u8, kept.items[kept.items.len - 1].bytes, zero);
                if (sets_zero and loop_depth == 0 and !is_set.isSet(instruction.index.local)) {
                    _ = kept.pop();
                    continue;
                }
                is_set.set(instruction.index.local);
            },
            else => {},
        }
        kept.appendAssumeCapacity(instruction);
    }
    function.instructions = kept.items;
}

/// Engines ignore what a load or store says of its alignment, and a 0 compresses best. A translator does not.
pub fn dropAlignments(function: *Function, arena: Allocator) !void {
    for (function.instructions) |*instruction| {
        const place: usize = switch (instruction.bytes[0]) {
            0x28...0x3E => 1,
            0xFD => if (instruction.bytes[1] <= 11) 2 else continue, // Whole vectors.
            else => continue,
        };
        const bytes = try arena.dupe(u8, instruction.bytes);
        bytes[place] = 0;
        instruction.bytes = bytes;
    }
}

/// Moves a small constant that is added to an address into the offset of its load or store. They differ only where the
/// sum wraps, and it would then point at the far end of the stack, which comes first in memory and is never reached.
pub fn foldOffsets(function: *Function, arena: Allocator) !void {
    var kept: Instructions = .initBuffer(function.instructions);
    for (function.instructions) |instruction| {
        kept.appendAssumeCapacity(instruction);
        const code = kept.items;
        // A store's value lies between the two.
        const distance: usize = switch (instruction.bytes[0]) {
            0x28...0x35 => 2,
            0x36...0x3E => switch (code[code.len - 2].opcode()) {
                .local_get, .i32_const, .i64_const => 3,
                else => continue,
            },
            else => continue,
        };
        if (code.len <= distance) continue;
        const at = code.len - 1 - distance;
        if (code[at].opcode() != .i32_const or code[at + 1].opcode() != .i32_add) continue;
        var constant: std.Io.Reader, var offset: std.Io.Reader = .{ .fixed(code[at].bytes[1..]), .fixed(instruction.bytes[2..]) };
        const added = std.math.cast(u10, try constant.takeLeb128(i32)) orelse continue;
        var bytes: std.Io.Writer.Allocating = .init(arena);
        try bytes.writer.writeAll(instruction.bytes[0..2]);
        try bytes.writer.writeLeb128(try offset.takeLeb128(u32) + added);
        code[code.len - 1].bytes = bytes.written();
        kept.replaceRangeAssumeCapacity(at, 2, &.{});
    }
    function.instructions = kept.items;
}

/// Drops copies of a local to itself, and reads of one that was just written.
pub fn joinAccesses(function: *Function) void {
    var kept: Instructions = .initBuffer(function.instructions);
    for (function.instructions) |instruction| {
        if (kept.items.len != 0 and instruction.index == .local) {
            const last = &kept.items[kept.items.len - 1];
            if (std.meta.eql(last.index, instruction.index)) {
                if (last.opcode() == .local_get and instruction.opcode() != .local_get) {
                    if (instruction.opcode() == .local_set) _ = kept.pop();
                    continue;
                }
                if (last.opcode() == .local_set and instruction.opcode() == .local_get) {
                    last.bytes = tee;
                    continue;
                }
            }
        }
        kept.appendAssumeCapacity(instruction);
    }
    function.instructions = kept.items;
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
        var function: Function = try .read(arena.allocator(), body, 0, "\x7F");
        restoreIfs(&function);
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
    var function: Function = try .read(arena.allocator(), locals ++ kept ++ clear_2 ++ "\x0B", 0, "\x7F");
    try dropFirstZeros(&function, arena.allocator());
    try std.testing.expectEqualSlices(u8, locals ++ kept ++ "\x0B", try function.write(arena.allocator(), null));
}

test "only a small constant that is added to an address becomes an offset" {
    var arena: std.heap.ArenaAllocator = .init(std.testing.allocator);
    defer arena.deinit();
    const get, const add_8, const load, const store = .{ "\x20\x00", "\x41\x08\x6A", "\x28\x02", "\x36\x02" };
    const cases = [_][2][]const u8{
        .{ get ++ add_8 ++ load ++ "\x7C", get ++ load ++ "\x84\x01" },
        .{ get ++ add_8 ++ get ++ store ++ "\x00", get ++ get ++ store ++ "\x08" },
        @splat(get ++ get ++ add_8 ++ store ++ "\x00"), // Added to the value.
        @splat(get ++ "\x41\x7C\x6A" ++ load ++ "\x00"), // -4.
        @splat(get ++ "\x41\x80\x08\x6A" ++ load ++ "\x00"), // 1,024.
    };
    for (cases) |case| {
        var function: Function = try .read(arena.allocator(), try std.mem.concat(arena.allocator(), u8, &.{ "\x00", case[0] }), 0, "\x7F");
        try foldOffsets(&function, arena.allocator());
        try std.testing.expectEqualSlices(u8, case[1], (try function.write(arena.allocator(), null))[1..]);
    }
}
