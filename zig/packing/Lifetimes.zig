//! A function's locals, taken apart into variables: each is a set of writes with all the reads that they may reach.
//! Two variables can share a local unless one is written while the other is still to be read.

const Lifetimes = @This();
const std = @import("std");
const Function = @import("Function.zig");
const Allocator = std.mem.Allocator;
const Numbers = std.ArrayList(u32);

pub const Variable = struct {
    type: u8,
    /// The instructions that read or write it.
    accesses: Numbers = .empty,
    rivals: std.AutoArrayHashMapUnmanaged(u32, void) = .empty,
    /// Those that it is copied to or from.
    copies: Numbers = .empty,
    /// Its local, if its first value is a parameter, or the zero that any other local starts with.
    initial: ?u32 = null,
};

const Locals = std.StaticBitSet(256);
pub const local_count_max = Locals.bit_length;

variables: []Variable,
/// For each instruction that has a local.
variable_at: []?u32,

pub fn find(arena: Allocator, function: *const Function) !Lifetimes {
    const code = function.instructions;
    const next = try successors(arena, code);
    const live = try liveLocals(arena, code, next);
    var places: Places = try .init(arena, code.len, function.parameters.len + function.locals.len);
    for (code, next, 0..) |instruction, targets, at| for (targets.items) |target| {
        var locals = live[target].iterator(.{});
        while (locals.next()) |local| {
            const from = if (writtenBy(instruction) == local) places.written(at) else places.before(at, local);
            places.join(from, places.before(target, local));
        }
    };

    var variables: std.ArrayList(Variable) = .empty;
    const variable_at = try arena.alloc(?u32, code.len);
    for (code, variable_at, 0..) |instruction, *variable, at| {
        variable.* = null;
        if (instruction.index != .local) continue;
        const local = instruction.index.local;
        const own = places.variable(if (writtenBy(instruction) == null) places.before(at, local) else places.written(at));
        if (own.* == null) {
            own.* = @intCast(variables.items.len);
            try variables.append(arena, .{ .type = function.typeOf(local) });
        }
        variable.* = own.*;
        try variables.items[own.*.?].accesses.append(arena, @intCast(at));
    }

    const lifetimes: Lifetimes = .{ .variables = variables.items, .variable_at = variable_at };
    var initial = live[0].iterator(.{});
    while (initial.next()) |local| {
        const variable = places.variable(places.before(0, local)).*.?;
        lifetimes.variables[variable].initial = @intCast(local);
        try lifetimes.addRivals(arena, variable, null, &places, 0, live[0]);
    }
    for (code, 0..) |instruction, at| if (writtenBy(instruction) != null) {
        const variable = variable_at[at].?;
        // A copy has the value of its source, so the two need not be kept apart for it.
        const source = if (code[at - 1].opcode() == .local_set) null else variable_at[at - 1];
        if (source) |other| {
            try lifetimes.variables[variable].copies.append(arena, other);
            try lifetimes.variables[other].copies.append(arena, variable);
        }
        try lifetimes.addRivals(arena, variable, source, &places, at + 1, live[at + 1]);
    };
    return lifetimes;
}

fn addRivals(lifetimes: Lifetimes, arena: Allocator, variable: u32, except: ?u32, places: *Places, at: usize, live: Locals) !void {
    var locals = live.iterator(.{});
    while (locals.next()) |local| {
        const rival = places.variable(places.before(at, local)).*.?;
        if (rival == variable or rival == except) continue;
        try lifetimes.variables[variable].rivals.put(arena, rival, {});
        try lifetimes.variables[rival].rivals.put(arena, variable, {});
    }
}

fn writtenBy(instruction: Function.Instruction) ?usize {
    return if (instruction.index == .local and instruction.opcode() != .local_get) instruction.index.local else null;
}

/// For each instruction, those that can run next.
fn successors(arena: Allocator, code: []const Function.Instruction) ![]Numbers {
    const Construct = struct { start: u32, exits: Numbers = .empty };
    const next = try arena.alloc(Numbers, code.len);
    @memset(next, .empty);
    var open: std.ArrayList(Construct) = .empty;
    for (code[0 .. code.len - 1], 0..) |instruction, index| {
        const at: u32, const opcode = .{ @intCast(index), instruction.opcode() };
        switch (opcode) {
            .block, .loop, .@"if" => try open.append(arena, .{ .start = at }),
            .end => {
                const construct = open.pop().?;
                if (code[construct.start].opcode() == .@"if") try next[construct.start].append(arena, at);
                const target = if (code[construct.start].opcode() == .loop) construct.start else at;
                for (construct.exits.items) |exit| try next[exit].append(arena, target);
            },
            .br, .br_if, .br_table => {
                var depths: std.Io.Reader = .fixed(instruction.bytes[1..]);
                if (opcode == .br_table) _ = try depths.takeLeb128(u32);
                while (depths.bufferedLen() != 0) {
                    const depth = try depths.takeLeb128(u32);
                    if (depth < open.items.len) try open.items[open.items.len - 1 - depth].exits.append(arena, at);
                }
            },
            else => {},
        }
        switch (opcode) {
            .br, .br_table, .@"return", .@"unreachable" => {},
            else => try next[at].append(arena, at + 1),
        }
    }
    return next;
}

/// Before each instruction, the locals whose values may still be read.
fn liveLocals(arena: Allocator, code: []const Function.Instruction, next: []const Numbers) ![]Locals {
    const live = try arena.alloc(Locals, code.len);
    @memset(live, .empty);
    var has_changed = true;
    while (has_changed) {
        has_changed = false;
        for (0..code.len) |from_end| {
            const at = code.len - 1 - from_end;
            var locals: Locals = .empty;
            for (next[at].items) |target| locals.setUnion(live[target]);
            if (code[at].index == .local) locals.setValue(code[at].index.local, writtenBy(code[at]) == null);
            has_changed = has_changed or !locals.eql(live[at]);
            live[at] = locals;
        }
    }
    return live;
}

/// Each local before each instruction, and what each instruction writes, in sets that hold the same variable.
const Places = struct {
    stride: usize,
    parents: []u32,
    variables: []?u32,

    fn init(arena: Allocator, instruction_count: usize, local_count: usize) !Places {
        const parents = try arena.alloc(u32, instruction_count * (local_count + 1));
        for (parents, 0..) |*parent, place| parent.* = @intCast(place);
        const variables = try arena.alloc(?u32, parents.len);
        @memset(variables, null);
        return .{ .stride = local_count + 1, .parents = parents, .variables = variables };
    }

    fn before(places: Places, at: usize, local: usize) usize {
        return at * places.stride + local;
    }

    fn written(places: Places, at: usize) usize {
        return places.before(at, places.stride - 1);
    }

    fn root(places: *Places, place: usize) u32 {
        var found: u32 = @intCast(place);
        while (places.parents[found] != found) : (found = places.parents[found]) {
            places.parents[found] = places.parents[places.parents[found]];
        }
        return found;
    }

    fn join(places: *Places, first: usize, second: usize) void {
        places.parents[places.root(second)] = places.root(first);
    }

    fn variable(places: *Places, place: usize) *?u32 {
        return &places.variables[places.root(place)];
    }
};
