//! What each keyword of JSON Schema does to a list of shapes. Nothing here leaves out an instance: what a value must not
//! be is only noted, for `negation`.
//!
//! `compiler` is a `*Compiler`, which imports this file.

const Value = @import("../values/Value.zig");
const Shape = @import("Shape.zig");
const Workshop = @import("Workshop.zig");
const automata = @import("automata.zig");
const decimals = @import("decimals.zig");
const formats = @import("formats.zig");
const limits = @import("limits.zig");
const names = @import("names.zig");
const references = @import("references.zig");
const Error = Workshop.Error;
const Shapes = Shape.List;

/// Up to 7, the digit of its name.
pub const Draft = enum(u32) { four = '4', six = '6', seven = '7', newest = '9', _ };

pub const everything: Value = .{ .kind = .true };
pub const nothing: Value = .{ .kind = .false };

/// Lower bounds are even. Then come the others of one type, and last those that may make several shapes of one.
const Keyword = enum(u32) {
    minimum,
    maximum,
    exclusiveMinimum,
    exclusiveMaximum,
    minLength,
    maxLength,
    minItems,
    maxItems,
    minProperties,
    maxProperties,

    multipleOf,
    pattern,
    format,
    items,
    prefixItems,
    uniqueItems,
    contains,
    unevaluatedItems,
    properties,
    patternProperties,
    additionalProperties,
    required,
    propertyNames,
    unevaluatedProperties,
    type,

    dependencies,
    dependentRequired,
    dependentSchemas,
    @"enum",
    allOf,
    anyOf,
    oneOf,
    @"const",
    @"$ref",
    not,
    @"if",
    @"$dynamicRef",
    @"$recursiveRef",
    unknown,

    inline fn isBefore(keyword: Keyword, other: Keyword) bool {
        return @backingInt(keyword) < @backingInt(other);
    }

    /// Its first draft, the shapes that it speaks of, and the kind of value that it takes, or `none` for any.
    const Rule = packed struct(u16) { since: u4, shape: u4, value: Value.Kind };

    const rules = made: {
        var all: [@backingInt(Keyword.unknown) + 1]Rule = undefined;
        for (&all, 0..) |*rule, index| {
            const keyword: Keyword = @fromBackingInt(index);
            const since: Draft = switch (keyword) {
                .@"const", .contains, .propertyNames => .six,
                .@"if" => .seven,
                .prefixItems, .unevaluatedItems, .unevaluatedProperties, .dependentRequired, .dependentSchemas => .newest,
                else => .four,
            };
            const shape: Shape.Kind = switch (keyword) {
                .minimum, .maximum, .exclusiveMinimum, .exclusiveMaximum, .multipleOf => .number,
                .minLength, .maxLength, .pattern, .format => .string,
                .minItems, .maxItems, .items, .prefixItems, .uniqueItems, .contains, .unevaluatedItems => .array,
                else => .object,
            };
            rule.* = .{ .since = @backingInt(since) - '0', .shape = @backingInt(shape), .value = switch (keyword) {
                .pattern => .string,
                .prefixItems, .required, .@"enum", .allOf, .anyOf, .oneOf => .list,
                .properties, .patternProperties, .dependencies, .dependentRequired, .dependentSchemas => .dict,
                else => .none,
            } };
        }
        break :made all;
    };
};

pub fn readDraft(compiler: anytype) Error!void {
    compiler.draft = .newest;
    const uri = names.field(compiler.root, "$schema");
    compiler.shop.place = uri;
    const marker = "draft-0";
    for (uri.text, 0..) |digit, at| if (at >= marker.len and names.same(uri.text[at - marker.len .. at], marker)) {
        if (digit < '4') return compiler.shop.refuse(.unsupported);
        compiler.draft = @fromBackingInt(@as(u32, if (digit < '6') '4' else @min(digit, '7')));
    };
}

noinline fn keywordOf(compiler: anytype, key: *const Value) Keyword {
    const keyword = names.find(Keyword, key.text);
    return if (@backingInt(compiler.draft) - '0' < Keyword.rules[@backingInt(keyword)].since) .unknown else keyword;
}

