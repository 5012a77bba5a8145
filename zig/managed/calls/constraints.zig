//! Matchers: which tokens keep the output within a schema, a pattern, a list of choices or a reply's syntax.

const features = @import("../../features.zig");
const status = @import("../../base/status.zig");
const Compiler = @import("../../constraints/Compiler.zig");
const Matcher = @import("../../constraints/Matcher.zig");
const Workshop = @import("../../constraints/Workshop.zig");
const limits = @import("../../constraints/limits.zig");
const masks = @import("../../constraints/masks.zig");
const references = @import("../../constraints/references.zig");
const names = @import("../../constraints/names.zig");
const reply_requests = @import("../../constraints/reply_requests.zig");
const requests = @import("../../constraints/requests.zig");
const Syntax = @import("../../reply/Syntax.zig");
const Value = @import("../../values/Value.zig");
const Call = @import("../Call.zig");
const Object = @import("../Object.zig");
const failures = @import("../failures.zig");
const files = @import("../files.zig");
const records = @import("../records.zig");
const table = @import("../table.zig");
const values = @import("../values.zig");
const vocabularies = @import("../vocabularies.zig");

const State = struct {
    matcher: Matcher,
    /// The tree that it was made from, which holds its literals.
    request: []const u8,
};

/// A value: a dict with one of "json_schema", "regex" and "choices", and perhaps "any_order", "max_whitespace" and
/// "stop_ids". Handle given: a matcher.
pub fn matcher_new(call: *Call) Call.Error!void {
    return create(call, try values.bytes(call), false);
}

/// Ids: the prompt's. A value: a dict of any of "tools", "tool_choice", "json_schema" and "any_order". A buffer, if there
/// is one, is a .tok whose reply syntax stands in for the tokenizer's. Handle given: a matcher for the reply to that prompt.
pub fn reply_matcher_new(call: *Call) Call.Error!void {
    return create(call, try values.bytes(call), true);
}

noinline fn create(call: *Call, tree: []const u8, is_reply: bool) Call.Error!void {
    const vocabulary = try vocabularies.of(call);
    const section = if (is_reply) try files.onlySection(call, Syntax.section_kind) else "";
    const state = try call.create(State);
    const matcher, const memory = .{ &state.matcher, Object.lenderOf(state) };
    try matcher.init(&memory, vocabulary);
    const kept: [*]u8 = @ptrCast(memory.take((tree.len + section.len) / 4 + 1) orelse return error.OutOfMemory);
    @memcpy(kept, tree);
    @memcpy(kept + tree.len, section);
    state.request = kept[0..tree.len];
    var compiler: Compiler = .{ .shop = .{ .memory = memory }, .vocabulary = vocabulary };
    const request = try values.nodesOf(call, state.request);
    const outcome = setUp: {
        compiler.begin() catch |err| break :setUp err;
        requests.readOptions(&compiler, matcher, request) catch |err| break :setUp err;
        if (!is_reply) break :setUp requests.setUp(&compiler, matcher, request);
        break :setUp reply_requests.setUp(&compiler, matcher, request, kept[tree.len..][0..section.len], call.ids());
    };
    try matcher.check();
    outcome catch return if (compiler.shop.problem == .out_of_memory) error.OutOfMemory else explain(call, &compiler.shop, request);
}

const messages = names.list(Workshop.Problem, .{
    .out_of_memory = "",
    .too_large = "the constraint is too large: simplify it",
    .too_deep = "this is nested over # levels deep: simplify it",
    .unsupported = "this can't be enforced: remove it, and check the result for it",
    .malformed = "this is not valid in a JSON Schema: correct it",
    .reference = "this is no pointer to a part of the schema: put its target in $defs",
    .pattern_syntax = "this is not a valid pattern: correct it",
    .pattern_feature = "this lookaround, flag or escape can't be enforced: remove it",
    .no_instance = "no output can meet this: loosen it",
    .vocabulary = "this vocabulary can't spell JSON: use another model",
    .bad_option = "this has the wrong type or is out of range: correct it",
    .no_constraint = "pass exactly one of json_schema, regex and choices",
    .unknown_tool = "there is no such tool to call: pass it in tools",
    .no_syntax = "this model's replies can't be held to that: use another model",
    .prompt = "the reply that the prompt has begun breaks the constraint: remove it",
});

fn explain(call: *Call, shop: *const Workshop, request: *const Value) error{Failed} {
    const is_limit = shop.problem == .too_large or shop.problem == .too_deep;
    failures.begin(call.failure, if (is_limit) comptime status.code(error.LimitWork) else comptime status.code(error.BadArgument));
    // The keys and indices that lead to the place, as far as they leave room for the cause.
    var value = request;
    while (shop.place) |place| {
        const index = references.indexToward(value, place);
        if (index == value.items.len) break;
        const name = value.items[index & ~@as(usize, 1)].text;
        if (call.failure.message_size + name.len > call.failure.message.len / 2) break;
        if (value != request) failures.append(call.failure, "/");
        if (value.kind == .list) failures.format(call.failure, "#", index, 0) else failures.append(call.failure, name);
        value = &value.items[index];
    }
    if (value != request) failures.append(call.failure, ": ");
    failures.format(call.failure, names.at(messages, @backingInt(shop.problem)), limits.recursion_max, 0);
    return error.Failed;
}

