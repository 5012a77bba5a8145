//! Works out what a node stands for. Nodes are shared and expanded only when asked for, so schemas may refer to
//! themselves.

const Compiler = @This();
const Value = @import("../values/Value.zig");
const Range = @import("Range.zig");
const Shape = @import("Shape.zig");
const Workshop = @import("Workshop.zig");
const automata = @import("automata.zig");
const keywords = @import("keywords.zig");
const names = @import("names.zig");
const negation = @import("negation.zig");
const patterns = @import("patterns.zig");
const Error = Workshop.Error;
const Node = Shape.Node;

pub const Shapes = []*Shape;
const Pattern = struct { source: []const u8, options: patterns.Options, dfa: automata.Dfa };

shop: *Workshop,
/// The document that is being read, and the schema that its references now start from.
root: *const Value,
resource: *const Value,
draft: keywords.Draft = .newest,
any: *Node = undefined,
never: *Node = undefined,
buckets: [512]?*Node = @splat(null),
known_patterns: []Pattern = &.{},
/// The keys that the output can have, besides those that a schema names.
key_dfa: automata.Dfa = automata.anything,

pub fn init(compiler: *Compiler, shop: *Workshop, root: *const Value) Error!void {
    compiler.* = .{ .shop = shop, .root = root, .resource = root };
    compiler.never = try shop.create(Node{ .resource = root, .loose = &.{} });
    compiler.any = try shop.create(Node{ .resource = root });
    var shapes: Shapes = &.{};
    for (0..@backingInt(Shape.Kind.set)) |kind| {
        try compiler.addCopy(&shapes, &.{ .kind = @fromBackingInt(@intCast(kind)), .rest = compiler.any });
    }
    const object = shapes[@backingInt(Shape.Kind.object)];
    try compiler.addCopy(&object.classes, shapes[@backingInt(Shape.Kind.string)]);
    compiler.any.loose = shapes;
}

pub inline fn anyString(compiler: *const Compiler) *Shape {
    return compiler.any.loose.?[@backingInt(Shape.Kind.string)];
}

/// The node of a whole schema.
pub fn document(compiler: *Compiler, schema: *const Value, node: **Node) Error!void {
    compiler.root = schema;
    compiler.resource = schema;
    try keywords.readDraft(compiler);
    node.* = compiler.any;
    return compiler.narrow(node, .schema, schema);
}

/// The copy shares the shape's lists, so `unshare` one before changing it.
pub noinline fn addCopy(compiler: *Compiler, shapes: *Shapes, shape: *const Shape) Error!void {
    try compiler.shop.spend(32);
    return compiler.shop.push(shapes, try compiler.shop.create(shape.*));
}

pub inline fn last(shapes: Shapes) *Shape {
    return shapes[shapes.len - 1];
}

/// Replaces a node with the one that also meets a term.
pub noinline fn narrow(compiler: *Compiler, node: **Node, term: Shape.Term, given: *const anyopaque) Error!void {
    const outer = compiler.resource;
    defer compiler.resource = outer;
    var subject = given;
    if (term == .schema) {
        var schema: *const Value = @ptrCast(@alignCast(given));
        if (try keywords.simplify(compiler, &schema)) return;
        if (schema.kind == .false) node.* = compiler.never;
        subject = schema;
    }
    if (node.* == compiler.never) return;
    var ancestor: ?*Node = node.*;
    while (ancestor) |known| : (ancestor = known.parent) {
        if (known.subject == subject and known.term == term) return;
        compiler.shop.work += 1;
    }
    const bucket = &compiler.buckets[(@intFromPtr(subject) / 8 +% @intFromPtr(node.*) / 16) % compiler.buckets.len];
    var next = bucket.*;
    while (next) |known| : (next = known.next_in_bucket) {
        if (known.parent == node.* and known.subject == subject and known.term == term) break;
        compiler.shop.work += 2;
    } else {
        next = try compiler.shop.create(Node{
            .parent = node.*,
            .term = term,
            .subject = subject,
            .resource = compiler.resource,
            .next_in_bucket = bucket.*,
        });
        bucket.* = next;
    }
    node.* = next.?;
    return compiler.shop.spend(8);
}

