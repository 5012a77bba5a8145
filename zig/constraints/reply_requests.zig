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
const keywords = @import("keywords.zig");
const names = @import("names.zig");
const pruning = @import("pruning.zig");
const requests = @import("requests.zig");
const Error = Workshop.Error;
const Node = Shape.Node;

const key_pattern = guards.word ++ "{1,64}";
/// What the reply parser may read as a number, a list or an object, where only the schema gives a value's type.
const literal_pattern = "\\s*(-?\\d+(\\.\\d+)?([eE][+-]?\\d+)?|[[{(][^]*[\\]})])\\s*";
const word_pattern = "|\\s*([tT]rue|[fF]alse|[nN]ull|None)\\s*";

/// What the edges that the template itself writes show of a syntax.
const Traits = struct {
    /// A bit for each kind of state that they lead to.
    kinds: u32 = 0,
    repeats_keys: bool = false,

    inline fn has(traits: Traits, kind: Syntax.Kind) bool {
        return traits.kinds & 1 << @backingInt(kind) != 0;
    }
};

/// A node of one string, for the caller to narrow.
noinline fn stringNode(compiler: *Compiler, node: **Node, pattern: []const u8) Error!void {
    try compiler.newNode(node);
    try compiler.addCopy(&node.*.loose, &Shape.any_string);
    return if (pattern.len != 0) compiler.meetPattern(&node.*.loose[0].dfa, pattern, .whole, true);
}

fn addTexts(compiler: *Compiler, reply: *Reply) Error!void {
    const syntax = &reply.syntax;
    for (&reply.texts, 0..) |*node, index| {
        const text: Reply.Text = @fromBackingInt(@intCast(index));
        const is_number = text == .digits or syntax.id_prefix.len != 0;
        const is_free = text == .content or text == .reasoning;
        try stringNode(compiler, node, if (is_free) "" else if (is_number) "\\d{1,4}" else if (syntax.id_size != 0) "[a-zA-Z\\d]+" else "[\\w-]{1,40}");
        const shape = node.*.loose[0];
        if (text == .id and syntax.id_size != 0) shape.keepBetween(syntax.id_size, syntax.id_size);
        if (is_free) try guards.meet(compiler, shape, reply, @fromBackingInt(@intCast(index)));
        try pruning.reach(compiler, node.*);
    }
}

/// The objects that a tool's arguments may be, as far as the syntax can write them.
fn readArguments(compiler: *Compiler, reply: *const Reply, traits: Traits, schema: *const Value, node: **Node) Error!void {
    var whole: *Node = undefined;
    try requests.readSchema(compiler, if (schema.kind == .none) &keywords.everything else schema, &whole);
    try compiler.expand(whole);
    const declared = names.field(schema, "properties");
    // A tool that lists its parameters takes no others, unless it says so.
    const is_open = schema.get("additionalProperties") != null or schema.get("patternProperties") != null or declared.kind != schema.kind;
    try compiler.newNode(node);
    for (whole.shapes) |original| if (original.kind == .object) {
        try compiler.addCopy(&node.*.loose, original);
        const shape = compiler.added();
        const classes = if (is_open and !traits.repeats_keys) shape.classes else shape.classes[0..0];
        shape.classes.len = 0;
        try compiler.ownMembers(shape);
        for (shape.members) |*member| try keepApart(compiler, reply, traits, &member.node, declared.get(member.name) != null);
        for (classes) |shared| {
            try compiler.addCopy(&shape.classes, shared);
            const class = compiler.added();
            if (traits.has(.key)) try compiler.meetPattern(&class.dfa, key_pattern, .whole, true);
            try keepApart(compiler, reply, traits, &class.rest, false);
        }
    };
    return requests.finish(compiler, node.*, schema);
}

/// Leaves out of a parameter the raw strings that the parser would read as something that it doesn't allow.
noinline fn keepApart(compiler: *Compiler, reply: *const Reply, traits: Traits, node: **Node, is_declared: bool) Error!void {
    if (node.* == compiler.any or !reply.has_raw_values) return;
    try compiler.expandLoosely(node.*);
    var has_literals = false;
    var is_exacting = false;
    for (node.*.loose) |shape| {
        has_literals |= shape.kind == .number or shape.kind == .array or shape.kind == .object;
        is_exacting |= shape.kind == .string and (shape.literal != null or shape.min != 0 or shape.dfa.ptr != compiler.anyOf(.string).dfa.ptr);
    }
    var unwanted: *Node = undefined;
    if (traits.has(.typed) and (has_literals or !is_declared)) {
        try stringNode(compiler, &unwanted, if (is_declared) literal_pattern else literal_pattern ++ word_pattern);
        try compiler.narrow(node, .negation, unwanted);
    }
    if (!is_exacting) return;
    try stringNode(compiler, &unwanted, "");
    try guards.meet(compiler, unwanted.loose[0], reply, .escapes);
    if (!unwanted.loose[0].isFree()) try compiler.narrow(node, .negation, unwanted);
}