/// Follows a schema that is only a reference, so that all such share one node. One that allows every value becomes
/// `everything`, and `false` becomes `nothing`.
pub noinline fn simplify(compiler: anytype, schema: **const Value) Error!void {
    for (0..limits.recursion_max) |_| {
        const given = schema.*;
        compiler.shop.place = given;
        var count: usize = 0;
        if (given.kind != .dict and given.kind != .true and given.kind != .false) return compiler.shop.refuse(.malformed);
        try compiler.shop.spend(8 * given.items.len);
        for (pairsOf(given)) |*pair| count += @intFromBool(keywordOf(compiler, &pair[0]) != .unknown);
        if (count == 0) schema.* = if (given.kind == .false) &nothing else &everything;
        const reference = given.get("$ref") orelse return;
        // Older drafts ignore what stands beside a reference.
        if (count != 1 and compiler.draft == .newest) return;
        schema.* = reference;
        try references.follow(compiler, schema);
    }
    return compiler.shop.refuse(.too_deep);
}

inline fn pairsOf(dict: *const Value) []const [2]Value {
    return @as([*]const [2]Value, @ptrCast(dict.items.ptr))[0 .. dict.items.len / 2];
}

/// Adds to `result` copies of the parts of `given` that meet a schema.
pub noinline fn meet(compiler: anytype, given: Shapes, written: *const Value, result: *Shapes) Error!void {
    if (given.len == 0) return;
    const shop = &compiler.shop;
    try shop.enter();
    var schema = written;
    try simplify(compiler, &schema);
    var shapes: Shapes = &.{};
    if (schema != &nothing) try meetType(compiler, given, schema, &shapes);
    // A schema's own properties come before those of its branches, wherever they are written.
    for ([_]bool{ false, true }) |is_branching| for (pairsOf(schema)) |*pair| {
        const keyword, const value = .{ keywordOf(compiler, &pair[0]), &pair[1] };
        if (keyword.isBefore(.dependencies) == is_branching or keyword == .unknown or keyword == .type) continue;
        const rule = Keyword.rules[@backingInt(keyword)];
        shop.place = value;
        const is_malformed = rule.value != .none and value.kind != rule.value;
        if (is_branching) {
            try if (is_malformed) shop.refuse(.malformed) else branch(compiler, &shapes, schema, keyword, value);
        } else for (shapes) |shape| if (@backingInt(shape.kind) == rule.shape) {
            try if (is_malformed) shop.refuse(.malformed) else restrict(compiler, shape, schema, keyword, value);
        };
    };
    for (shapes) |shape| if (!compiler.isPlainlyEmpty(shape)) try shop.push(result, shape);
    shop.leave();
}

fn meetType(compiler: anytype, given: Shapes, schema: *const Value, result: *Shapes) Error!void {
    const Type = enum(u32) { null, integer, boolean, number, string, array, object, unknown };
    var wanted: u32 = 0xFF;
    if (schema.get("type")) |value| {
        wanted = @as(u32, @intFromBool(compiler.reads_nullable and names.field(schema, "nullable").kind == .true)) << @backingInt(Type.null);
        compiler.shop.place = value;
        for (if (value.kind == .list) value.items else value[0..1]) |*name| {
            const found = names.find(Type, name.text);
            if (found == .unknown) return compiler.shop.refuse(.malformed);
            wanted |= @as(u32, 1) << @intCast(@backingInt(found));
        }
    }
    for (given) |shape| {
        const own: Type = if (shape.kind == .false) .boolean else @fromBackingInt(@as(u32, @backingInt(shape.kind)));
        const is_wanted = wanted >> @intCast(@backingInt(own)) & 1 != 0;
        if (!is_wanted and (own != .number or wanted >> @backingInt(Type.integer) & 1 == 0)) continue;
        try compiler.addCopy(result, shape);
        if (is_wanted or !shape.has_point) continue;
        compiler.added().has_point = false;
        try compiler.addStep(compiler.added(), 1);
    }
}