/// Fills `node.loose`.
pub noinline fn expandLoosely(compiler: *Compiler, node: *Node) Error!void {
    if (node.loose != null) return;
    try compiler.shop.enter();
    defer compiler.shop.leave();
    try compiler.expandLoosely(node.parent.?);
    var shapes: Shapes = &.{};
    try compiler.meetTerm(node.parent.?.loose.?, node, &shapes);
    node.loose = shapes;
}

/// Fills `node.shapes`.
pub noinline fn expand(compiler: *Compiler, node: *Node) Error!void {
    if (node.shapes != null) return;
    node.is_expanding = true;
    try compiler.expandLoosely(node);
    var shapes: Shapes = &.{};
    for (node.loose.?) |shape| try negation.resolve(compiler, shape, &shapes);
    node.shapes = shapes;
    node.is_expanding = false;
}

/// Adds to `result` the parts of `shapes` that meet the node's own term.
pub fn meetTerm(compiler: *Compiler, shapes: Shapes, node: *const Node, result: *Shapes) Error!void {
    const outer = compiler.resource;
    defer compiler.resource = outer;
    compiler.resource = node.resource;
    switch (node.term) {
        .schema => return keywords.meet(compiler, shapes, @ptrCast(@alignCast(node.subject)), result),
        .constant => return compiler.meetConstant(shapes, @ptrCast(@alignCast(node.subject)), result),
        .negation => for (shapes) |shape| {
            try compiler.addCopy(result, shape);
            try compiler.addNegation(last(result.*), @ptrCast(@alignCast(@constCast(node.subject))));
        },
    }
}

pub noinline fn addNegation(compiler: *Compiler, shape: *Shape, node: *Node) Error!void {
    try compiler.shop.unshare(&shape.negations);
    return compiler.shop.push(&shape.negations, node);
}

pub fn meetConstant(compiler: *Compiler, shapes: Shapes, value: *const Value, result: *Shapes) Error!void {
    const shop = compiler.shop;
    const kind: Shape.Kind = switch (value.kind) {
        .none => .null,
        .false => .false,
        .true => .true,
        .integer, .float => .number,
        .string => .string,
        .list => .array,
        .dict => .object,
        else => return shop.refuse(.malformed),
    };
    for (shapes) |original| {
        try shop.spend(2 + value.text.len / 8);
        if (original.kind != kind or (kind == .string and !original.allows(value.text))) continue;
        try compiler.addCopy(result, original);
        const shape = last(result.*);
        switch (kind) {
            .string => shape.literal = value.text,
            .number => {
                var reading: Range.Reading = undefined;
                try compiler.readNumber(value, &reading);
                if (!reading.is_exact) return shop.refuse(.number);
                const range = try compiler.ownRange(shape);
                range.min = @max(range.min, reading.value);
                range.max = @min(range.max, reading.value);
                range.has_point &= value.kind == .float;
            },
            .array, .object => {
                const count: u32 = @intCast(value.items.len >> @intFromBool(kind == .object));
                shape.min = @max(shape.min, count);
                shape.max = @min(shape.max, count);
                try shop.unshare(&shape.members);
                for (0..count) |index| {
                    if (kind == .array) {
                        try compiler.narrowItem(shape, index, .constant, &value.items[index]);
                    } else {
                        const member = try compiler.declare(shape, &value.items[2 * index]);
                        member.is_required = true;
                        try compiler.narrow(&member.node, .constant, &value.items[2 * index + 1]);
                    }
                }
            },
            else => {},
        }
        result.len -= @intFromBool(compiler.isPlainlyEmpty(shape));
    }
}

pub fn readNumber(compiler: *Compiler, value: *const Value, reading: *Range.Reading) Error!void {
    const is_number = value.kind == .integer or value.kind == .float;
    // Infinities and NaN end in a letter, if they have a text.
    if (!is_number or value.text.len == 0 or value.text[value.text.len - 1] > '9') return compiler.shop.refuse(.malformed);
    Range.read(value.text, reading);
}

pub noinline fn ownRange(compiler: *Compiler, shape: *Shape) Error!*Range {
    const range = try compiler.shop.create(shape.range.*);
    shape.range = range;
    return range;
}

