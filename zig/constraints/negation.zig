//! Takes what a value must not be out of its shape, for `not`, `oneOf` and `if`.
//!
//! The result may leave out instances, and never adds one: it is the parts of the shape that break one named rule of
//! each negation, and of very many only the first. What is taken out is a loose list, which leaves out nothing.

const Compiler = @import("Compiler.zig");
const Range = @import("Range.zig");
const Shape = @import("Shape.zig");
const Workshop = @import("Workshop.zig");
const automata = @import("automata.zig");
const limits = @import("limits.zig");
const Error = Workshop.Error;
const Node = Shape.Node;
const Shapes = Compiler.Shapes;
const last = Compiler.last;

/// Past this many parts, a shape keeps only one for each further negation.
const parts_max = 16;
/// How far into two shapes to look for a proof that they share no value.
const proof_depth_max = 3;

/// Adds to `result` the parts of a shape, which have no negations.
pub fn resolve(compiler: *Compiler, shape: *const Shape, result: *Shapes) Error!void {
    const shop = compiler.shop;
    if (shape.negations.len == 0) return compiler.addCopy(result, shape);
    try shop.enter();
    defer shop.leave();
    var parts: Shapes = &.{};
    try compiler.addCopy(&parts, shape);
    parts[0].negations = &.{};
    for (shape.negations) |node| {
        try compiler.expandLoosely(node);
        for (node.loose.?) |other| {
            try shop.spend(1);
            if (other.kind != shape.kind) continue;
            var left: Shapes = &.{};
            for (parts) |part| {
                const start = left.len;
                try subtract(compiler, part, other, &left);
                if (left.len > parts_max) left.len = @min(left.len, @max(start + 1, parts_max));
            }
            parts = left;
        }
    }
    for (parts) |part| try shop.push(result, part);
}

fn areDisjoint(compiler: *Compiler, a: *const Shape, b: *const Shape, depth: usize) Error!bool {
    try compiler.shop.spend(4);
    if (a.kind != b.kind or a.min > b.max or b.min > a.max) return true;
    if (a.range.min > b.range.max or b.range.min > a.range.max) return true;
    for ([_]*const Shape{ a, b }, [_]*const Shape{ b, a }) |one, other| {
        if (one.literal) |literal| return !other.allows(literal);
        if (one.kind == .array and one.min != 0 and try shareNothing(compiler, one.item(0), other.item(0), depth)) return true;
        for (one.members) |member| if (member.is_required) {
            if (try shareNothing(compiler, member.node, compiler.valuesOf(other, member.name), depth)) return true;
        };
    }
    return false;
}

noinline fn shareNothing(compiler: *Compiler, a: *Node, b: *Node, depth: usize) Error!bool {
    if (depth == proof_depth_max) return false;
    try compiler.expandLoosely(a);
    try compiler.expandLoosely(b);
    for (a.loose.?) |one| for (b.loose.?) |other| if (!try areDisjoint(compiler, one, other, depth + 1)) return false;
    return true;
}

/// Adds a copy of `shape` with members of its own, for the caller to narrow and then to `keep`.
noinline fn begin(compiler: *Compiler, shape: *const Shape, result: *Shapes) Error!*Shape {
    try compiler.addCopy(result, shape);
    try compiler.shop.spend(shape.members.len);
    try compiler.shop.unshare(&last(result.*).members);
    return last(result.*);
}

/// Drops the last shape if it has no value, or if `needed` has none.
noinline fn keep(compiler: *Compiler, result: *Shapes, needed: *Node) Error!void {
    const shape = last(result.*);
    if (!needed.is_expanding and compiler.shop.depth < limits.recursion_max / 4) try compiler.expand(needed);
    const is_needed_empty = if (needed.shapes) |shapes| shapes.len == 0 else false;
    const is_empty = compiler.isPlainlyEmpty(shape) or automata.isEmpty(shape.dfa) or shape.range.isEmpty();
    result.len -= @intFromBool(is_needed_empty or is_empty);
}

fn subtract(compiler: *Compiler, shape: *Shape, other: *const Shape, result: *Shapes) Error!void {
    const shop = compiler.shop;
    const any = compiler.any;
    if (try areDisjoint(compiler, shape, other, 0)) return shop.push(result, shape);
    for (other.members) |member| if (member.is_required) {
        (try compiler.memberNamed(try begin(compiler, shape, result), member.name)).node = compiler.never;
        try keep(compiler, result, any);
    };
    if (other.min > shape.min) {
        (try begin(compiler, shape, result)).max = other.min - 1;
        try keep(compiler, result, any);
    }
    if (other.max < shape.max and other.literal == null) {
        (try begin(compiler, shape, result)).min = other.max + 1;
        try keep(compiler, result, any);
    }
    switch (shape.kind) {
        .number => try subtractRange(compiler, shape, other.range, result),
        .string => if (shape.literal == null and (other.literal != null or !other.isFree())) {
            const part = try begin(compiler, shape, result);
            if (other.literal) |literal| {
                try compiler.meetPattern(part, literal, .{ .is_whole = true, .is_literal = true }, false);
            } else try automata.intersect(shop, &part.dfa, other.dfa, false);
            try keep(compiler, result, any);
        },
        .array => for (0..@max(shape.members.len, other.members.len) + 1) |index| {
            if (other.item(index) == any or other.item(index) == shape.item(index)) continue;
            const part = try begin(compiler, shape, result);
            part.min = @max(part.min, @as(u32, @intCast(index + 1)));
            try compiler.narrowItem(part, index, .negation, other.item(index));
            try keep(compiler, result, part.item(index));
        },
        .object => for ([_]*const Shape{ shape, other }) |owner| for (owner.members) |named| {
            if (owner != shape and shape.member(named.name) != null) continue;
            const theirs = compiler.valuesOf(other, named.name);
            if (theirs == any or theirs == compiler.valuesOf(shape, named.name)) continue;
            const member = try compiler.memberNamed(try begin(compiler, shape, result), named.name);
            member.is_required = true;
            try compiler.narrow(&member.node, .negation, theirs);
            try keep(compiler, result, member.node);
        },
        else => {},
    }
    // What `other` itself leaves out stays in.
    for (other.negations) |node| {
        var parts: Shapes = &.{};
        try shop.push(&parts, shape);
        var term = node;
        while (term.parent) |parent| : (term = parent) {
            const given = parts;
            parts = &.{};
            try compiler.meetTerm(given, term, &parts);
        }
        if (term == any) for (parts) |part| try resolve(compiler, part, result);
    }
}

fn subtractRange(compiler: *Compiler, shape: *const Shape, other: *const Range, result: *Shapes) Error!void {
    for (0..3) |side| {
        const range = try compiler.ownRange(try begin(compiler, shape, result));
        switch (side) {
            0 => range.max = @min(range.max, other.min - 1),
            1 => range.min = @max(range.min, other.max + 1),
            else => range.avoided = Range.commonDivisor(other.step, range.avoided),
        }
        try keep(compiler, result, compiler.any);
    }
}
