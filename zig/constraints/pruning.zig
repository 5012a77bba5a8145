//! Expands every node that the output can reach, and finds how deep an instance of each must nest. The machine enters only
//! what has room, so whatever it has begun can be finished.

const Compiler = @import("Compiler.zig");
const Shape = @import("Shape.zig");
const Vocabulary = @import("Vocabulary.zig");
const Workshop = @import("Workshop.zig");
const automata = @import("automata.zig");
const limits = @import("limits.zig");
const utf8 = @import("../base/utf8.zig");
const Error = Workshop.Error;
const Node = Shape.Node;
const unbounded = Shape.unbounded;

/// The nodes that have been reached, and the count of their shapes and members.
pub const Reached = struct { nodes: []*Node = &.{}, expanded: usize = 0, size: u32 = 0 };

pub noinline fn add(shop: *Workshop, reached: *Reached, node: *Node) Error!void {
    if (node.is_listed) return;
    node.is_listed = true;
    return shop.push(&reached.nodes, node);
}

/// Expands the nodes that were added since the last call, and all that they lead to.
pub fn expand(compiler: *Compiler, reached: *Reached, is_any_order: bool) Error!void {
    const shop = compiler.shop;
    while (reached.expanded < reached.nodes.len) : (reached.expanded += 1) {
        const node = reached.nodes[reached.expanded];
        try compiler.expand(node);
        for (node.shapes.?) |shape| {
            if (shape.is_unique and shape.max > 1) try makeSet(compiler, shape);
            if (shape.kind == .number) (try compiler.ownRange(shape)).allowForRounding();
            if (shape.kind == .string) try prepareString(shop, shape);
            if (shape.kind == .array) try add(shop, reached, shape.rest);
            reached.size += @intCast(1 + shape.members.len);
            if (shape.members.len != 0) try shop.unshare(&shape.members);
            for (shape.members) |*member| {
                if (!isWritable(shop, member.name)) member.node = compiler.never;
                if (is_any_order) member.is_ordered = false;
                try add(shop, reached, member.node);
            }
            try compiler.meetClasses(shape, if (shape.kind == .set) automata.anything else compiler.key_dfa);
            for (shape.classes) |class| {
                try prepareString(shop, class);
                if (shape.min != 0) class.is_ample = try hasTexts(shop, class, @as(u64, shape.min) + shape.members.len);
                try add(shop, reached, class.rest);
            }
        }
    }
}

/// Gives the reached nodes and their shapes their heights.
pub fn measure(shop: *Workshop, reached: *const Reached) Error!void {
    for (0..limits.nesting_max + 1) |level| {
        const room: u8 = @intCast(level);
        var has_grown = level == 0;
        for (reached.nodes) |node| for (node.shapes.?) |shape| {
            if (shape.height > room and fits(shape, room)) shape.height = room;
            if (shape.height == room and node.height > room) {
                node.height = room;
                has_grown = true;
            }
        };
        try shop.spend(reached.size);
        if (!has_grown) return;
    }
}

fn fits(shape: *const Shape, room: u8) bool {
    switch (shape.kind) {
        .null, .false, .true => return true,
        .string => return false, // `prepareString` has decided.
        .number => return !shape.range.isEmpty(),
        .array => for (0..@min(shape.min, shape.members.len + 1)) |index| {
            if (shape.item(index).height >= room) return false;
        },
        .object, .set => {
            var counts: [2]u32 = @splat(0);
            for (shape.members) |member| {
                if (member.node.height < room) counts[@intFromBool(member.is_required)] += 1 else if (member.is_required) return false;
            }
            if (!shape.canCount(counts[1], counts[0], room)) return false;
        },
    }
    return room != 0;
}

fn makeSet(compiler: *Compiler, shape: *Shape) Error!void {
    try compiler.expand(shape.rest);
    compiler.shop.place = shape.place;
    const strings = shape.rest.shapes.?;
    if (shape.members.len != 0) return compiler.shop.refuse(.unsupported);
    for (strings) |item| if (item.kind != .string) return compiler.shop.refuse(.unsupported);
    shape.kind = .set;
    shape.classes = compiler.any.loose.?[@backingInt(Shape.Kind.object)].classes;
    return compiler.meetKeys(shape, strings);
}

fn isWritable(shop: *const Workshop, text: []const u8) bool {
    if (shop.is_quoted and shop.vocabulary.has_escapes) return true;
    var at: usize = 0;
    while (at < text.len) {
        const char = utf8.char(text, at);
        if (shop.firstWritable(char.point, char.point) != char.point) return false;
        at += char.size;
    }
    return true;
}

