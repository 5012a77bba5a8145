//! Gives each variable the local that has most often stood among the same instructions, so that more of the code
//! repeats. An engine's optimizer works on variables, and makes the same machine code whatever their locals.

const std = @import("std");
const Function = @import("Function.zig");
const Lifetimes = @import("Lifetimes.zig");
const Allocator = std.mem.Allocator;
const Variable = Lifetimes.Variable;

/// Higher locals are taken only at need: an engine's first compiler pays a little for each, even if it is unused.
const choice_count = 17;
/// These are also common opcodes, so a compressor has short codes for them.
pub const cheap_locals = [_]u32{ 0x0B, 0x0C, 0x0D, 0x10, 0, 1, 2, 4 };
const cheap_bonus = 24;
/// The stretches of instructions around an access that are compared, from their first offset to their last.
const windows = [_][2]isize{ .{ -2, 0 }, .{ -1, 1 }, .{ 0, 2 }, .{ -3, 0 }, .{ -2, 1 }, .{ -1, 2 }, .{ 0, 3 } };
/// After the first, each function also knows those that follow it.
const round_count = 8;
const i32_type = @backingInt(std.wasm.Valtype.i32);

/// How often each local has stood in a stretch. Stretches with one hash share theirs, which only costs a few bytes.
const Counts = [choice_count]u16;
const hash_bits = 18;

pub fn renumberLocals(arena: Allocator, functions: []Function) !void {
    const table = try arena.alloc(Counts, 1 << hash_bits);
    @memset(table, @splat(0));
    var choices: std.ArrayList(Choice) = .empty;
    for (functions) |*function| {
        if (function.parameters.len + function.locals.len > Lifetimes.local_count_max) continue;
        try choices.append(arena, try .init(arena, function, table));
    }
    for (0..round_count) |_| for (choices.items) |*choice| try choice.make();
    for (choices.items) |*choice| try choice.apply();
}

/// The locals of one function's variables.
const Choice = struct {
    arena: Allocator,
    function: *Function,
    table: []Counts,
    lifetimes: Lifetimes,
    /// The variables, with those first that are used most and hinder least.
    order: []u32,
    /// A hash of each instruction, without its local.
    shapes: []u64,
    local_of: []?u32,
    /// Of each local; null while it is unused.
    types: std.ArrayList(?u8) = .empty,
    /// What this choice has added to the table.
    counted: std.ArrayList(*u16) = .empty,

    fn init(arena: Allocator, function: *Function, table: []Counts) !Choice {
        const lifetimes: Lifetimes = try .find(arena, function);
        const order = try arena.alloc(u32, lifetimes.variables.len);
        for (order, 0..) |*variable, number| variable.* = @intCast(number);
        const choice: Choice = .{
            .arena = arena,
            .function = function,
            .table = table,
            .lifetimes = lifetimes,
            .order = order,
            .shapes = try function.shapes(arena),
            .local_of = try arena.alloc(?u32, order.len),
        };
        std.mem.sort(u32, order, &choice, precedes);
        return choice;
    }

    fn precedes(choice: *const Choice, first: u32, second: u32) bool {
        const a, const b = .{ &choice.lifetimes.variables[first], &choice.lifetimes.variables[second] };
        const a_rank, const b_rank = .{ choice.rank(a), choice.rank(b) };
        if (a_rank != b_rank) return a_rank < b_rank;
        return a.accesses.items.len * (1 + b.rivals.count()) > b.accesses.items.len * (1 + a.rivals.count());
    }

    /// Parameters have no choice. Then comes the stack frame, which the fourth instruction stores, and last rare types.
    fn rank(choice: *const Choice, variable: *const Variable) u32 {
        if (choice.parameterOf(variable) != null) return 0;
        if (choice.function.instructions[0].opcode() == .global_get and variable.accesses.items[0] == 3) return 1;
        return 2 + i32_type - variable.type;
    }

    fn parameterOf(choice: *const Choice, variable: *const Variable) ?u32 {
        const local = variable.initial orelse return null;
        return if (local < choice.function.parameters.len) local else null;
    }

    fn make(choice: *Choice) !void {
        while (choice.counted.pop()) |count| count.* -%= 1;
        @memset(choice.local_of, null);
        choice.types.clearRetainingCapacity();
        for (choice.function.parameters) |parameter| try choice.types.append(choice.arena, parameter);
        for (choice.order) |number| {
            const variable = &choice.lifetimes.variables[number];
            const local = choice.parameterOf(variable) orelse choice.best(variable);
            while (choice.types.items.len <= local) try choice.types.append(choice.arena, null);
            choice.types.items[local] = variable.type;
            if (local < choice_count) for (variable.accesses.items) |at| for (windows) |window| {
                const count = &choice.countsOf(at, window)[local];
                count.* +%= 1;
                try choice.counted.append(choice.arena, count);
            };
            choice.local_of[number] = local;
        }
    }

    fn best(choice: *const Choice, variable: *const Variable) u32 {
        for (variable.copies.items) |other| if (choice.local_of[other]) |local| if (choice.allows(variable, local)) return local;
        var scores: [choice_count]u32 = @splat(0);
        for (variable.accesses.items) |at| {
            for (windows) |window| for (&scores, choice.countsOf(at, window)) |*score, count| {
                if (count != 0) score.* += logarithm(3 * @as(u32, count) + 1);
            };
            for (cheap_locals) |local| scores[local] += cheap_bonus;
        }
        var found: ?u32 = null;
        var local: u32 = 0;
        while (found == null or local < choice_count) : (local += 1) {
            if (choice.allows(variable, local) and (found == null or scores[local] > scores[found.?])) found = local;
        }
        return found.?;
    }

    fn allows(choice: *const Choice, variable: *const Variable, local: u32) bool {
        if (variable.initial != null and local < choice.function.parameters.len) return false;
        // An unused local between others is declared as an i32. Other types stay together, which is shorter.
        if (local < choice.types.items.len and (choice.types.items[local] orelse i32_type) != variable.type) return false;
        if (local > choice.types.items.len and variable.type != i32_type) return false;
        for (variable.rivals.keys()) |rival| if (choice.local_of[rival] == local) return false;
        return true;
    }

    fn countsOf(choice: *const Choice, at: usize, window: [2]isize) *Counts {
        var hash: u64 = @bitCast(@as(i64, 8 * window[0] + window[1]));
        var offset = window[0];
        while (offset <= window[1]) : (offset += 1) {
            const place = at +% @as(usize, @bitCast(offset));
            if (place >= choice.shapes.len) continue;
            const local = if (choice.lifetimes.variable_at[place]) |variable| choice.local_of[variable] else null;
            hash = mixed(hash, choice.shapes[place], local);
        }
        return &choice.table[@intCast(hash >> 64 - hash_bits)];
    }

    fn apply(choice: *Choice) !void {
        for (choice.function.instructions, choice.lifetimes.variable_at) |*instruction, variable| {
            if (variable) |number| instruction.index = .{ .local = choice.local_of[number].? };
        }
        const types = choice.types.items[choice.function.parameters.len..];
        // Most functions then declare theirs with the same bytes.
        const is_usual = types.len != 0 and std.mem.allEqual(u8, choice.function.locals, i32_type);
        const locals = try choice.arena.alloc(u8, if (is_usual) @max(types.len, choice_count) else types.len);
        @memset(locals, i32_type);
        for (locals[0..types.len], types) |*local, known| local.* = known orelse i32_type;
        choice.function.locals = locals;
    }
};

