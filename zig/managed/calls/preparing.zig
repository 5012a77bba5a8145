//! A prompt for an app: in the template's shape, within a budget, and with as much of the model's cache as can stay.

const raw = @import("../../base/bytes.zig");
const Facts = @import("../../chat/Facts.zig");
const fitting = @import("../../chat/fitting.zig");
const prompts = @import("../../chat/prompt.zig");
const status = @import("../../base/status.zig");
const Ids = @import("../../abi/decoding.zig").Ids;
const problems = @import("../../chat/problems.zig");
const Call = @import("../Call.zig");
const chat = @import("chat.zig");
const files = @import("../files.zig");
const records = @import("../records.zig");
const table = @import("../table.zig");
const texts = @import("../texts.zig");
const values = @import("../values.zig");

/// A value: the request of dottok_chat_render, which may also have "max_tokens". Ids: those that the model has cached.
/// Data: ids. Words given: how many of the cached ids they start with, and how many messages were dropped.
pub fn prepare_chat(call: *Call) Call.Error!void {
    var fit: Fit = .{ .call = call, .tree = try values.bytes(call) };
    try fit.render();
    if (!fit.fits()) try fit.trim();
    const words = try call.giveWords(2);
    words[0] = @intCast(try reuse(call, fit.ids, fit.window.max_tokens));
    words[1] = @intCast(fit.window.dropped_end - fit.window.dropped_start);
}

const Fit = struct {
    call: *Call,
    tree: []const u8,
    window: prompts.Window = .{},
    prompt: prompts.Prompt = .{},
    ids: []const u32 = &.{},

    noinline fn render(fit: *Fit) Call.Error!void {
        try chat.render(fit.call, fit.tree, &fit.window, &fit.prompt);
        var reply: records.Reply = undefined;
        try chat.encodePrompt(fit.call, table.number(.encode_parts), &fit.prompt, .{}, &reply);
        fit.ids = reply.items(u32);
    }

    inline fn fits(fit: *const Fit) bool {
        return fit.ids.len <= fit.window.max_tokens;
    }

    noinline fn renderFrom(fit: *Fit, turns: []const prompts.Turn, first: usize) Call.Error!void {
        fit.window.dropped_start, fit.window.dropped_end = .{ turns[0].message, turns[first].message };
        return fit.render();
    }

    /// The sizes of turns only guide the choice. What is given has been rendered, and fits.
    fn trim(fit: *Fit) Call.Error!void {
        const whole, const turns, const max_tokens = .{ fit.ids, fit.window.turns, fit.window.max_tokens };
        if (turns.len > 1) {
            const measured = try fit.measure(turns);
            const gap: fitting.Gap = .find(whole, fit.call.ids());
            if (whole.len - gap.size <= max_tokens) {
                try fit.renderFrom(turns, gap.turnAfter(turns, measured -| whole.len));
                if (fit.fits() and fitting.commonPrefix(fit.ids, fit.call.ids()) >= gap.common) return;
            }
            var excess = @max(measured, whole.len) - max_tokens;
            while (true) {
                const first = fitting.byStep(turns, excess, max_tokens);
                try fit.renderFrom(turns, first);
                if (fit.fits()) return;
                if (first + 1 == turns.len) break;
                excess = @max(excess + 1, turns[first].start - turns[0].start + fit.ids.len - max_tokens);
            }
        }
        const message = "the last turn, with the system message and the tools, takes # tokens, and max_tokens is #: " ++
            "shorten it, or raise max_tokens";
        return fit.call.fail(comptime status.code(error.LimitChat), message, fit.ids.len, max_tokens);
    }

    /// Makes each turn's `start` count ids, and gives the number of them all. An empty run says where it stands, and is
    /// much cheaper than the offsets of every token.
    fn measure(fit: *Fit, turns: []prompts.Turn) Call.Error!usize {
        var prompt = fit.prompt;
        const parts = try fit.call.alloc(prompts.Part, prompt.part_count + turns.len);
        var count: usize = 0;
        var copied: usize = 0;
        for (0..turns.len + 1) |index| {
            const end = if (index < turns.len) turns[index].start else prompt.part_count;
            while (copied < end) : (copied += 1) {
                parts[count] = prompt.parts.?[copied];
                count += 1;
            }
            if (index == turns.len) break;
            parts[count] = .{ .kind = .run, .size = 0, .id = fit.ids[0] };
            turns[index].start = @intCast(count);
            count += 1;
        }
        prompt.parts, prompt.part_count = .{ parts.ptr, count };
        var reply: records.Reply = undefined;
        try chat.encodePrompt(fit.call, table.number(.encode_parts), &prompt, .{}, &reply);
        const placed: [*]const prompts.Part = @ptrCast(reply.words);
        for (turns) |*turn| turn.start = placed[turn.start].start;
        return reply.count;
    }
};

