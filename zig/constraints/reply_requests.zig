//! Sets a matcher up for a reply, from its tools, `tool_choice` and `json_schema`.

const Syntax = @import("../reply/Syntax.zig");
const Value = @import("../values/Value.zig");
const Compiler = @import("Compiler.zig");
const Frames = @import("Frames.zig");
const Matcher = @import("Matcher.zig");
const Reply = @import("Reply.zig");
const Shape = @import("Shape.zig");
const Workshop = @import("Workshop.zig");
const guards = @import("guards.zig");
const limits = @import("limits.zig");
const names = @import("names.zig");
const pruning = @import("pruning.zig");
const requests = @import("requests.zig");
const Error = Workshop.Error;
const Node = Shape.Node;

const key_pattern = guards.word ++ "{1,64}";
/// What the reply parser may read as a number, a list or an object, where only the schema gives a value's type.
const literal_pattern = "^\\s*(-?\\d[\\d.eE+-]*\\s*$|[[{(][^]*[\\]})]\\s*$)";
const word_pattern = "^\\s*([tT]rue|[fF]alse|[nN]ull|None)\\s*$";

const Builder = struct {
    compiler: Compiler,
    reply: *Reply,
    reached: pruning.Reached = .{},
    is_any_order: bool,
    /// A bit for each kind of state that the template itself leads to.
    kinds: u32 = 0,
    repeats_keys: bool = false,

    inline fn has(builder: *const Builder, kind: Syntax.Kind) bool {
        return builder.kinds >> @intCast(@backingInt(kind)) & 1 != 0;
    }

    /// A node of one string, for the caller to narrow.
    noinline fn stringNode(builder: *Builder, pattern: []const u8, is_whole: bool) Error!*Node {
        const compiler = &builder.compiler;
        var shapes: Compiler.Shapes = &.{};
        try compiler.addCopy(&shapes, &.{ .kind = .string, .rest = compiler.any });
        if (pattern.len != 0) try compiler.meetPattern(shapes[0], pattern, .{ .is_whole = is_whole }, true);
        return compiler.shop.create(Node{ .resource = compiler.root, .loose = shapes });
    }

    noinline fn reach(builder: *Builder, node: *Node) Error!void {
        try pruning.add(builder.compiler.shop, &builder.reached, node);
        return pruning.expand(&builder.compiler, &builder.reached, builder.is_any_order);
    }

    fn addTexts(builder: *Builder) Error!void {
        const reply = builder.reply;
        const syntax = &reply.syntax;
        const id_pattern = if (syntax.id_prefix.len != 0) "\\d{1,4}" else if (syntax.id_size != 0) "[a-zA-Z\\d]+" else "[\\w-]{1,40}";
        for (&reply.texts, [_][]const u8{ "", "", id_pattern, "\\d{1,4}" }, 0..) |*text, pattern, index| {
            text.* = try builder.stringNode(pattern, true);
            const shape = text.*.loose.?[0];
            if (index == @backingInt(Reply.Text.id) and syntax.id_size != 0) shape.min, shape.max = .{ syntax.id_size, syntax.id_size };
            if (pattern.len == 0) try guards.meet(&builder.compiler, shape, syntax, reply.tools, @fromBackingInt(@intCast(index)));
            try builder.reach(text.*);
        }
    }

    /// The objects that a tool's arguments may be, as far as the syntax can write them.
    fn argumentsOf(builder: *Builder, function: *const Value) Error!*Node {
        const compiler = &builder.compiler;
        const given = function.given("parameters");
        const schema: *const Value = given orelse &.{ .kind = .true };
        var node: *Node = undefined;
        try compiler.document(schema, &node);
        try compiler.expand(node);
        const declared = schema.get("properties");
        // A tool that lists its parameters takes no others, unless it says so.
        const is_closed = given == null or (declared != null and schema.get("additionalProperties") == null and schema.get("patternProperties") == null);
        var shapes: Compiler.Shapes = &.{};
        for (node.shapes.?) |original| if (original.kind == .object) {
            try compiler.addCopy(&shapes, original);
            const shape = Compiler.last(shapes);
            shape.height = Shape.impossible;
            if (is_closed or builder.repeats_keys) shape.classes = &.{};
            if (!builder.has(.key)) continue;
            try compiler.shop.unshare(&shape.members);
            for (shape.members) |*member| try builder.keepApart(&member.node, declared != null and declared.?.get(member.name) != null);
            try compiler.meetClasses(shape, (try compiler.dfaOf(key_pattern, .{ .is_whole = true })).*);
            for (shape.classes) |class| try builder.keepApart(&class.rest, false);
        };
        return compiler.shop.create(Node{ .resource = schema, .shapes = shapes });
    }

    /// Leaves out of a parameter the raw strings that the parser would read as something that it doesn't allow.
    fn keepApart(builder: *Builder, node: **Node, is_declared: bool) Error!void {
        const compiler = &builder.compiler;
        if (node.* == compiler.any or !builder.reply.has_raw_values) return;
        try compiler.expandLoosely(node.*);
        var has_literals = !is_declared;
        var is_exacting = false;
        for (node.*.loose.?) |shape| {
            has_literals |= shape.kind == .number or shape.kind == .array or shape.kind == .object;
            is_exacting |= shape.kind == .string and (shape.literal != null or shape.min != 0 or shape.dfa.ptr != compiler.anyString().dfa.ptr);
        }
        if (builder.has(.typed)) {
            if (has_literals) try compiler.narrow(node, .negation, try builder.stringNode(literal_pattern, false));
            if (!is_declared) try compiler.narrow(node, .negation, try builder.stringNode(word_pattern, false));
        }
        if (!is_exacting) return;
        const escaped = try builder.stringNode("", false);
        try guards.meet(compiler, escaped.loose.?[0], &builder.reply.syntax, &.{}, .escapes);
        if (!escaped.loose.?[0].isFree()) try compiler.narrow(node, .negation, escaped);
    }
};

