//! From a model's ids back to a message.

const status = @import("../../base/status.zig");
const Ids = @import("../../abi/decoding.zig").Ids;
const Parser = @import("../../reply/Parser.zig");
const Syntax = @import("../../reply/Syntax.zig");
const schemas = @import("../../reply/schemas.zig");
const Call = @import("../Call.zig");
const Object = @import("../Object.zig");
const files = @import("../files.zig");
const records = @import("../records.zig");
const table = @import("../table.zig");
const texts = @import("../texts.zig");
const values = @import("../values.zig");

/// Nearly every prompt has its last header in so many ids.
const first_window = 24;

/// The stop ids, and the special ones. Listing them takes a pass over the vocabulary.
const Lists = [2][]const u32;

fn listIds(call: *Call, lists: *Lists) Call.Error!void {
    for (lists, [_]Ids{ .stop, .special }) |*list, kind| {
        var reply: records.Reply = undefined;
        try call.askWith(table.number(.token_ids), @backingInt(kind), 0, &reply);
        const copy = try Object.of(lists).alloc(u32, reply.count);
        @memcpy(copy, reply.items(u32));
        list.* = copy;
    }
}

/// Ids: the prompt's. A value: a dict with "tools" and "stop", both optional. A buffer, if there is one, is a .tok whose
/// reply syntax stands in for the tokenizer's. It makes a reply's handle.
pub fn reply_new(call: *Call) Call.Error!void {
    const section = files.section(try files.of(call), Syntax.section_kind);
    const no_template = comptime status.code(error.NoChatTemplate);
    if (section.len == 0) return call.fail(no_template, "the file has no reply syntax: run dottok convert on it, with a chat template", 0, 0);
    const lists = try call.shared(Lists, .replies, listIds);
    const parser = try call.create(Parser);
    parser.init(Object.lenderOf(parser));
    const memory = &parser.memory;
    const options = try values.nodesIn(call, memory, try memory.copy(try values.bytes(call)));
    const tools = options.given("tools");
    parser.syntax.read(try memory.copy(section), tools != null) catch return call.finish(comptime status.code(error.Malformed));
    if (tools) |list| {
        if (list.kind != .list) return call.refuse("tools must be a list", 0, 0);
        for (list.items) |*tool| if (schemas.isMisplaced(tool)) return call.refuse("put a tool's schema in its \"parameters\"", 0, 0);
        parser.tape.tools = list.items;
    }
    if (parser.syntax.flags.reasoning_unknown or (parser.syntax.flags.calls_unknown and parser.tape.tools.len != 0)) {
        return call.fail(no_template, "this template's tool calls or reasoning can't be read: run dottok convert with --reply-edges", 0, 0);
    }
    if (options.given("stop")) |stop| parser.tape.stops = if (stop.kind == .list) stop.items else stop[0..1];
    for (parser.tape.stops) |*stop| {
        if (stop.kind != .string or stop.text.len == 0) return call.refuse("stop must hold strings that are not empty", 0, 0);
    }
    for (&parser.id_lists, lists) |*own, list| own.* = @ptrCast(@alignCast(try memory.copy(@ptrCast(list))));
    const ids = call.ids();
    for (ids) |id| parser.seed = (parser.seed ^ id ^ parser.seed >> 15) *% 0x9E3779B1 +% 1;
    var window: usize = first_window;
    while (true) : (window *|= 8) {
        for (ids[ids.len -| window..]) |id| try push(call, parser, id);
        if (memory.has_failed) return error.OutOfMemory;
        if (parser.readPrompt(window >= ids.len)) return;
    }
}

noinline fn push(call: *Call, parser: *Parser, id: u32) Call.Error!void {
    if (parser.pushAgain(id)) return;
    const place = call.worker.region.mark();
    defer call.worker.region.rewind(&place);
    var reply: records.Reply = undefined;
    call.askWith(table.number(.token_bytes), id, 1, &reply) catch |err| {
        // Padded logits give ids past the vocabulary.
        return if (call.failure.status != comptime status.code(error.UnknownId)) err;
    };
    parser.push(id, reply.items(u8));
}

/// A reply's handle, and ids; with DOTTOK_FLUSH, no more follow. Data: the events' strings, in UTF-8. Words given: one of
/// DOTTOK_FINISH_..., how many of the ids came before the reply's end or with it, and six for each event: one of
/// DOTTOK_EVENT_..., the call's index, 1 if the call is complete, and where its text, its name and its id end. Both last
/// only until the handle is used again, or dropped.
pub fn reply_step(call: *Call) Call.Error!void {
    const parser = try call.handle(Parser);
    var id_count: u32 = 0;
    parser.beginStep();
    for (call.ids()) |id| {
        if (parser.finish_reason != .none) break;
        try push(call, parser, id);
        parser.read(false);
        id_count += 1;
    }
    if (call.flags.flush) parser.read(true);
    parser.tellGains();
    if (parser.memory.has_failed) return error.OutOfMemory;
    const words: []u32 = @ptrCast(@alignCast(parser.message.event_words.bytes));
    words[0..2].* = .{ @backingInt(parser.finish_reason), id_count };
    call.reply.words, call.reply.word_count = .{ words.ptr, words.len };
    call.give(u8, parser.message.event_texts.bytes);
    parser.message.event_words.clear();
}

/// A reply's handle. Data: JSON text, of an object with the "message" so far and the texts of the "broken_calls". It
/// lasts only until the handle is used again, or dropped.
pub fn reply_message(call: *Call) Call.Error!void {
    const parser = try call.handle(Parser);
    const json = parser.message.json(&parser.arguments.scratch);
    return if (parser.memory.has_failed) error.OutOfMemory else texts.give(call, json);
}