/// Gives the prompt, with the cached ids in place of its own for as long as they spell the same, and returns how many those
/// are. The two change over only where both have the end of a token, so nothing is encoded again.
fn reuse(call: *Call, fresh: []const u32, max_tokens: usize) Call.Error!usize {
    var own: Speller = .{ .ids = fresh };
    var cached: Speller = .{ .ids = call.ids() };
    var controls: ?[]const u32 = null;
    var replaced: usize = 0;
    var kept: usize = 0;
    sharing: while (cached.taken + (fresh.len - own.taken) <= max_tokens) {
        const same = fitting.commonPrefix(fresh[own.taken..], cached.ids[cached.taken..]);
        replaced, kept = .{ own.taken + same, cached.taken + same };
        own.taken, cached.taken = .{ replaced, kept };
        while (true) {
            const size = raw.commonPrefix(own.peek(call), cached.peek(call));
            if (size == 0) break :sharing;
            own.rest, cached.rest = .{ own.rest[size..], cached.rest[size..] };
            if (own.rest.len + cached.rest.len == 0) break;
        }
        // A control token and its spelling are not the same to the model, and only one of them is the template's.
        if (controls == null) controls = try ask(call, u32, table.number(.token_ids), @backingInt(Ids.control));
        if (hasAny(fresh[replaced..own.taken], controls.?) or hasAny(cached.ids[kept..cached.taken], controls.?)) break;
    }
    const ids = try call.alloc(u32, kept + fresh.len - replaced);
    @memcpy(ids.ptr, cached.ids[0..kept]);
    @memcpy(ids.ptr + kept, fresh[replaced..]);
    call.give(u32, ids);
    return @min(kept, ids.len -| 1);
}

const Speller = struct {
    ids: []const u32,
    taken: usize = 0,
    /// Of the last token that was taken.
    rest: []const u8 = "",

    /// The next bytes; none at the end, or at an id that is not in the vocabulary.
    noinline fn peek(speller: *Speller, call: *Call) []const u8 {
        if (speller.rest.len == 0 and speller.taken < speller.ids.len) {
            speller.rest = ask(call, u8, table.number(.token_bytes), speller.ids[speller.taken]) catch "";
            speller.taken += 1;
        }
        return speller.rest;
    }
};

inline fn ask(call: *Call, comptime T: type, name: u32, word: u32) Call.Error![]const T {
    var reply: records.Reply = undefined;
    try call.askWith(name, word, 1, &reply);
    return reply.items(T);
}

noinline fn hasAny(ids: []const u32, among: []const u32) bool {
    for (ids) |id| for (among) |other| if (id == other) return true;
    return false;
}

/// Data: a JSON object that says whether the template has "tools", "parallel_calls", "reasoning", a "system_role" and
/// "images".
pub fn chat_features(call: *Call) Call.Error!void {
    const file = try files.of(call);
    const features = Facts.features(file);
    if (features.len == 0 and Facts.hasTemplates(file)) {
        return call.fail(comptime status.code(error.NoChatTemplate), problems.too_old_message, 0, 0);
    }
    return texts.give(call, if (features.len == 0) no_features else features);
}

const no_features =
    \\{"tools":false,"parallel_calls":false,"reasoning":false,"system_role":false,"images":false}
;