/// The keywords that make several shapes of one.
noinline fn branch(compiler: anytype, shapes: *Shapes, schema: *const Value, keyword: Keyword, value: *const Value) Error!void {
    const given = shapes.*;
    switch (keyword) {
        .allOf => for (value.items) |*item| try replace(compiler, shapes, item),
        .@"enum", .@"const" => {
            shapes.len = 0;
            for (if (keyword == .@"enum") value.items else value[0..1]) |*item| try compiler.meetConstant(given, item, shapes);
        },
        .anyOf, .oneOf => {
            shapes.len = 0;
            for (value.items) |*item| {
                const start = shapes.len;
                try meet(compiler, given, item, shapes);
                if (keyword == .oneOf) for (value.items) |*other| if (other != item) try negate(compiler, shapes.*[start..], other);
            }
        },
        .@"$ref" => {
            var found = value;
            try references.follow(compiler, &found);
            return replace(compiler, shapes, found);
        },
        .not => return negate(compiler, given, value),
        .@"if" => {
            try replace(compiler, shapes, value);
            try replace(compiler, shapes, schema.get("then") orelse &everything);
            try negate(compiler, given, value);
            return meet(compiler, given, schema.get("else") orelse &everything, shapes);
        },
        // An object either lacks the key, or has it and what depends on it.
        .dependencies, .dependentRequired, .dependentSchemas => for (pairsOf(value)) |*pair| {
            var having: Shapes = &.{};
            const is_list = pair[1].kind == .list;
            for (shapes.*) |shape| if (shape.kind == .object) {
                try compiler.addCopy(&having, shape);
                const copy = compiler.added();
                try require(compiler, copy, pair[0..1]);
                if (is_list) try require(compiler, copy, pair[1].items);
                try compiler.ownMembers(shape);
                (try compiler.memberNamed(shape, pair[0].text)).node = compiler.never;
            };
            try replace(compiler, shapes, &everything);
            try meet(compiler, having, if (is_list) &everything else &pair[1], shapes);
        },
        else => return compiler.shop.refuse(.unsupported),
    }
}

noinline fn replace(compiler: anytype, shapes: *Shapes, schema: *const Value) Error!void {
    const given = shapes.*;
    shapes.len = 0;
    return meet(compiler, given, schema, shapes);
}

noinline fn negate(compiler: anytype, shapes: Shapes, schema: *const Value) Error!void {
    var node = compiler.any;
    try compiler.narrow(&node, .schema, schema);
    for (shapes) |shape| try compiler.addNegation(shape, node);
}

noinline fn require(compiler: anytype, shape: *Shape, keys: []const Value) Error!void {
    try compiler.ownMembers(shape);
    for (keys) |*key| {
        if (key.kind != .string) return compiler.shop.refuse(.malformed);
        (try compiler.memberNamed(shape, key.text)).is_required = true;
    }
}

