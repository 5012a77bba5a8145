//! Once the functions are in their order, moves each variable to the local with which the most stretches of code around
//! it also stand elsewhere within a compressor's reach. `numbering` had to choose before it knew that, or the neighbours.

const std = @import("std");
const Function = @import("Function.zig");
const Lifetimes = @import("Lifetimes.zig");
const numbering = @import("numbering.zig");
const Allocator = std.mem.Allocator;
const Variable = Lifetimes.Variable;

const round_count = 3;
/// In instructions, to either side. So many take about gzip's 32 KB.
const reach = 12_000;
/// What a repeated stretch is worth, by its number of instructions from 1 on; and beside that, its first repeat.
const weights = [_]u32{ 0, 1, 2, 1 };
const first_repeat_score = 128;
const cheap_bonus = 48;

const hash_bits = 21;
/// How often each stretch stands within reach.
const Counts = [1 << hash_bits]u16;

pub fn polish(arena: Allocator, functions: []Function, order: []const u32) !void {
    const counts = try arena.create(Counts);
    const bodies = try arena.alloc(Body, order.len);
    var size: usize = 0;
    for (bodies, order) |*body, index| {
        body.* = try .init(arena, &functions[index], counts, size);
        size = body.end();
    }
    for (0..round_count) |_| {
        @memset(counts, 0);
        var first: usize = 0;
        var next: usize = 0;
        for (bodies) |*body| {
            while (next < bodies.len and bodies[next].start < body.end() + reach) : (next += 1) bodies[next].countAll(1);
            while (bodies[first].start + reach < body.start) : (first += 1) bodies[first].countAll(-1);
            for (body.variables) |*variable| body.move(variable);
        }
    }
}

const Body = struct {
    function: *Function,
    variables: []const Variable,
    /// A hash of each instruction, without its local.
    shapes: []u64,
    counts: *Counts,
    /// How many instructions come before it.
    start: usize,

    fn init(arena: Allocator, function: *Function, counts: *Counts, start: usize) !Body {
        const is_small = function.parameters.len + function.locals.len <= Lifetimes.local_count_max;
        const variables: []const Variable = if (is_small) (try Lifetimes.find(arena, function)).variables else &.{};
        return .{ .function = function, .variables = variables, .shapes = try function.shapes(arena), .counts = counts, .start = start };
    }

    fn end(body: *const Body) usize {
        return body.start + body.shapes.len;
    }

    /// Adds `step` to the counts of the stretches that start in a range, and returns what they scored before.
    fn count(body: *const Body, from: usize, to: usize, step: i16) u32 {
        var score: u32 = 0;
        for (from..to) |start| {
            var hash: u64 = 0;
            for (start..@min(start + weights.len, body.shapes.len)) |at| {
                const index = body.function.instructions[at].index;
                hash = numbering.mixed(hash, body.shapes[at], if (index == .local) index.local else null);
                if (weights[at - start] == 0) continue;
                const place = &body.counts[@intCast(hash >> 64 - hash_bits)];
                if (place.* != 0) score += weights[at - start] * (first_repeat_score + numbering.logarithm(place.*));
                place.* +%= @bitCast(step);
            }
        }
        return score;
    }

    fn countAll(body: *const Body, step: i16) void {
        _ = body.count(0, body.shapes.len, step);
    }

    fn countAround(body: *const Body, variable: *const Variable, step: i16) u32 {
        var score: u32 = 0;
        var done: usize = 0;
        for (variable.accesses.items) |at| {
            score += body.count(@max(done, at + 1 -| weights.len), at + 1, step);
            done = at + 1;
        }
        return score;
    }

    fn put(body: *const Body, variable: *const Variable, local: usize) void {
        for (variable.accesses.items) |at| body.function.instructions[at].index.local = @intCast(local);
    }

    fn move(body: *const Body, variable: *const Variable) void {
        const function, const parameter_count = .{ body.function, body.function.parameters.len };
        if (variable.initial != null and variable.initial.? < parameter_count) return;
        var taken: std.StaticBitSet(Lifetimes.local_count_max) = .empty;
        // One that relies on its first zero can't have a parameter's local.
        if (variable.initial != null) taken.setRangeValue(.{ .start = 0, .end = parameter_count }, true);
        for (variable.rivals.keys()) |rival| taken.set(function.instructions[body.variables[rival].accesses.items[0]].index.local);
        _ = body.countAround(variable, -1);
        // Its own local is among the choices, so one is found.
        var best: usize = undefined;
        var best_score: usize = 0;
        for (0..parameter_count + function.locals.len) |local| {
            if (taken.isSet(local) or function.typeOf(local) != variable.type) continue;
            body.put(variable, local);
            var score: usize = 1 + body.countAround(variable, 1);
            _ = body.countAround(variable, -1);
            if (std.mem.findScalar(u32, &numbering.cheap_locals, @intCast(local)) != null) score += cheap_bonus * variable.accesses.items.len;
            if (score > best_score) best, best_score = .{ local, score };
        }
        body.put(variable, best);
        _ = body.countAround(variable, 1);
    }
};

test "variables come to share a local to repeat a stretch, but never rivals" {
    var arena: std.heap.ArenaAllocator = .init(std.testing.allocator);
    defer arena.deinit();
    const get, const set, const drop, const one = .{ "\x20", "\x21", "\x1A", "\x41\x01" };
    const body = "\x01\x04\x7F" ++ one ++ set ++ "\x00" ++
        one ++ set ++ "\x01" ++ get ++ "\x01" ++ drop ++
        one ++ set ++ "\x02" ++ get ++ "\x02" ++ drop ++
        get ++ "\x00" ++ drop ++ "\x0B";
    var functions = [_]Function{try .read(arena.allocator(), body, 0, "")};
    try polish(arena.allocator(), &functions, &.{0});
    const code = functions[0].instructions;
    try std.testing.expectEqual(code[1].index, code[10].index);
    try std.testing.expectEqual(code[3].index, code[7].index);
    try std.testing.expect(code[1].index.local != code[3].index.local);
}