noinline fn fieldOf(tool: *const Value, name: []const u8) *const Value {
    return names.field(tool.get("function") orelse tool, name);
}

/// It gives the matcher its first state. `section` outlives the matcher.
pub fn setUp(compiler: *Compiler, matcher: *Matcher, request: *const Value, section: []const u8, prompt: []const u32) Error!void {
    const shop, const machine = .{ &compiler.shop, &matcher.machine };
    const reply = try shop.clone(&Reply{ .syntax = undefined });
    const syntax = &reply.syntax;
    const given = names.field(request, "tools");
    const tools = given.items;
    shop.place = null;
    syntax.read(section, given.kind != .none) catch return shop.refuse(.no_syntax);
    machine.reply = reply;
    matcher.markers = syntax.markers;
    var traits: Traits = .{};
    var edges = syntax.edges;
    while (Syntax.nextEdge(&edges)) |edge| if (!edge.actions.lenient) {
        traits.kinds |= @as(u32, 1) << @intCast(@backingInt(syntax.kinds[edge.to]));
        if (edge.actions.quote) reply.quote = edge.items();
        for (edge.items()) |code| traits.repeats_keys |= code == Syntax.item.key;
    };
    reply.has_raw_values = traits.has(.string) or traits.has(.typed);

    for (tools) |*tool| {
        shop.place = tool;
        const name = fieldOf(tool, "name").text;
        if (name.len == 0) return shop.refuse(.bad_option);
        try shop.push(&reply.tools, .{ .name = name, .arguments = compiler.never });
    }
    try addTexts(compiler, reply);
    const schema = names.field(request, "json_schema");
    if (schema.kind != .none) {
        try guards.meet(compiler, compiler.anyOf(.string), reply, .answer);
        try requests.readSchema(compiler, schema, @ptrCast(&reply.answer));
        try requests.finish(compiler, reply.answer.?, schema);
    }

    // The tools have nodes of their own, in which no string holds what would end it.
    try compiler.begin();
    compiler.reads_nullable = true;
    // Such a model has seen its keys in another order than the schema's.
    compiler.is_any_order |= syntax.flags.sorts_keys;
    try guards.meet(compiler, compiler.anyOf(.string), reply, .values);
    if (traits.has(.bare) or traits.has(.bare_arguments)) try compiler.meetPattern(&compiler.key_dfa, key_pattern, .whole, true);
    const choice = names.field(request, "tool_choice");
    // OpenAI's API names a tool as {"type": "function", "function": {"name": ...}}.
    const chosen = if (choice.kind == .dict) fieldOf(choice, "name") else choice;
    if (choice.kind != .none) reply.choice = if (chosen == choice) names.find(Reply.Choice, chosen.text) else .named;
    var has_tool = false;
    for (tools, reply.tools) |*tool, *known| {
        if (reply.choice == .none or (reply.choice == .named and !names.same(known.name, chosen.text))) continue;
        shop.place = null;
        if (syntax.flags.calls_unknown) return shop.refuse(.no_syntax);
        try readArguments(compiler, reply, traits, fieldOf(tool, "parameters"), &known.arguments);
        has_tool = true;
    }
    shop.place = choice;
    if (!has_tool) {
        if (@backingInt(reply.choice) >= @backingInt(Reply.Choice.required)) return shop.refuse(.unknown_tool);
        reply.choice = .none;
    }
    machine.weight_max += compiler.widest;
    shop.place = null;
    if (Reply.start(machine, .{ .has_reasoned = true }) == Frames.dead) return shop.refuse(.no_syntax);

    // A reply can have begun only after the last stop id. Other control tokens than markers are left out.
    var first = prompt.len;
    while (first != 0 and (!matcher.isStop(prompt[first - 1]) or matcher.isMarker(prompt[first - 1]))) first -= 1;
    var symbols: []Frames.Symbol = &.{};
    for (prompt[first..]) |id| {
        if (matcher.isMarker(id)) {
            try shop.push(&symbols, Frames.marker +% id);
        } else for (compiler.vocabulary.textOf(id)) |byte| try shop.push(&symbols, byte);
    }
    matcher.roots = @splat(Reply.afterPrompt(machine, symbols));
    if (matcher.roots[0] == Frames.dead) return shop.refuse(.prompt);
}
