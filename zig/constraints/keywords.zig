//! What each keyword of JSON Schema does to a list of shapes. Nothing here leaves out an instance: what a value must not
//! be is only noted, for `negation`.

const Value = @import("../values/Value.zig");
const Compiler = @import("Compiler.zig");
const Range = @import("Range.zig");
const Shape = @import("Shape.zig");
const Workshop = @import("Workshop.zig");
const automata = @import("automata.zig");
const formats = @import("formats.zig");
const limits = @import("limits.zig");
const names = @import("names.zig");
const references = @import("references.zig");
const Error = Workshop.Error;
const Shapes = Compiler.Shapes;
const last = Compiler.last;

pub const Draft = enum(u8) {
    four,
    six,
    seven,
    newest,

    pub inline fn ignoresBesideReference(draft: Draft) bool {
        return draft != .newest;
    }
};

/// In groups, by the type that they speak of.
const Keyword = enum(u8) {
    minimum,
    maximum,
    exclusiveMinimum,
    exclusiveMaximum,
    multipleOf,

    minLength,
    maxLength,
    pattern,
    format,

    minItems,
    maxItems,
    items,
    prefixItems,
    uniqueItems,
    contains,
    unevaluatedItems,

    minProperties,
    maxProperties,
    properties,
    patternProperties,
    additionalProperties,
    required,
    propertyNames,
    unevaluatedProperties,

    dependencies,
    dependentRequired,
    dependentSchemas,
    type,
    @"enum",
    @"const",
    @"$ref",
    allOf,
    anyOf,
    oneOf,
    not,
    @"if",
    @"$dynamicRef",
    @"$recursiveRef",
    unknown,

    inline fn isBefore(keyword: Keyword, other: Keyword) bool {
        return @backingInt(keyword) < @backingInt(other);
    }
};

pub fn readDraft(compiler: *Compiler) Error!void {
    compiler.draft = .newest;
    const uri = compiler.root.get("$schema") orelse return;
    const marker = "draft-0";
    for (marker.len..@max(uri.text.len, marker.len)) |end| {
        if (!names.same(uri.text[end - marker.len .. end], marker)) continue;
        compiler.shop.place = uri;
        if (uri.text[end] < '4') return compiler.shop.refuse(.unsupported);
        compiler.draft = if (uri.text[end] < '6') .four else if (uri.text[end] == '6') .six else .seven;
    }
}

noinline fn keywordOf(compiler: *const Compiler, key: *const Value) Keyword {
    const keyword = names.find(Keyword, key.text);
    const since: Draft = switch (keyword) {
        .@"const", .contains, .propertyNames => .six,
        .@"if" => .seven,
        .prefixItems, .unevaluatedItems, .unevaluatedProperties, .dependentRequired, .dependentSchemas => .newest,
        else => .four,
    };
    return if (@backingInt(compiler.draft) < @backingInt(since)) .unknown else keyword;
}

/// Follows a schema that is only a reference, so that all such share one node. Returns whether it allows every value.
pub fn simplify(compiler: *Compiler, schema: **const Value) Error!bool {
    for (0..limits.recursion_max) |_| {
        const items = schema.*.items;
        var count: usize = 0;
        if (schema.*.kind != .dict) return schema.*.kind == .true;
        try compiler.shop.spend(8 * items.len);
        for (0..items.len / 2) |index| count += @intFromBool(keywordOf(compiler, &items[2 * index]) != .unknown);
        const reference = schema.*.get("$ref") orelse return count == 0;
        if (count != 1 and !compiler.draft.ignoresBesideReference()) return false;
        references.enter(compiler, schema.*);
        schema.* = reference;
        try references.follow(compiler, schema);
    }
    return compiler.shop.refuse(.too_deep);
}