inline fn matcherOf(call: *Call) Call.Error!*Matcher {
    return &(try call.handle(State)).matcher;
}

/// A matcher, and ids, of which it accepts those before the first that its mask doesn't allow. Count: how many. Words
/// given: 1 if the output is complete.
pub fn matcher_accept(call: *Call) Call.Error!void {
    const matcher = try matcherOf(call);
    const is_complete = try call.giveWords(1);
    const start = matcher.steps.len;
    errdefer matcher.rewind(start) catch {};
    for (call.ids(), start + 1..) |id, count| {
        try matcher.accept(id);
        if (matcher.steps.len != count) break;
    }
    is_complete[0] = @intFromBool(matcher.isComplete());
    call.reply.count = matcher.steps.len - start;
}

/// The same, but an id that is not allowed is an error, and then none is accepted.
pub fn matcher_follow(call: *Call) Call.Error!void {
    try matcher_accept(call);
    const count = call.reply.count;
    if (count == call.ids().len) return;
    const matcher = &call.object.?.state(State).matcher;
    try matcher.rewind(matcher.steps.len - count);
    return call.refuse("the mask didn't allow id #: mask the logits at every step", call.ids()[count], 0);
}

/// A matcher, and a buffer of uint32_t. It sets bit `id % 32` of word `id / 32` for each id that is allowed, and clears
/// all others.
pub fn matcher_fill_mask(call: *Call) Call.Error!void {
    const matcher, const words = .{ try matcherOf(call), call.buffer(u32) };
    const needed = matcher.machine.vocabulary.word_count;
    if (words.len < needed) return call.refuse("there are # words: pass at least #", words.len, needed);
    @memcpy(words[0..needed], matcher.mask());
    @memset(words[needed..], 0);
    return matcher.check();
}

/// A matcher, and a buffer of float. The logit of each id that is not allowed becomes minus infinity. Ids past the
/// buffer's end may only be control tokens, as a model may lack some of those.
pub fn matcher_mask_logits(call: *Call) Call.Error!void {
    const matcher, const logits = .{ try matcherOf(call), call.buffer(f32) };
    const vocabulary = matcher.machine.vocabulary;
    const needed = vocabulary.text_id_end;
    if (logits.len < needed) return call.refuse("there are # logits: pass at least #", logits.len, needed);
    const mask = matcher.mask();
    try matcher.check();
    masks.apply(mask[0..vocabulary.word_count], logits);
}

/// A matcher. Words: how many of the ids that it accepted to take back. Words given: 1 if the output is complete.
pub fn matcher_rollback(call: *Call) Call.Error!void {
    const matcher, const count = .{ try matcherOf(call), call.word(0) };
    // JS asks for that when it needs it.
    const is_complete = if (!features.is_add_on) try call.giveWords(1);
    if (count > matcher.steps.len) return call.refuse("can't roll back # ids: # were accepted", count, matcher.steps.len);
    try matcher.rewind(matcher.steps.len - count);
    if (!features.is_add_on) is_complete[0] = @intFromBool(matcher.isComplete());
}

/// A matcher of DOTTOK_CALL_MATCHER_NEW. Handle given: another, which has accepted the same ids.
pub fn matcher_copy(call: *Call) Call.Error!void {
    const state = try call.handle(State);
    if (state.matcher.machine.reply != null) return call.refuse("a reply's matcher can't be copied", 0, 0);
    // `create` lets go of the original, whose steps another thread may then move.
    const steps = try call.alloc(Matcher.Step, state.matcher.steps.len);
    @memcpy(steps, state.matcher.steps);
    try create(call, state.request, false);
    return call.object.?.state(State).matcher.follow(steps);
}

/// A matcher of DOTTOK_CALL_MATCHER_NEW. Data: ids that must come next, which need not be sampled. They are not accepted yet.
pub fn matcher_forced_ids(call: *Call) Call.Error!void {
    const matcher = try matcherOf(call);
    const room = try call.alloc(u8, 1 + limits.forced_size_max);
    var goes_on = false;
    const text = matcher.forcedText(room[1..][0..limits.forced_size_max], &goes_on);
    room[0] = '\n';
    call.give(u32, &.{});
    // After a line break, a tokenizer that starts each text with a space doesn't.
    if (text.len != 0) for (0..2) |lead_size| {
        var reply: records.Reply = undefined;
        const given = room[1 - lead_size .. 1 + text.len];
        try call.ask(&.{
            .call = table.number(.encode),
            .flags = .{ .no_special_tokens = true, .split_special_tokens = true },
            .text = given.ptr,
            .text_size = given.len,
        }, &reply);
        var ids = reply.items(u32);
        if (matcher.keepForced(&ids, text, goes_on)) break call.give(u32, ids);
    };
    return matcher.check();
}
