//! Works out what a node stands for. Nodes are shared and expanded only when asked for, so schemas may refer to
//! themselves.

const Compiler = @This();
const std = @import("std");
const Value = @import("../values/Value.zig");
const Shape = @import("Shape.zig");
const Vocabulary = @import("Vocabulary.zig");
const Workshop = @import("Workshop.zig");
const automata = @import("automata.zig");
const decimals = @import("decimals.zig");
const keywords = @import("keywords.zig");
const names = @import("names.zig");
const negation = @import("negation.zig");
const patterns = @import("patterns.zig");
const Error = Workshop.Error;
const Node = Shape.Node;

const Shapes = Shape.List;
const Pattern = struct { source: []const u8, mode: patterns.Mode, dfa: automata.Dfa };
const bucket_count = 512;

/// It comes first, so that both have one address.
shop: Workshop align(16),
vocabulary: *const Vocabulary,
/// The document that is being read. All its nodes are expanded before the next.
root: *const Value = undefined,
any: *Node = undefined,
never: *Node = undefined,
buckets: *[bucket_count]?*Node = undefined,
known_patterns: []Pattern = &.{},
/// The keys that the output can have, besides those that a schema names.
key_dfa: automata.Dfa = automata.anything,
/// The nodes that the output can reach, and the count of shapes and members in all, and in the widest.
reached: []*Node = &.{},
reached_size: u32 = 0,
widest: u32 = 0,
draft: keywords.Draft = .newest,
is_any_order: bool = false,
/// JSON Schema has no "nullable", but `transformers` and OpenAPI describe a tool's parameters with it.
reads_nullable: bool = false,

/// Makes `any` and `never`. The nodes that follow share nothing with those before.
pub noinline fn begin(compiler: *Compiler) Error!void {
    compiler.buckets = (try compiler.shop.alloc(?*Node, bucket_count))[0..bucket_count];
    @memset(compiler.buckets, null);
    try compiler.newNode(&compiler.never);
    try compiler.newNode(&compiler.any);
    const shapes = &compiler.any.loose;
    for (0..@backingInt(Shape.Kind.object) + 1) |kind| {
        try compiler.addCopy(shapes, &Shape.any_string);
        shapes.*[kind].kind, shapes.*[kind].rest = .{ @fromBackingInt(@intCast(kind)), compiler.any };
    }
    const number = compiler.anyOf(.number);
    number.min, number.max = .{ -std.math.maxInt(i64), std.math.maxInt(i64) };
    return compiler.addCopy(&compiler.anyOf(.object).classes, compiler.anyOf(.string));
}

/// One without a parent, whose `loose` shapes the caller adds.
pub noinline fn newNode(compiler: *Compiler, node: **Node) Error!void {
    node.* = try compiler.shop.clone(&Node{ .stage = .loose });
}

pub noinline fn anyOf(compiler: *const Compiler, kind: Shape.Kind) *Shape {
    return compiler.any.loose[@backingInt(kind)];
}

/// The node of a whole schema.
pub noinline fn document(compiler: *Compiler, schema: *const Value, node: **Node) Error!void {
    compiler.root = schema;
    try keywords.readDraft(compiler);
    node.* = compiler.any;
    return compiler.narrow(node, .schema, schema);
}

/// The copy shares the shape's lists, so `unshare` one before changing it.
pub noinline fn addCopy(compiler: *Compiler, shapes: *Shapes, shape: *const Shape) Error!void {
    const copy = try compiler.shop.clone(shape);
    try compiler.shop.push(shapes, copy);
    compiler.shop.fresh = @intFromPtr(copy);
    return compiler.shop.spend(32);
}

/// What `addCopy` has just added.
pub inline fn added(compiler: *const Compiler) *Shape {
    return @ptrFromInt(compiler.shop.fresh);
}

pub noinline fn ownMembers(compiler: *Compiler, shape: *Shape) Error!void {
    compiler.shop.work += shape.members.len;
    return compiler.shop.unshare(&shape.members);
}