/// Adds to `result` copies of the parts of `given` that meet a schema.
pub noinline fn meet(compiler: *Compiler, given: Shapes, written: *const Value, result: *Shapes) Error!void {
    const shop = compiler.shop;
    const outer = compiler.resource;
    defer compiler.resource = outer;
    try shop.enter();
    defer shop.leave();
    var schema = written;
    _ = try simplify(compiler, &schema);
    shop.place = schema;
    if (schema.kind == .false or given.len == 0) return;
    if (schema.kind != .true and schema.kind != .dict) return shop.refuse(.malformed);
    references.enter(compiler, schema);
    var shapes: Shapes = &.{};
    try meetType(compiler, given, schema.get("type"), &shapes);
    for (0..schema.items.len / 2) |index| {
        const keyword = keywordOf(compiler, &schema.items[2 * index]);
        const value = &schema.items[2 * index + 1];
        shop.place = value;
        if (keyword.isBefore(.dependencies)) {
            const kind: Shape.Kind = if (keyword.isBefore(.minLength))
                .number
            else if (keyword.isBefore(.minItems))
                .string
            else if (keyword.isBefore(.minProperties)) .array else .object;
            for (shapes) |shape| if (shape.kind == kind) try restrict(compiler, shape, schema, keyword, value);
        } else if (keyword != .unknown and keyword != .type) try branch(compiler, &shapes, schema, keyword, value);
    }
    for (shapes) |shape| if (!compiler.isPlainlyEmpty(shape)) try shop.push(result, shape);
}

fn meetType(compiler: *Compiler, given: Shapes, types: ?*const Value, result: *Shapes) Error!void {
    const Type = enum(u8) { null, integer, boolean, number, string, array, object, unknown };
    var wanted: u32 = 0xFF;
    if (types) |value| {
        wanted = 0;
        compiler.shop.place = value;
        for (if (value.kind == .list) value.items else value[0..1]) |*name| {
            const found = names.find(Type, name.text);
            if (found == .unknown) return compiler.shop.refuse(.malformed);
            wanted |= @as(u32, 1) << @intCast(@backingInt(found));
        }
    }
    for (given) |shape| {
        const own: Type = if (shape.kind == .false) .boolean else @fromBackingInt(@backingInt(shape.kind));
        if (wanted >> @intCast(@backingInt(own)) & 1 != 0) {
            try compiler.addCopy(result, shape);
        } else if (own == .number and wanted >> @backingInt(Type.integer) & 1 != 0) {
            try compiler.addCopy(result, shape);
            const range = try compiler.ownRange(last(result.*));
            range.keepMultiples(Range.one);
            range.has_point = false;
        }
    }
}

noinline fn expect(compiler: *Compiler, value: *const Value, kind: Value.Kind) Error!void {
    if (value.kind != kind) return compiler.shop.refuse(.malformed);
}

/// The keywords that make several shapes of one.
fn branch(compiler: *Compiler, shapes: *Shapes, schema: *const Value, keyword: Keyword, value: *const Value) Error!void {
    var result: Shapes = &.{};
    switch (keyword) {
        .@"enum", .allOf, .anyOf, .oneOf => {
            try expect(compiler, value, .list);
            var nodes: []*Shape.Node = &.{};
            if (keyword == .oneOf) for (value.items) |*item| try compiler.shop.push(&nodes, try nodeOf(compiler, item));
            for (value.items, 0..) |*item, index| {
                const start = result.len;
                if (keyword == .@"enum") {
                    try compiler.meetConstant(shapes.*, item, &result);
                } else if (keyword == .allOf) {
                    try replace(compiler, shapes, item);
                } else try meet(compiler, shapes.*, item, &result);
                if (keyword == .oneOf) for (result[start..]) |shape| {
                    try compiler.shop.unshare(&shape.negations);
                    for (nodes, 0..) |node, other| if (other != index) try compiler.shop.push(&shape.negations, node);
                };
            }
            if (keyword == .allOf) return;
        },
        .@"const" => try compiler.meetConstant(shapes.*, value, &result),
        .@"$ref" => {
            const outer = compiler.resource;
            defer compiler.resource = outer;
            var found = value;
            try references.follow(compiler, &found);
            return replace(compiler, shapes, found);
        },
        .not, .@"if" => {
            const then = schema.get("then");
            const otherwise = schema.get("else");
            if (keyword == .@"if") {
                if (then == null and otherwise == null) return;
                try meet(compiler, shapes.*, value, &result);
                if (then) |more| try replace(compiler, &result, more);
            }
            const node = try nodeOf(compiler, value);
            for (shapes.*) |shape| try compiler.addNegation(shape, node);
            if (keyword == .not) return;
            try meet(compiler, shapes.*, otherwise orelse &.{ .kind = .true }, &result);
        },
        .dependencies, .dependentRequired, .dependentSchemas => {
            try expect(compiler, value, .dict);
            for (0..value.items.len / 2) |index| try meetDependency(compiler, shapes, value.items[2 * index ..][0..2]);
            return;
        },
        else => return compiler.shop.refuse(.unsupported),
    }
    shapes.* = result;
}

