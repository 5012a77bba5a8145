//! Matchers: which tokens keep the output within a schema, a pattern, a list of choices or a reply's syntax.

const status = @import("../../base/status.zig");
const Matcher = @import("../../constraints/Matcher.zig");
const Workshop = @import("../../constraints/Workshop.zig");
const limits = @import("../../constraints/limits.zig");
const masks = @import("../../constraints/masks.zig");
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
    _ = try create(call, try values.bytes(call), false);
}

/// Ids: the prompt's. A value: a dict of any of "tools", "tool_choice", "json_schema" and "any_order". A buffer, if there
/// is one, is a .tok whose reply syntax stands in for the tokenizer's. Handle given: a matcher for the reply to that prompt.
pub fn reply_matcher_new(call: *Call) Call.Error!void {
    _ = try create(call, try values.bytes(call), true);
}

noinline fn create(call: *Call, tree: []const u8, is_reply: bool) Call.Error!*Matcher {
    const vocabulary = try vocabularies.of(call);
    const state = try call.create(State);
    const matcher = &state.matcher;
    matcher.init(Object.of(state).allocator(), vocabulary);
    var section: []const u8 = "";
    if (is_reply) section = files.section(try files.of(call), Syntax.section_kind);
    const kept = matcher.shop.alloc(u8, tree.len + section.len) catch return error.OutOfMemory;
    @memcpy(kept.ptr, tree);
    @memcpy(kept[tree.len..], section);
    state.request = kept[0..tree.len];
    const request = try values.nodesOf(call, state.request);
    var symbol_count = call.ids().len + 1;
    for (call.ids()) |id| symbol_count +|= if (vocabulary.isText(id)) vocabulary.bytesOf(id).len else 0;
    const room = try call.alloc(u32, symbol_count);
    const outcome = if (is_reply) reply_requests.setUp(matcher, request, kept[tree.len..], call.ids(), room.ptr) else requests.setUp(matcher, request);
    outcome catch |err| return if (err == error.Refused) explain(call, &matcher.shop, request) else error.OutOfMemory;
    return matcher;
}

fn explain(call: *Call, shop: *const Workshop, request: *const Value) error{Failed} {
    const is_limit = shop.problem == .too_large or shop.problem == .too_deep;
    failures.begin(call.failure, if (is_limit) comptime status.code(error.LimitWork) else comptime status.code(error.BadArgument));
    if (shop.place) |place| if (place != request and appendPath(call.failure, request, place)) failures.append(call.failure, ": ");
    failures.format(call.failure, switch (shop.problem) {
        .unsupported => "this can't be enforced: remove it, and check the result for it",
        .malformed => "this is not valid in a JSON Schema: correct it",
        .reference => "this refers to nothing in the schema: put its target in $defs",
        .pattern_syntax => "this pattern is not valid: correct it",
        .pattern_feature => "lookarounds, backreferences, flags, \\b and \\p can't be enforced: rewrite the pattern",
        .number => "this number must have at most 20 digits before the point and 18 after, and a step be positive",
        .too_large => "the constraint is too large or complex: simplify it",
        .too_deep => "this is nested or refers to itself over # levels deep: simplify it",
        .no_instance => "no output can meet this: loosen it",
        .vocabulary => "this vocabulary can't spell JSON: use another model",
        .bad_option => "this value has the wrong type or is out of range: correct it",
        .no_constraint => "pass exactly one of json_schema, regex and choices",
        .unknown_tool => "there is no such tool to call: pass it in tools",
        .no_syntax => "this model's replies can't be held to that: see its chat_features",
        .prompt => "the reply that the prompt has begun breaks the constraint: remove that start",
    }, limits.recursion_max, 0);
    return error.Failed;
}

/// Adds the keys and indices that lead from `value` to `place`, if any do.
fn appendPath(failure: *records.Failure, value: *const Value, place: *const Value) bool {
    for (value.items, 0..) |*item, index| {
        if (@intFromPtr(place.source.ptr) -% @intFromPtr(item.source.ptr) >= item.source.len) continue;
        if (failure.message_size != 0) failures.append(failure, "/");
        const name = value.items[index & ~@as(usize, 1)].text;
        if (value.kind == .list) failures.format(failure, "#", index, 0) else failures.appendLine(failure, name[0..@min(name.len, 60)]);
        if (failure.message_size < failure.message.len / 2) _ = appendPath(failure, item, place);
        return true;
    }
    return false;
}

noinline fn matcherOf(call: *Call) Call.Error!*Matcher {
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
    const mask, const words = .{ try (try matcherOf(call)).mask(), call.buffer(u32) };
    if (words.len < mask.len) return call.refuse("the mask has # words: pass at least #", words.len, mask.len);
    @memcpy(words.ptr, mask);
    @memset(words[mask.len..], 0);
}

/// A matcher, and a buffer of float. The logit of each id that is not allowed becomes minus infinity. Ids past the
/// buffer's end may only be control tokens, as a model may lack some of those.
pub fn matcher_mask_logits(call: *Call) Call.Error!void {
    const matcher, const logits = .{ try matcherOf(call), call.buffer(f32) };
    const needed = matcher.shop.vocabulary.text_id_end;
    if (logits.len < needed) return call.refuse("there are # logits: pass those of all # tokens", logits.len, needed);
    masks.apply(try matcher.mask(), logits);
}

/// A matcher. Words: how many of the ids that it accepted to take back. Words given: 1 if the output is complete.
pub fn matcher_rollback(call: *Call) Call.Error!void {
    const matcher, const count = .{ try matcherOf(call), call.word(0) };
    const is_complete = try call.giveWords(1);
    if (count > matcher.steps.len) return call.refuse("can't roll back # ids: # were accepted", count, matcher.steps.len);
    try matcher.rewind(matcher.steps.len - count);
    is_complete[0] = @intFromBool(matcher.isComplete());
}

/// A matcher of DOTTOK_CALL_MATCHER_NEW. Handle given: another, which has accepted the same ids.
pub fn matcher_copy(call: *Call) Call.Error!void {
    const state = try call.handle(State);
    try (try create(call, state.request, false)).follow(state.matcher.steps);
}

/// A matcher. Data: ids that must come next, which need not be sampled. They are not accepted yet.
pub fn matcher_forced_ids(call: *Call) Call.Error!void {
    const matcher = try matcherOf(call);
    const room = try call.alloc(u8, 1 + limits.forced_size_max);
    var end: u32 = undefined;
    const text = matcher.forcedText(room[1..][0..limits.forced_size_max], &end);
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
        if (matcher.keepForced(&ids, text, end)) break call.give(u32, ids);
    };
    return matcher.check();
}