/// Replaces a node with the one that also meets a term.
pub noinline fn narrow(compiler: *Compiler, node: **Node, term: Shape.Term, given: *const anyopaque) Error!void {
    var subject = given;
    if (term == .schema) try keywords.simplify(compiler, @ptrCast(&subject));
    if (subject == @as(*const anyopaque, &keywords.nothing)) node.* = compiler.never;
    if (subject == @as(*const anyopaque, &keywords.everything) or node.* == compiler.never) return;
    const parent = node.*;
    var next: ?*Node = parent;
    while (next) |known| : (next = known.parent) {
        if (known.subject == subject and known.term == term) return;
        compiler.shop.work += 1;
    }
    var link = &compiler.buckets[(@intFromPtr(subject) +% @intFromPtr(parent)) / 8 % bucket_count];
    while (link.*) |known| : (link = &known.next_in_bucket) {
        node.* = known;
        if (known.parent == parent and known.subject == subject and known.term == term) return;
        compiler.shop.work += 2;
    }
    try compiler.newNode(node);
    const made = node.*;
    made.parent, made.subject, made.term, made.stage = .{ parent, subject, term, .new };
    link.* = made;
    return compiler.shop.spend(8);
}

/// Fills `node.loose`.
pub noinline fn expandLoosely(compiler: *Compiler, node: *Node) Error!void {
    if (node.stage != .new) return;
    try compiler.shop.enter();
    try compiler.expandLoosely(node.parent.?);
    try compiler.meetTerm(node.parent.?.loose, node, &node.loose);
    node.stage = .loose;
    compiler.shop.leave();
}

/// Fills `node.shapes`, unless that is under way.
pub noinline fn expand(compiler: *Compiler, node: *Node) Error!void {
    try compiler.expandLoosely(node);
    if (node.stage != .loose) return;
    node.stage = .resolving;
    for (node.loose) |shape| try negation.resolve(compiler, shape, &node.shapes);
    node.stage = .resolved;
}

/// Adds to `result` the parts of `shapes` that meet the node's own term.
fn meetTerm(compiler: *Compiler, shapes: Shapes, node: *const Node, result: *Shapes) Error!void {
    switch (node.term) {
        .schema => try keywords.meet(compiler, shapes, @ptrCast(@alignCast(node.subject)), result),
        .constant => try compiler.meetConstant(shapes, @ptrCast(@alignCast(node.subject)), result),
        .negation => for (shapes) |shape| {
            try compiler.addCopy(result, shape);
            try compiler.addNegation(compiler.added(), @ptrCast(@alignCast(@constCast(node.subject))));
        },
    }
}

pub noinline fn addNegation(compiler: *Compiler, shape: *Shape, node: *Node) Error!void {
    // In a long `oneOf`, each branch gets the others one by one, so only a list that may be shared is copied.
    if (shape.negations_owner != shape) try compiler.shop.unshare(&shape.negations);
    shape.negations_owner = shape;
    return compiler.shop.push(&shape.negations, node);
}

/// With a negative step, it keeps the numbers that are no multiple.
pub noinline fn addStep(compiler: *Compiler, shape: *Shape, step: f64) Error!void {
    try compiler.shop.unshare(&shape.steps);
    return compiler.shop.push(&shape.steps, step);
}

pub noinline fn meetConstant(compiler: *Compiler, shapes: Shapes, value: *const Value, result: *Shapes) Error!void {
    const kind: Shape.Kind = switch (value.kind) {
        .none => .null,
        .false => .false,
        .true => .true,
        .integer, .float => .number,
        .string => .string,
        .list => .array,
        .dict => .object,
        else => return compiler.shop.refuse(.malformed),
    };
    for (shapes) |original| {
        try compiler.shop.spend(2 + value.text.len / 8);
        if (original.kind != kind or (kind == .string and !original.allows(value.text))) continue;
        try compiler.addCopy(result, original);
        const shape = compiler.added();
        const count = value.items.len >> @intFromBool(kind == .object);
        if (kind == .string) {
            shape.literal = value.text;
        } else if (kind == .number) {
            try compiler.requireNumber(value);
            // A whole float is written in any way that its schema allows.
            if (value.kind == .integer or decimals.floor(value.float()) != value.float()) shape.literal = try compiler.shop.keep(value.text);
            shape.keepBetween(decimals.rank(value.float()), decimals.rank(value.float()));
        } else if (@backingInt(kind) >= @backingInt(Shape.Kind.array)) shape.keepBetween(@intCast(count), @intCast(count));
        if (count != 0) try compiler.ownMembers(shape);
        for (0..count) |index| {
            if (kind == .array) {
                try compiler.narrowItem(shape, index, .constant, &value.items[index]);
            } else try compiler.declare(shape, value.items[2 * index ..][0..2], .constant);
        }
        result.len -= @intFromBool(compiler.isPlainlyEmpty(shape));
    }
}