noinline fn replace(compiler: *Compiler, shapes: *Shapes, schema: *const Value) Error!void {
    const given = shapes.*;
    shapes.* = &.{};
    return meet(compiler, given, schema, shapes);
}

noinline fn nodeOf(compiler: *Compiler, schema: *const Value) Error!*Shape.Node {
    var node = compiler.any;
    try compiler.narrow(&node, .schema, schema);
    return node;
}

/// An object either lacks the key, or has it and what depends on it.
fn meetDependency(compiler: *Compiler, shapes: *Shapes, pair: *const [2]Value) Error!void {
    var having: Shapes = &.{};
    for (shapes.*) |shape| if (shape.kind == .object) {
        try compiler.addCopy(&having, shape);
        try require(compiler, last(having), pair[0..1]);
        if (pair[1].kind == .list) try require(compiler, last(having), pair[1].items);
        try compiler.shop.unshare(&shape.members);
        (try compiler.memberNamed(shape, pair[0].text)).node = compiler.never;
    };
    try replace(compiler, shapes, &.{ .kind = .true });
    return meet(compiler, having, if (pair[1].kind == .list) &.{ .kind = .true } else &pair[1], shapes);
}

noinline fn require(compiler: *Compiler, shape: *Shape, keys: []const Value) Error!void {
    try compiler.shop.unshare(&shape.members);
    for (keys) |*key| {
        try expect(compiler, key, .string);
        (try compiler.memberNamed(shape, key.text)).is_required = true;
    }
}