/// False proves nothing.
pub noinline fn isPlainlyEmpty(compiler: *const Compiler, shape: *const Shape) bool {
    if (shape.min > shape.max or shape.range.min > shape.range.max) return true;
    if (shape.literal) |literal| return !shape.allows(literal);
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
pub noinline fn memberNamed(compiler: *Compiler, shape: *Shape, name: []const u8) Error!*Shape.Member {
    try compiler.shop.spend(shape.members.len);
    if (shape.member(name)) |member| return member;
    try compiler.shop.push(&shape.members, .{ .name = name, .node = compiler.valuesOf(shape, name) });
    return &shape.members[shape.members.len - 1];
}

/// Like `memberNamed`, and the member takes the next place in the order unless it has one.
pub noinline fn declare(compiler: *Compiler, shape: *Shape, name: *const Value) Error!*Shape.Member {
    if (name.kind != .string) return compiler.shop.refuse(.malformed);
    var place: [*]Shape.Member = @ptrCast(try compiler.memberNamed(shape, name.text));
    var member = place[0];
    if (member.is_ordered) return &place[0];
    // Those that have a place come first.
    while (place != shape.members.ptr and !(place - 1)[0].is_ordered) : (place -= 1) place[0] = (place - 1)[0];
    member.is_ordered = true;
    place[0] = member;
    return &place[0];
}

/// The shape's members are its own.
pub noinline fn narrowItem(compiler: *Compiler, shape: *Shape, index: usize, term: Shape.Term, subject: *const anyopaque) Error!void {
    while (shape.members.len <= index) try compiler.shop.push(&shape.members, .{ .node = shape.rest });
    return compiler.narrow(&shape.members[index].node, term, subject);
}

/// Narrows a string to what a pattern matches, or to what it does not.
pub noinline fn meetPattern(compiler: *Compiler, shape: *Shape, source: []const u8, options: patterns.Options, is_wanted: bool) Error!void {
    const dfa = try compiler.dfaOf(source, options);
    return automata.intersect(compiler.shop, &shape.dfa, dfa.*, is_wanted);
}

pub noinline fn dfaOf(compiler: *Compiler, source: []const u8, options: patterns.Options) Error!*const automata.Dfa {
    try compiler.shop.spend(compiler.known_patterns.len);
    for (compiler.known_patterns) |*known| {
        if (known.options == options and names.same(known.source, source)) return &known.dfa;
    }
    try compiler.shop.push(&compiler.known_patterns, .{ .source = source, .options = options, .dfa = &.{} });
    const dfa = &compiler.known_patterns[compiler.known_patterns.len - 1].dfa;
    try patterns.compile(compiler.shop, source, options, dfa);
    return dfa;
}

/// Gives an object classes of its own, with only the keys that `dfa` accepts.
pub noinline fn meetClasses(compiler: *Compiler, shape: *Shape, dfa: automata.Dfa) Error!void {
    const shared = shape.classes;
    shape.classes = &.{};
    for (shared) |class| {
        try compiler.addCopy(&shape.classes, class);
        try automata.intersect(compiler.shop, &last(shape.classes).dfa, dfa, true);
    }
}

/// Keeps the keys of an object that are among `strings`. The shape's members are its own.
pub fn meetKeys(compiler: *Compiler, shape: *Shape, strings: Shapes) Error!void {
    var classes: Shapes = &.{};
    for (strings) |string| {
        if (string.kind != .string) continue;
        if (string.negations.len != 0) return compiler.shop.refuse(.unsupported);
        if (string.literal) |name| {
            _ = try compiler.memberNamed(shape, name);
        } else for (shape.classes) |original| {
            try compiler.addCopy(&classes, original);
            const class = last(classes);
            class.min = @max(class.min, string.min);
            class.max = @min(class.max, string.max);
            try automata.intersect(compiler.shop, &class.dfa, string.dfa, true);
        }
    }
    shape.classes = classes;
    for (shape.members) |*member| {
        try compiler.shop.spend(strings.len);
        for (strings) |string| {
            if (string.kind == .string and string.allows(member.name)) break;
        } else member.node = compiler.never;
    }
}