/// The hash of a stretch, with one more instruction.
pub inline fn mixed(hash: u64, shape: u64, local: ?u32) u64 {
    return ((hash << 23 | hash >> 41) ^ shape +% (local orelse 999)) *% 0x9E37_79B9_7F4A_7C15;
}

/// In sixteenths of a bit. It is of integers, so that every machine builds the same module.
pub fn logarithm(number: u32) u32 {
    const bits: u32 = std.math.log2_int(u32, number);
    return 16 * bits + (16 * number >> @intCast(bits)) - 16;
}

test "variables share a local only where none can be read after another is written" {
    var arena: std.heap.ArenaAllocator = .init(std.testing.allocator);
    defer arena.deinit();
    const get, const set, const drop, const one = .{ "\x20", "\x21", "\x1A", "\x41\x01" };
    const short = one ++ set ++ "\x02" ++ get ++ "\x02" ++ drop;
    // Local 1 is read with its first zero, and again in the next turn of the loop. Local 2 has two short lives.
    const body = "\x01\x02\x7F" ++ "\x03\x40" ++ get ++ "\x01" ++ drop ++ one ++ set ++ "\x01" ++
        short ++ short ++ get ++ "\x00" ++ "\x0D\x00" ++ "\x0B\x0B";
    var functions = [_]Function{try .read(arena.allocator(), body, 0, "\x7F")};
    const lifetimes: Lifetimes = try .find(arena.allocator(), &functions[0]);
    try std.testing.expectEqual(4, lifetimes.variables.len);
    try renumberLocals(arena.allocator(), &functions);
    const code = functions[0].instructions;
    const carried, const first, const second, const parameter = .{ code[1].index, code[6].index, code[10].index, code[13].index };
    try std.testing.expectEqual(0, parameter.local);
    try std.testing.expectEqual(carried, code[4].index);
    try std.testing.expectEqual(first, second);
    try std.testing.expect(carried.local != 0 and first.local != 0 and first.local != carried.local);
}
