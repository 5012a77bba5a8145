//! Expands every node that the output can reach, and finds how deep an instance of each must nest. The machine enters only
//! what has room, so whatever it has begun can be finished.

const utf8 = @import("../base/utf8.zig");
const Compiler = @import("Compiler.zig");
const Shape = @import("Shape.zig");
const Vocabulary = @import("Vocabulary.zig");
const Workshop = @import("Workshop.zig");
const automata = @import("automata.zig");
const decimals = @import("decimals.zig");
const limits = @import("limits.zig");
const Error = Workshop.Error;
const Node = Shape.Node;
const unbounded = Shape.unbounded;

noinline fn add(compiler: *Compiler, node: *Node) Error!void {
    if (node.is_listed) return;
    node.is_listed = true;
    return compiler.shop.push(&compiler.reached, node);
}

/// Expands a node and all that it leads to, and gives them their heights.
pub noinline fn reach(compiler: *Compiler, top: *Node) Error!void {
    const start = compiler.reached.len;
    try add(compiler, top);
    var index = start;
    while (index < compiler.reached.len) : (index += 1) {
        const node = compiler.reached[index];
        try compiler.expand(node);
        const size_before = compiler.reached_size;
        for (node.shapes) |shape| try prepare(compiler, shape);
        compiler.widest = @max(compiler.widest, compiler.reached_size - size_before);
    }
    for (0..limits.nesting_max + 1) |level| {
        const room: u8 = @intCast(level);
        var has_grown = level == 0;
        for (compiler.reached) |node| for (node.shapes) |shape| {
            if (shape.height > room and fits(shape, room)) shape.height = room;
            if (shape.height == room) node.height, has_grown = .{ @min(node.height, room), true };
        };
        try compiler.shop.spend(compiler.reached_size);
        if (!has_grown) return;
    }
}

fn prepare(compiler: *Compiler, shape: *Shape) Error!void {
    shape.height = Shape.impossible;
    try compiler.ownMembers(shape);
    // Searching for a multiple, or for enough keys, takes up to so many steps.
    try compiler.shop.spend(4096 * (shape.steps.len + if (shape.min != 0) 4 * shape.classes.len else 0));
    switch (shape.kind) {
        .null, .false, .true => shape.height = 0,
        .number => if (hasNumber(shape)) {
            shape.height = 0;
        },
        .string => try prepareString(compiler, shape),
        .array => try add(compiler, shape.rest),
        else => {},
    }
    compiler.reached_size += @intCast(1 + shape.members.len);
    for (shape.members) |*member| {
        if (!isWritable(compiler.vocabulary, member.name)) member.node = compiler.never;
        if (compiler.is_any_order) member.is_ordered = false;
        try add(compiler, member.node);
    }
    const classes = shape.classes;
    shape.classes.len = 0;
    for (classes) |shared| {
        try compiler.addCopy(&shape.classes, shared);
        const class = compiler.added();
        try automata.intersect(&compiler.shop, &class.dfa, compiler.key_dfa, true);
        try prepareString(compiler, class);
        class.is_ample = shape.min != 0 and hasTexts(compiler.vocabulary, class, shape.min + @as(i64, @intCast(shape.members.len)));
        try add(compiler, class.rest);
    }
}

fn hasNumber(shape: *const Shape) bool {
    if (shape.literal != null) return shape.min == shape.max and decimals.holds(shape, decimals.ranked(shape.min));
    return decimals.hasSign(shape, 1) or decimals.hasSign(shape, -1);
}

fn fits(shape: *const Shape, room: u8) bool {
    if (room == 0 or @backingInt(shape.kind) < @backingInt(Shape.Kind.array)) return false;
    if (shape.kind == .array) {
        for (0..shape.members.len + 1) |index| if (index < shape.min and shape.item(index).height >= room) return false;
        return true;
    }
    var required: u32, var optional: u32 = .{ 0, 0 };
    for (shape.members) |member| {
        if (member.node.height >= room) {
            if (member.is_required) return false;
        } else if (member.is_required) required += 1 else optional += 1;
    }
    return shape.canCount(required, optional, room);
}

noinline fn isWritable(vocabulary: *const Vocabulary, text: []const u8) bool {
    var at: usize = 0;
    while (at < text.len) {
        const char = utf8.char(text, at);
        if (!vocabulary.spells(char.point)) return false;
        at += char.size;
    }
    return true;
}

