//! Takes what a value must not be out of its shape, for `not`, `oneOf` and `if`.
//!
//! The result may leave out instances, and never adds one: it is the parts of the shape that break one named rule of
//! each negation, and of very many only the first. What is taken out is a loose list, which leaves out nothing.
//!
//! `compiler` is a `*Compiler`, which imports this file.

const Shape = @import("Shape.zig");
const Workshop = @import("Workshop.zig");
const automata = @import("automata.zig");
const limits = @import("limits.zig");
const patterns = @import("patterns.zig");
const Error = Workshop.Error;
const Node = Shape.Node;
const Shapes = Shape.List;

/// Past this many parts, a shape keeps only one for each further negation.
const parts_max = 16;
/// How far into two shapes to look for a proof that they share no value.
const proof_depth_max = 3;

/// Adds to `result` the parts of a shape, which have no negations.
pub fn resolve(compiler: anytype, shape: *const Shape, result: *Shapes) Error!void {
    const shop = &compiler.shop;
    try shop.enter();
    var parts: Shapes = &.{};
    try compiler.addCopy(&parts, shape);
    compiler.added().negations.len = 0;
    for (shape.negations) |node| {
        try compiler.expandLoosely(node);
        for (node.loose) |other| {
            shop.work += 1;
            if (other.kind != shape.kind) continue;
            const given = parts;
            parts.len = 0;
            for (given) |part| {
                const count_max = @max(parts.len + 1, parts_max);
                try subtract(compiler, part, other, &parts);
                parts.len = @min(parts.len, count_max);
            }
        }
    }
    for (parts) |part| try shop.push(result, part);
    shop.leave();
}

/// It gives a proof that two shapes share no value as an error, so that it ends the search.
const Proof = Error || error{Disjoint};

noinline fn proveDisjoint(compiler: anytype, a: *const Shape, b: *const Shape, depth: usize) Proof!void {
    try compiler.shop.spend(4);
    if (a.kind != b.kind) return error.Disjoint;
    var both = a.dfa;
    try automata.intersect(&compiler.shop, &both, b.dfa, true);
    if (automata.isEmpty(both)) return error.Disjoint;
    try proveExcluded(compiler, a, b, depth);
    return proveExcluded(compiler, b, a, depth);
}

noinline fn proveExcluded(compiler: anytype, one: *const Shape, other: *const Shape, depth: usize) Proof!void {
    if (one.min > other.max) return error.Disjoint;
    if (one.kind == .string and one.literal != null and !other.allows(one.literal.?)) return error.Disjoint;
    members: for (one.members) |member| if (member.is_required and depth != proof_depth_max) {
        const theirs = compiler.valuesOf(other, member.name);
        try compiler.expandLoosely(member.node);
        try compiler.expandLoosely(theirs);
        for (member.node.loose) |a| for (theirs.loose) |b| {
            if (proveDisjoint(compiler, a, b, depth + 1)) continue :members else |err| if (err != error.Disjoint) return err;
        };
        return error.Disjoint;
    };
}

/// Adds a copy of `shape` with members of its own, for the caller to narrow and then to `keep`.
inline fn begin(compiler: anytype, shape: *const Shape, result: *Shapes) Error!*Shape {
    try addPart(compiler, shape, result);
    return compiler.added();
}

noinline fn addPart(compiler: anytype, shape: *const Shape, result: *Shapes) Error!void {
    try compiler.addCopy(result, shape);
    const part = compiler.added();
    try compiler.ownMembers(part);
    compiler.shop.fresh = @intFromPtr(part);
}

/// Drops the last shape if it has no value, or if `needed` has none.
noinline fn keep(compiler: anytype, result: *Shapes, needed: *Node) Error!void {
    if (compiler.shop.depth < limits.recursion_max / 4) try compiler.expand(needed);
    const is_needed_empty = needed.stage == .resolved and needed.shapes.len == 0;
    result.len -= @intFromBool(is_needed_empty or compiler.isPlainlyEmpty(result.*[result.len - 1]));
}

noinline fn subtract(compiler: anytype, shape: *Shape, other: *const Shape, result: *Shapes) Error!void {
    const shop = &compiler.shop;
    const any = compiler.any;
    proveDisjoint(compiler, shape, other, 0) catch |err| return if (err == error.Disjoint) shop.push(result, shape) else error.Refused;
    for (other.members) |member| if (member.is_required) {
        (try compiler.memberNamed(try begin(compiler, shape, result), member.name)).node = compiler.never;
        try keep(compiler, result, any);
    };
    if (other.min > shape.min) {
        (try begin(compiler, shape, result)).max = other.min - 1;
        try keep(compiler, result, any);
    }
    if (other.max < shape.max) {
        (try begin(compiler, shape, result)).min = other.max + 1;
        try keep(compiler, result, any);
    }
    for (other.steps) |step| if (shape.has_point or step != 1) try compiler.addStep(try begin(compiler, shape, result), -step);
    if (shape.kind == .string and shape.literal == null) {
        const part = try begin(compiler, shape, result);
        if (other.literal) |literal| {
            var source: patterns.Source = .{ .shop = shop };
            try source.addLiteral(literal);
            try compiler.meetPattern(&part.dfa, source.text, .whole, false);
        } else try automata.intersect(shop, &part.dfa, other.dfa, false);
        try keep(compiler, result, any);
    }
    if (shape.kind == .array) for (0..@max(shape.members.len, other.members.len) + 1) |index| {
        const theirs = other.item(index);
        if (theirs == any or theirs == shape.item(index)) continue;
        const part = try begin(compiler, shape, result);
        part.keepBetween(@intCast(index + 1), part.max);
        try compiler.narrowItem(part, index, .negation, theirs);
        try keep(compiler, result, part.item(index));
    };
    if (shape.kind == .object) for ([_]*const Shape{ shape, other }) |owner| for (owner.members) |named| {
        const theirs = compiler.valuesOf(other, named.name);
        const is_repeated = owner != shape and shape.member(named.name) != null;
        if (is_repeated or theirs == any or theirs == compiler.valuesOf(shape, named.name)) continue;
        const member = try compiler.memberNamed(try begin(compiler, shape, result), named.name);
        member.is_required = true;
        try compiler.narrow(&member.node, .negation, theirs);
        try keep(compiler, result, member.node);
    };
}