pub noinline fn requireNumber(compiler: *Compiler, value: *const Value) Error!void {
    const is_number = value.kind == .integer or value.kind == .float;
    if (!is_number or value.float() - value.float() != 0) return compiler.shop.refuse(.malformed);
}

/// False proves nothing.
pub noinline fn isPlainlyEmpty(compiler: *const Compiler, shape: *const Shape) bool {
    if (shape.min > shape.max) return true;
    if (shape.kind == .string) return if (shape.literal) |literal| !shape.allows(literal) else automata.isEmpty(shape.dfa);
    for (shape.members) |member| if (member.is_required and member.node == compiler.never) return true;
    return false;
}

/// The values that an object allows for a key.
pub noinline fn valuesOf(compiler: *Compiler, shape: *const Shape, name: []const u8) *Node {
    compiler.shop.work += shape.members.len + shape.classes.len * name.len;
    if (shape.member(name)) |member| return member.node;
    for (shape.classes) |class| if (class.allows(name)) return class.rest;
    return compiler.never;
}

/// The member of that name, which is added if need be. The shape's members are its own.
pub inline fn memberNamed(compiler: *Compiler, shape: *Shape, name: []const u8) Error!*Shape.Member {
    try compiler.findMember(shape, name);
    return @ptrFromInt(compiler.shop.fresh);
}

noinline fn findMember(compiler: *Compiler, shape: *Shape, name: []const u8) Error!void {
    try compiler.shop.spend(shape.members.len);
    compiler.shop.fresh = @intFromPtr(shape.member(name));
    if (compiler.shop.fresh == 0) return compiler.shop.push(&shape.members, .{ .name = name, .node = compiler.valuesOf(shape, name) });
}

/// Holds a key's value to a schema, or requires it to be a constant. The key takes the next place in the order, unless it
/// has one.
pub noinline fn declare(compiler: *Compiler, shape: *Shape, pair: *const [2]Value, term: Shape.Term) Error!void {
    if (pair[0].kind != .string) return compiler.shop.refuse(.malformed);
    var place: [*]Shape.Member = @ptrCast(try compiler.memberNamed(shape, pair[0].text));
    var member = place[0];
    // Those that have a place come first.
    while (!member.is_ordered and place != shape.members.ptr and !(place - 1)[0].is_ordered) : (place -= 1) place[0] = (place - 1)[0];
    member.is_ordered = true;
    member.is_required |= term == .constant;
    place[0] = member;
    return compiler.narrow(&place[0].node, term, &pair[1]);
}

/// The shape's members are its own.
pub noinline fn narrowItem(compiler: *Compiler, shape: *Shape, index: usize, term: Shape.Term, subject: *const anyopaque) Error!void {
    while (shape.members.len <= index) try compiler.shop.push(&shape.members, .{ .node = shape.rest });
    return compiler.narrow(&shape.members[index].node, term, subject);
}

/// Narrows `dfa` to what a pattern matches, or to what it does not.
pub noinline fn meetPattern(compiler: *Compiler, dfa: *automata.Dfa, source: []const u8, mode: patterns.Mode, is_wanted: bool) Error!void {
    const shop = &compiler.shop;
    try shop.spend(compiler.known_patterns.len);
    const pattern = for (compiler.known_patterns) |*known| {
        if (known.mode == mode and names.same(known.source, source)) break known;
    } else new: {
        try shop.push(&compiler.known_patterns, .{ .source = source, .mode = mode, .dfa = undefined });
        const made: *Pattern = @ptrFromInt(shop.fresh);
        try patterns.compile(shop, source, mode, &made.dfa);
        break :new made;
    };
    return automata.intersect(shop, dfa, pattern.dfa, is_wanted);
}