/// `section` outlives the matcher. `room` has a place for each byte and each id of the prompt, and one more.
pub fn setUp(matcher: *Matcher, request: *const Value, section: []const u8, prompt: []const u32, room: [*]Frames.Symbol) Error!void {
    const shop = &matcher.shop;
    const machine = &matcher.machine;
    const reply = try shop.create(Reply{ .syntax = undefined });
    const syntax = &reply.syntax;
    var builder: Builder = .{ .compiler = undefined, .reply = reply, .is_any_order = try requests.readOptions(matcher, request) };
    const compiler = &builder.compiler;
    const tools: *const Value = request.given("tools") orelse &.{ .kind = .list };
    shop.place = null;
    syntax.read(section, tools.items.len != 0) catch return shop.refuse(.no_syntax);
    machine.reply = reply;
    matcher.markers = syntax.markers;
    var edges = syntax.edges;
    while (Syntax.nextEdge(&edges)) |edge| if (!edge.actions.lenient) {
        builder.kinds |= @as(u32, 1) << @intCast(@backingInt(syntax.kinds[edge.to]));
        if (edge.actions.quote) reply.quote = edge.items();
        for (edge.items()) |code| builder.repeats_keys |= code == Syntax.item.key;
    };
    reply.has_raw_values = builder.has(.string) or builder.has(.typed);

    const choice = request.given("tool_choice");
    var chosen: []const u8 = "";
    if (choice) |given| {
        // OpenAI's API names a tool as {"type": "function", "function": {"name": ...}}.
        const name = (given.get("function") orelse given).get("name") orelse given;
        chosen = name.text;
        reply.choice = if (name == given) names.find(Reply.Choice, chosen) else .named;
    }
    try compiler.init(shop, request);
    for (tools.items) |*tool| {
        const name = (tool.get("function") orelse tool).get("name") orelse tool;
        shop.place = tool;
        if (name.text.len == 0) return shop.refuse(.bad_option);
        try shop.push(&reply.tools, .{ .name = name.text, .arguments = compiler.never });
    }
    try builder.addTexts();
    if (request.given("json_schema")) |schema| {
        try requests.requireJson(shop);
        try compiler.document(schema, @ptrCast(&reply.answer));
        try builder.reach(reply.answer.?);
    }

    // The tools have nodes of their own, in which no string holds what would end it.
    try compiler.init(shop, request);
    try guards.meet(compiler, compiler.anyString(), syntax, reply.tools, .values);
    if (builder.has(.bare) or builder.has(.bare_arguments)) compiler.key_dfa = (try compiler.dfaOf(key_pattern, .{ .is_whole = true })).*;
    var count: usize = 0;
    for (tools.items, reply.tools) |*tool, known| {
        if (reply.choice == .none or (reply.choice == .named and !names.same(known.name, chosen))) continue;
        shop.place = null;
        if (syntax.flags.calls_unknown) return shop.refuse(.no_syntax);
        const node = try builder.argumentsOf(tool.get("function") orelse tool);
        try builder.reach(node);
        reply.tools[count] = .{ .name = known.name, .arguments = node };
        count += 1;
    }
    reply.tools.len = count;
    shop.place = choice;
    if (count == 0 and @backingInt(reply.choice) >= @backingInt(Reply.Choice.required)) return shop.refuse(.unknown_tool);
    try requests.startMachine(matcher, &builder.reached);
    for (reply.tools) |tool| try requireInstance(shop, tool.arguments, tool.arguments.resource);
    if (reply.answer) |answer| try requireInstance(shop, answer, request.given("json_schema").?);

    const can_finish = machine.open(Reply.place(machine, Syntax.start, .{ .has_reasoned = true })) != Frames.dead;
    matcher.roots = @splat(Reply.afterPrompt(machine, room[0..writeSymbols(matcher, prompt, room)]));
    try matcher.check();
    shop.place = null;
    if (!can_finish) return shop.refuse(.no_syntax);
    if (matcher.roots[0] == Frames.dead) return shop.refuse(.prompt);
}

noinline fn requireInstance(shop: *Workshop, node: *const Node, schema: *const Value) Error!void {
    shop.place = schema;
    if (node.height > limits.nesting_max) return shop.refuse(.no_instance);
}

/// Control tokens that are neither markers nor stop ids are left out.
fn writeSymbols(matcher: *const Matcher, prompt: []const u32, room: [*]Frames.Symbol) usize {
    const vocabulary = matcher.shop.vocabulary;
    var count: usize = 0;
    for (prompt) |id| {
        const symbol = if (names.contains(matcher.markers, id)) Frames.marker +% id else if (matcher.isStop(id)) Frames.stop else 0;
        room[count] = symbol;
        count += @intFromBool(symbol != 0);
        if (symbol == 0 and vocabulary.isText(id)) for (vocabulary.bytesOf(id)) |byte| {
            room[count] = byte;
            count += 1;
        };
    }
    return count;
}