/// The edges of a DFA that some character can be written for.
const Move = struct { from: u32, to: u32, first: u32, last: u32 };

noinline fn listMoves(shop: *Workshop, dfa: automata.Dfa, moves: *[]Move) Error!void {
    for (dfa, 0..) |state, from| {
        var first: u32 = 0;
        var edge = state.edges;
        while (first <= automata.point_max) : (edge += 1) {
            const last = edge[0].last;
            const move: Move = .{ .from = @intCast(from), .to = automata.target(from, edge[0].jump), .first = first, .last = last };
            if (shop.firstWritable(first, last) <= last) try shop.push(moves, move);
            first = last + 1;
        }
    }
}

fn prepareString(shop: *Workshop, shape: *Shape) Error!void {
    if (shape.literal) |literal| {
        if (isWritable(shop, literal)) shape.height = 0;
        return;
    }
    shape.height = Shape.impossible;
    if (!shape.isFree()) {
        var moves: []Move = &.{};
        try listMoves(shop, shape.dfa, &moves);
        try findDistances(shop, shape, moves);
        try findPlainStates(shop, shape, moves);
    }
    if (shape.min <= shape.max and shape.canEnd(0, 0)) shape.height = 0;
}

fn findDistances(shop: *Workshop, shape: *Shape, moves: []const Move) Error!void {
    const count = shape.dfa.len;
    try shop.spend(shape.min *| moves.len);
    var row = try shop.alloc(u32, (@as(usize, shape.min) + 1) * count);
    shape.distances = row.ptr;
    @memset(row, unbounded);
    for (shape.dfa, row[0..count]) |state, *distance| if (state.accepts) {
        distance.* = 0;
    };
    while (relax(moves, row.ptr, row.ptr)) try shop.spend(moves.len);
    for (0..shape.min) |_| {
        _ = relax(moves, row.ptr, row.ptr + count);
        row = row[count..];
    }
}

/// Lowers each state's distance to one more than that `after` its moves. Most moves lead forward, so it goes backward.
noinline fn relax(moves: []const Move, after: [*]const u32, distances: [*]u32) bool {
    var has_changed = false;
    for (0..moves.len) |index| {
        const move = &moves[moves.len - 1 - index];
        const distance = after[move.to] +| 1;
        has_changed |= distance < distances[move.from];
        distances[move.from] = @min(distances[move.from], distance);
    }
    return has_changed;
}

/// A state takes every plain token if its plain characters all lead to such states, in which the string may end; or,
/// without limits on its length, from which it can.
fn findPlainStates(shop: *Workshop, shape: *Shape, moves: []const Move) Error!void {
    const takes_plain = try shop.alloc(bool, shape.dfa.len);
    shape.takes_plain = takes_plain.ptr;
    @memset(takes_plain, true);
    const farthest: u32 = if (shape.min == 0 and shape.max == unbounded) unbounded - 1 else 0;
    var has_changed = true;
    while (has_changed) {
        has_changed = false;
        try shop.spend(moves.len);
        for (0..moves.len) |index| {
            const move = &moves[moves.len - 1 - index];
            if (!takes_plain[move.from] or (takes_plain[move.to] and shape.distances[move.to] <= farthest)) continue;
            var point = move.first;
            while (Vocabulary.isOdd(point)) point += 1;
            if (point > move.last) continue;
            takes_plain[move.from] = false;
            has_changed = true;
        }
    }
}

/// Whether a string has at least `wanted` values. It counts only the short ones.
fn hasTexts(shop: *Workshop, shape: *const Shape, wanted: u64) Error!bool {
    const length_max = 64;
    var moves: []Move = &.{};
    try listMoves(shop, shape.dfa, &moves);
    const count = shape.dfa.len;
    var paths = try shop.alloc(u64, (length_max + 2) * count);
    @memset(paths, 0);
    paths[0] = 1;
    var total: u64 = 0;
    for (0..@min(shape.max, length_max) + 1) |length| {
        for (shape.dfa, paths[0..count]) |state, ways| total += if (state.accepts and length >= shape.min) ways else 0;
        if (total >= wanted) return true;
        try shop.spend(moves.len);
        for (moves) |move| {
            // A few characters of each edge are enough.
            var point = shop.firstWritable(move.first, move.last);
            for (0..32) |_| {
                if (point > move.last) break;
                paths[count + move.to] = @min(paths[count + move.to] + paths[move.from], wanted);
                point = shop.firstWritable(point + 1, move.last);
            }
        }
        paths = paths[count..];
    }
    return false;
}