/// The keywords that speak of one type, which is the shape's.
fn restrict(compiler: anytype, shape: *Shape, schema: *const Value, keyword: Keyword, value: *const Value) Error!void {
    const shop = &compiler.shop;
    if (keyword.isBefore(.multipleOf)) return meetBound(compiler, shape, schema, keyword, value);
    try compiler.ownMembers(shape);
    switch (keyword) {
        .multipleOf => {
            try compiler.requireNumber(value);
            return if (value.float() > 0) compiler.addStep(shape, value.float()) else shop.refuse(.malformed);
        },
        .pattern => return compiler.meetPattern(&shape.dfa, value.text, .search, true),
        .format => {
            const format = names.find(formats.Format, value.text);
            if (format == .unknown) return;
            if (format == .regex) return shop.refuse(.unsupported);
            if (format == .hostname or format == .@"idn-hostname") shape.keepBetween(0, formats.hostname_length_max);
            return compiler.meetPattern(&shape.dfa, format.pattern(), .whole, true);
        },
        .items, .prefixItems => {
            var rest = value;
            var start = if (compiler.draft == .newest) names.field(schema, "prefixItems").items.len else 0;
            if (value.kind == .list) {
                for (value.items, 0..) |*item, index| try compiler.narrowItem(shape, index, .schema, item);
                if (keyword == .prefixItems) return;
                start = value.items.len;
                rest = schema.get("additionalItems") orelse return;
            }
            if (start != 0) try compiler.narrowItem(shape, start - 1, .schema, &everything);
            for (shape.members[start..]) |*member| try compiler.narrow(&member.node, .schema, rest);
            return compiler.narrow(&shape.rest, .schema, rest);
        },
        .uniqueItems => if (value.kind == .true and shape.max > 1) return shop.refuse(.unsupported),
        .properties => for (pairsOf(value)) |*pair| try compiler.declare(shape, pair, .schema),
        .patternProperties => for (pairsOf(value)) |*pair| try meetOtherKeys(compiler, shape, @as(*const [1][2]Value, @ptrCast(pair)), null, &pair[1]),
        .additionalProperties => {
            const named = names.field(schema, "properties");
            for (pairsOf(named)) |*pair| _ = try compiler.memberNamed(shape, pair[0].text);
            return meetOtherKeys(compiler, shape, pairsOf(names.field(schema, "patternProperties")), named, value);
        },
        .required => return require(compiler, shape, value.items),
        .propertyNames => {
            var strings: Shapes = &.{};
            try meet(compiler, compiler.any.loose[@backingInt(Shape.Kind.string)..][0..1], value, &strings);
            shop.place = value;
            if (strings.len != 1 or strings[0].literal != null or strings[0].negations.len != 0) return shop.refuse(.unsupported);
            for (shape.members) |*member| if (!strings[0].allows(member.name)) {
                member.node = compiler.never;
            };
            const classes = shape.classes;
            shape.classes.len = 0;
            for (classes) |shared| {
                try compiler.addCopy(&shape.classes, shared);
                const class = compiler.added();
                class.keepBetween(strings[0].min, strings[0].max);
                try automata.intersect(shop, &class.dfa, strings[0].dfa, true);
            }
        },
        else => if (keyword == .contains or value.kind != .true) return shop.refuse(.unsupported),
    }
}

fn meetBound(compiler: anytype, shape: *Shape, schema: *const Value, keyword: Keyword, value: *const Value) Error!void {
    const is_lower = @backingInt(keyword) % 2 == 0;
    const exclusive = names.field(schema, if (is_lower) "exclusiveMinimum" else "exclusiveMaximum");
    // In draft 4 that is a flag beside the bound.
    if (value == exclusive and (value.kind == .true or value.kind == .false)) return;
    try compiler.requireNumber(value);
    const number = value.float();
    var bound = decimals.rank(number);
    if (shape.kind != .number) {
        if (number < 0) return compiler.shop.refuse(.malformed);
        bound = if (number < Shape.unbounded) @intFromFloat(number) else Shape.unbounded;
    } else if (value == exclusive or exclusive.kind == .true) bound += if (is_lower) 1 else -1;
    if (is_lower) shape.keepBetween(bound, shape.max) else shape.keepBetween(shape.min, bound);
}

/// Holds to `schema` the values of the keys that match the one of `patterned`; or with `named`, of the keys that it does
/// not name and that match none.
noinline fn meetOtherKeys(compiler: anytype, shape: *Shape, patterned: []const [2]Value, named: ?*const Value, schema: *const Value) Error!void {
    const shop = &compiler.shop;
    var chosen = automata.anything;
    for (patterned) |*pair| {
        shop.place = &pair[1];
        try compiler.meetPattern(&chosen, pair[0].text, .search, named == null);
    }
    for (shape.members) |*member| {
        try shop.spend(shape.members.len);
        const is_named = (named orelse &names.absent).get(member.name) != null;
        if (!is_named and automata.matches(chosen, member.name)) try compiler.narrow(&member.node, .schema, schema);
    }
    const classes = shape.classes;
    shape.classes.len = 0;
    for (classes) |class| for ([_]bool{ true, false }) |is_chosen| {
        if (patterned.len == 0 and !is_chosen) continue;
        try compiler.addCopy(&shape.classes, class);
        const part = compiler.added();
        if (is_chosen) try compiler.narrow(&part.rest, .schema, schema);
        try automata.intersect(shop, &part.dfa, chosen, is_chosen);
        shape.classes.len -= @intFromBool(part.rest == compiler.never or automata.isEmpty(part.dfa));
    };
}
