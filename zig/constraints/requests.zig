//! Sets a matcher up from what an app asks for.

const Value = @import("../values/Value.zig");
const Compiler = @import("Compiler.zig");
const Frames = @import("Frames.zig");
const Matcher = @import("Matcher.zig");
const Shape = @import("Shape.zig");
const Workshop = @import("Workshop.zig");
const limits = @import("limits.zig");
const pruning = @import("pruning.zig");
const Error = Workshop.Error;

const whitespace_max_max = 1024;
const json_bytes = "{}[]\",:-.0123456789truefalsn";

noinline fn readCount(shop: *Workshop, value: *const Value, max: u32) Error!u32 {
    shop.place = value;
    if (value.kind != .integer or value.float() < 0 or value.float() > @as(f64, @floatFromInt(max))) return shop.refuse(.bad_option);
    return @intFromFloat(value.float());
}

/// Reads the options that every matcher has, and returns whether keys may come in any order.
pub fn readOptions(matcher: *Matcher, request: *const Value) Error!bool {
    const shop = &matcher.shop;
    if (request.given("max_whitespace")) |size| matcher.machine.whitespace_max = try readCount(shop, size, whitespace_max_max);
    if (request.given("stop_ids")) |list| {
        shop.place = list;
        if (list.kind != .list) return shop.refuse(.bad_option);
        const ids = try shop.alloc(u32, list.items.len);
        for (ids, list.items) |*id, *item| id.* = try readCount(shop, item, shop.vocabulary.size() - 1);
        matcher.stop_ids = ids;
    }
    const order = request.given("any_order") orelse return false;
    shop.place = order;
    return if (order.kind == .true or order.kind == .false) order.kind == .true else shop.refuse(.bad_option);
}

/// Ends compiling: the machine may then run.
pub fn startMachine(matcher: *Matcher, reached: *const pruning.Reached) Error!void {
    try pruning.measure(&matcher.shop, reached);
    matcher.machine.weight_max += 2 * reached.size;
    if (!matcher.machine.frames.grow()) return error.OutOfMemory;
}

pub fn requireJson(shop: *Workshop) Error!void {
    if (!shop.vocabulary.hasAll(json_bytes)) return shop.refuse(.vocabulary);
}

/// The request has one of `json_schema`, `regex` and `choices`.
pub fn setUp(matcher: *Matcher, request: *const Value) Error!void {
    const shop = &matcher.shop;
    const machine = &matcher.machine;
    const is_any_order = try readOptions(matcher, request);
    const schema = request.given("json_schema");
    const regex = request.given("regex");
    const choices = request.given("choices");
    shop.place = null;
    if (@as(u32, @intFromBool(schema != null)) + @intFromBool(regex != null) + @intFromBool(choices != null) != 1) {
        return shop.refuse(.no_constraint);
    }
    const given = schema orelse regex orelse choices.?;
    shop.place = given;
    var compiler: Compiler = undefined;
    try compiler.init(shop, request);
    var node: *Shape.Node = undefined;
    if (schema != null) {
        shop.is_quoted = true;
        try requireJson(shop);
        try compiler.document(given, &node);
    } else {
        var shapes: Compiler.Shapes = &.{};
        if (choices != null and given.kind != .list) return shop.refuse(.bad_option);
        for (if (regex != null) given[0..1] else given.items) |*text| {
            shop.place = text;
            if (text.kind != .string) return shop.refuse(.bad_option);
            try compiler.addCopy(&shapes, compiler.anyString());
            const shape = Compiler.last(shapes);
            if (regex == null) shape.literal = text.text else try compiler.meetPattern(shape, text.text, .{ .is_whole = true }, true);
        }
        node = try shop.create(Shape.Node{ .resource = request, .shapes = shapes });
    }
    var reached: pruning.Reached = .{};
    try pruning.add(shop, &reached, node);
    try pruning.expand(&compiler, &reached, is_any_order);
    try startMachine(matcher, &reached);

    const dialect: Frames.Dialect = if (schema != null) .json else .raw;
    const value = machine.open(machine.value(node, limits.nesting_max, @backingInt(dialect), machine.end()));
    shop.place = given;
    try matcher.check();
    if (value == Frames.dead) return shop.refuse(.no_instance);
    var start = value;
    if (schema != null) {
        start = machine.space(@max(machine.whitespace_max, @intFromBool(shop.vocabulary.strips_space)), value);
    } else if (shop.vocabulary.strips_space) start = machine.stripped(value);
    matcher.roots = @splat(start);
    return matcher.check();
}