/// An edge of a DFA, and whether tokens can spell one of its characters, and one of them is plain.
const Move = struct { from: u32, to: u32, is_spelled: bool, has_plain: bool };

noinline fn prepareString(compiler: *Compiler, shape: *Shape) Error!void {
    shape.height = Shape.impossible;
    if (shape.literal == null and !shape.isFree()) {
        var moves: []Move = &.{};
        for (shape.dfa, 0..) |state, from| {
            var first: u32 = 0;
            var edge = state.edges;
            while (first <= automata.point_max) : (edge += 1) {
                const last = edge[0].last;
                const is_spelled = compiler.vocabulary.firstSpelled(first, last) <= last;
                while (Vocabulary.isOdd(first)) first += 1;
                const to = automata.target(from, edge[0].jump);
                try compiler.shop.push(&moves, .{ .from = @intCast(from), .to = to, .is_spelled = is_spelled, .has_plain = first <= last });
                first = last + 1;
            }
        }
        try findDistances(&compiler.shop, shape, moves);
    }
    const has_value = if (shape.literal) |literal| isWritable(compiler.vocabulary, literal) else shape.canEnd(0, 0);
    if (has_value and shape.min <= shape.max) shape.height = 0;
}

fn findDistances(shop: *Workshop, shape: *Shape, moves: []const Move) Error!void {
    const count = shape.dfa.len;
    const min: usize = @intCast(shape.min);
    try shop.spend(min *| moves.len);
    const rows = try shop.alloc(u32, (min + 1) *| count);
    const takes_plain = try shop.alloc(bool, count);
    shape.distances, shape.takes_plain = .{ rows.ptr, takes_plain.ptr };
    @memset(rows, unbounded);
    for (shape.dfa, rows.ptr, takes_plain.ptr) |state, *distance, *takes| {
        if (state.accepts) distance.* = 0;
        takes.* = true;
    }
    while (relax(moves, rows.ptr, rows.ptr)) try shop.spend(moves.len);
    for (0..min) |row| _ = relax(moves, rows.ptr + row * count, rows.ptr + (row + 1) * count);

    // A state takes every plain token if its plain characters all lead to such states, in which the string may end; or,
    // without limits on its length, from which it can.
    const farthest: u32 = if (min == 0 and shape.max == unbounded) unbounded - 1 else 0;
    var index = moves.len;
    var has_changed = false;
    while (index != 0) {
        index -= 1;
        const move = &moves[index];
        if (move.has_plain and takes_plain[move.from] and (!takes_plain[move.to] or rows[move.to] > farthest)) {
            takes_plain[move.from], has_changed = .{ false, true };
        }
        if (index == 0 and has_changed) index, has_changed = .{ moves.len, false };
        try shop.spend(1);
    }
}

/// Lowers each state's distance to one more than that `after` its moves. Most moves lead forward, so it goes backward.
noinline fn relax(moves: []const Move, after: [*]const u32, distances: [*]u32) bool {
    var has_changed = false;
    for (0..moves.len) |index| {
        const move = &moves[moves.len - 1 - index];
        const distance = after[move.to] +| 1;
        if (move.is_spelled and distance < distances[move.from]) distances[move.from], has_changed = .{ distance, true };
    }
    return has_changed;
}

/// Whether a string has at least `wanted` values. It follows one text, and counts the ways to leave that with a character
/// of Latin-1.
fn hasTexts(vocabulary: *const Vocabulary, shape: *const Shape, wanted: i64) bool {
    var state: u32 = 0;
    var found: u32 = @intFromBool(shape.height == 0);
    for (1..limits.key_search_max) |length| {
        const from = state;
        var way_count: u32 = 0;
        for (0..0x100) |point| {
            const next = automata.target(from, shape.dfa[from].edgeOf(@intCast(point)).jump);
            if (vocabulary.spells(@intCast(point)) and shape.canEnd(next, @intCast(length))) state, way_count = .{ next, way_count + 1 };
        }
        if (way_count == 0 or found >= wanted) break;
        found += way_count - @intFromBool(!shape.dfa[from].accepts or length <= shape.min);
    }
    return shape.height == 0 and found >= wanted;
}
