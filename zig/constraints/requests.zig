//! Sets a matcher up from what an app asks for.

const Value = @import("../values/Value.zig");
const Compiler = @import("Compiler.zig");
const Frames = @import("Frames.zig");
const Matcher = @import("Matcher.zig");
const Shape = @import("Shape.zig");
const Workshop = @import("Workshop.zig");
const names = @import("names.zig");
const limits = @import("limits.zig");
const pruning = @import("pruning.zig");
const Error = Workshop.Error;

const json_bytes = "{}[]\",:-.\\0123456789abcdeflnrstu";

/// An option's value, which a refusal will name. One that is not given is a null.
pub noinline fn option(compiler: *Compiler, request: *const Value, name: []const u8) *const Value {
    compiler.shop.place = names.field(request, name);
    return compiler.shop.place.?;
}

noinline fn readCount(compiler: *Compiler, value: *const Value, end: u32, count: *u32) Error!void {
    if (value.kind != .integer or value.float() < 0 or value.float() >= @as(f64, @floatFromInt(end))) return compiler.shop.refuse(.bad_option);
    count.* = @intFromFloat(value.float());
}

/// Reads the options that every matcher has.
pub fn readOptions(compiler: *Compiler, matcher: *Matcher, request: *const Value) Error!void {
    const size = option(compiler, request, "max_whitespace");
    if (size.kind != .none) try readCount(compiler, size, limits.whitespace_max + 1, &matcher.machine.whitespace_max);
    const order = option(compiler, request, "any_order");
    if (@backingInt(order.kind) > @backingInt(Value.Kind.true)) return compiler.shop.refuse(.bad_option);
    compiler.is_any_order = order.kind == .true;
    const list = option(compiler, request, "stop_ids");
    if (list.kind == .none) return;
    if (list.kind != .list or list.items.len > limits.stop_id_count_max) return compiler.shop.refuse(.bad_option);
    const ids = try compiler.shop.alloc(u32, list.items.len);
    for (ids, list.items) |*id, *item| try readCount(compiler, item, compiler.vocabulary.size, id);
    matcher.stop_ids = ids;
}

/// The node of a schema that is written as JSON.
pub noinline fn readSchema(compiler: *Compiler, schema: *const Value, node: **Shape.Node) Error!void {
    compiler.shop.place = null;
    if (!compiler.vocabulary.hasAll(json_bytes)) return compiler.shop.refuse(.vocabulary);
    return compiler.document(schema, node);
}

/// Ends the compiling of a node, which `place` has asked for.
pub noinline fn finish(compiler: *Compiler, node: *Shape.Node, place: ?*const Value) Error!void {
    try pruning.reach(compiler, node);
    compiler.shop.place = place;
    if (node.height > limits.nesting_max) return compiler.shop.refuse(.no_instance);
}

/// The request has one of `json_schema`, `regex` and `choices`. It gives the matcher its first state.
pub fn setUp(compiler: *Compiler, matcher: *Matcher, request: *const Value) Error!void {
    const shop, const machine = .{ &compiler.shop, &matcher.machine };
    const schema = option(compiler, request, "json_schema");
    const regex = option(compiler, request, "regex");
    const choices = option(compiler, request, "choices");
    if (@as(u32, @intFromBool(schema.kind != .none)) + @intFromBool(regex.kind != .none) + @intFromBool(choices.kind != .none) != 1) {
        shop.place = null;
        return shop.refuse(.no_constraint);
    }
    const given = if (schema.kind != .none) schema else if (regex.kind != .none) regex else choices;
    var node: *Shape.Node = undefined;
    if (given == schema) {
        try readSchema(compiler, given, &node);
    } else {
        if (given == choices and given.kind != .list) return shop.refuse(.bad_option);
        try compiler.newNode(&node);
        for (if (given == regex) given[0..1] else given.items) |*text| {
            shop.place = text;
            if (text.kind != .string) return shop.refuse(.bad_option);
            try compiler.addCopy(&node.loose, compiler.anyOf(.string));
            if (given == regex) try compiler.meetPattern(&compiler.added().dfa, text.text, .whole, true) else compiler.added().literal = text.text;
        }
    }
    try finish(compiler, node, given);
    machine.weight_max += compiler.widest;
    const dialect: Frames.Dialect = if (given == schema) .json else .raw;
    var start = machine.open(machine.value(node, limits.nesting_max, @backingInt(dialect), machine.end()));
    if (given == schema) start = machine.space(machine.whitespace_max, start);
    if (compiler.vocabulary.strips_space) start = machine.make(.{ .kind = .stripped }, 0, 0, start);
    matcher.roots = @splat(start);
}