/// The keywords that speak of one type, which is the shape's.
fn restrict(compiler: *Compiler, shape: *Shape, schema: *const Value, keyword: Keyword, value: *const Value) Error!void {
    const shop = compiler.shop;
    var reading: Range.Reading = undefined;
    try shop.spend(shape.members.len);
    if (shape.members.len != 0) try shop.unshare(&shape.members);
    switch (keyword) {
        .minimum, .maximum, .exclusiveMinimum, .exclusiveMaximum, .multipleOf => {
            const is_exclusive = keyword == .exclusiveMinimum or keyword == .exclusiveMaximum;
            if (is_exclusive and (value.kind == .true or value.kind == .false)) return;
            try compiler.readNumber(value, &reading);
            const range = try compiler.ownRange(shape);
            if (keyword == .multipleOf) {
                if (!reading.is_exact or reading.value <= 0) return shop.refuse(.number);
                return range.keepMultiples(reading.value);
            }
            const is_lower = keyword == .minimum or keyword == .exclusiveMinimum;
            const flag = schema.get(if (is_lower) "exclusiveMinimum" else "exclusiveMaximum");
            const is_open = is_exclusive or (flag != null and flag.?.kind == .true);
            const is_finite = reading.value != Range.limit and reading.value != -Range.limit;
            if (is_lower) {
                range.min = @max(range.min, reading.value + @intFromBool(is_finite and (is_open or !reading.is_exact)));
            } else range.max = @min(range.max, reading.value - @intFromBool(is_open and reading.is_exact));
        },
        .minLength, .minItems, .minProperties, .maxLength, .maxItems, .maxProperties => {
            try compiler.readNumber(value, &reading);
            if (reading.value < 0) return shop.refuse(.malformed);
            const count: u32 = @intFromFloat(@min(value.float(), Shape.unbounded));
            if (keyword == .minLength or keyword == .minItems or keyword == .minProperties) {
                shape.min = @max(shape.min, count);
            } else shape.max = @min(shape.max, count);
        },
        .pattern => {
            try expect(compiler, value, .string);
            return compiler.meetPattern(shape, value.text, .{}, true);
        },
        .format => {
            const format: formats.Format = .named(value.text);
            if (format == .unknown) return;
            if (format.lengthMax()) |length| shape.max = @min(shape.max, length);
            return compiler.meetPattern(shape, format.pattern() orelse return shop.refuse(.unsupported), .{ .is_whole = true }, true);
        },
        .items, .prefixItems => {
            var rest: ?*const Value = value;
            var start: usize = 0;
            if (value.kind == .list) {
                for (value.items, 0..) |*item, index| try compiler.narrowItem(shape, index, .schema, item);
                start = value.items.len;
                rest = if (keyword == .items) schema.get("additionalItems") else null;
            } else if (keyword == .prefixItems) {
                return shop.refuse(.malformed);
            } else if (schema.get("prefixItems")) |first| {
                if (compiler.draft == .newest) start = first.items.len;
            }
            if (start != 0) try compiler.narrowItem(shape, start - 1, .schema, &Value{ .kind = .true });
            for (shape.members[start..]) |*member| try compiler.narrow(&member.node, .schema, rest orelse return);
            return compiler.narrow(&shape.rest, .schema, rest orelse return);
        },
        .uniqueItems => if (value.kind == .true) {
            shape.is_unique = true;
            shape.place = value;
        },
        .properties => {
            try expect(compiler, value, .dict);
            for (0..value.items.len / 2) |index| {
                const member = try compiler.declare(shape, &value.items[2 * index]);
                try compiler.narrow(&member.node, .schema, &value.items[2 * index + 1]);
            }
        },
        .patternProperties => {
            try expect(compiler, value, .dict);
            for (0..value.items.len / 2) |index| {
                try meetOtherKeys(compiler, shape, value.items[2 * index ..][0..2], null, &value.items[2 * index + 1]);
            }
        },
        .additionalProperties => {
            const none: *const Value = &.{ .kind = .none };
            const patterned = schema.get("patternProperties") orelse none;
            const named = schema.get("properties") orelse none;
            try expect(compiler, named, if (named == none) .none else .dict);
            for (0..named.items.len / 2) |index| _ = try compiler.memberNamed(shape, named.items[2 * index].text);
            return meetOtherKeys(compiler, shape, patterned.items, named, value);
        },
        .required => {
            try expect(compiler, value, .list);
            return require(compiler, shape, value.items);
        },
        .propertyNames => {
            var strings: Shapes = &.{};
            try meet(compiler, compiler.any.loose.?[@backingInt(Shape.Kind.string)..][0..1], value, &strings);
            return compiler.meetKeys(shape, strings);
        },
        else => if (keyword == .contains or value.kind != .true) return shop.refuse(.unsupported),
    }
}

/// Holds to `schema` the values of the keys that match the pattern of `pairs`; or with `named`, of the keys that it does
/// not name and that match none of the patterns.
fn meetOtherKeys(compiler: *Compiler, shape: *Shape, pairs: []const Value, named: ?*const Value, schema: *const Value) Error!void {
    const shop = compiler.shop;
    const is_wanted = named == null;
    var chosen = automata.anything;
    for (0..pairs.len / 2) |index| {
        shop.place = &pairs[2 * index + 1];
        try automata.intersect(shop, &chosen, (try compiler.dfaOf(pairs[2 * index].text, .{})).*, is_wanted);
    }
    for (shape.members) |*member| {
        try shop.spend(shape.members.len);
        if (named) |declared| if (declared.get(member.name) != null) continue;
        if (automata.matches(chosen, member.name)) try compiler.narrow(&member.node, .schema, schema);
    }
    var classes: Shapes = &.{};
    for (shape.classes) |class| for ([_]bool{ true, false }) |is_chosen| {
        if (pairs.len == 0 and !is_chosen) continue;
        try compiler.addCopy(&classes, class);
        const part = last(classes);
        if (is_chosen) try compiler.narrow(&part.rest, .schema, schema);
        if (pairs.len != 0) try automata.intersect(shop, &part.dfa, chosen, is_chosen);
        classes.len -= @intFromBool(part.rest == compiler.never or automata.isEmpty(part.dfa));
    };
    shape.classes = classes;
}
