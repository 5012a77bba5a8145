//! Reads a model's tokens back into a message, by walking its `Syntax`. It must not move once `init` has run.

const Parser = @This();
const std = @import("std");
const Lender = @import("../base/Lender.zig");
const raw = @import("../base/bytes.zig");
const utf8 = @import("../base/utf8.zig");
const Arguments = @import("Arguments.zig");
const Buffer = @import("Buffer.zig");
const Literal = @import("Literal.zig");
const Memory = @import("Memory.zig");
const Message = @import("Message.zig");
const Syntax = @import("Syntax.zig");
const Tape = @import("Tape.zig");
const schemas = @import("schemas.zig");
const mark = Tape.mark;

const name_size_max = 256;
/// The one size that every template takes.
const made_id_size = 9;

memory: Memory,
syntax: Syntax,
tape: Tape,
message: Message,
arguments: Arguments,
literal: Literal,
made_id: Buffer,
/// The stop ids and the special ones, ascending.
id_lists: [2][]const u32,

state: u8,
/// The state's kind; but `string` where the schema allows nothing else.
kind: Syntax.Kind,
at: usize,
entered_at: usize,
/// What lies before this is the prompt's, which sets the state and gives no text.
prompt_end: usize,
is_in_prompt: bool,
call: enum { none, open, announced },
call_start: usize,
/// Made from the prompt, so that the ids of calls differ from turn to turn.
seed: u32,
finish_reason: Message.FinishReason,
/// For each byte, and then for each byte after a space, a state in which no edge starts so.
inert: [2][256]u8,
/// For each state, the part of the syntax's edges that has its own.
edges_from: [256][]const u8,
/// By an id's low bits, the last such token. In JS, asking for one means a call into another module.
recent: [1024]Token,

const Token = struct { id: u32, first_mark: u8, bytes: []const u8 };

/// The caller goes on to read `syntax`, to set `id_lists` and the tape's tools and stops, and to `push` the end of the prompt.
pub fn init(parser: *Parser, lender: Lender) void {
    @memset(std.mem.asBytes(parser), 0);
    parser.memory = .{ .lender = lender };
    const message, const arguments = .{ &parser.message, &parser.arguments };
    for ([_]*Buffer{
        &parser.tape.text,     &parser.tape.marks,    &parser.made_id,        &message.texts[0],    &message.texts[1],
        &message.calls,        &message.broken_calls, &message.event_texts,   &message.event_words, &arguments.json,
        &arguments.value.text, &arguments.scratch,    &arguments.value.marks,
    }) |buffer| buffer.* = .{ .memory = &parser.memory };
    parser.tape.keys = @splat("");
    parser.tape.tools = &.{};
    parser.tape.stops = &.{};
    arguments.value.ending = .cut;
    arguments.begin();
}

/// Whether it knew the token, and has pushed it.
pub inline fn pushAgain(parser: *Parser, id: u32) bool {
    const token = &parser.recent[id % parser.recent.len];
    if (token.id != id or token.bytes.len == 0) return false;
    parser.tape.append(token.bytes, token.first_mark);
    return true;
}

pub fn push(parser: *Parser, id: u32, token: []const u8) void {
    var flags: u8 = 0;
    for (parser.id_lists, [_]u8{ mark.stop, mark.special }) |list, flag| {
        var rest = list;
        while (rest.len > 1) rest = if (rest[rest.len / 2] > id) rest[0 .. rest.len / 2] else rest[rest.len / 2 ..];
        if (rest.len != 0 and rest[0] == id) flags |= flag;
    }
    var first_mark = if (flags == 0) 0 else flags | mark.unlisted;
    for (parser.syntax.markers, mark.first_marker..) |marker, number| {
        if (marker == id) first_mark = flags | @as(u8, @truncate(number));
    }
    const start = parser.tape.text.bytes.len;
    parser.tape.append(token, first_mark);
    // Until the prompt has been read, the tape may be emptied.
    if (parser.prompt_end == 0) return;
    parser.recent[id % parser.recent.len] = .{ .id = id, .first_mark = first_mark, .bytes = parser.tape.text.bytes[start..] };
}

/// Reads what follows the last header on the tape. Without one, and unless `is_whole`, it empties the tape for more.
pub fn readPrompt(parser: *Parser, is_whole: bool) bool {
    const tape = &parser.tape;
    const end = tape.text.bytes.len;
    tape.visible = end;
    tape.ending = .stopped;
    var rest = parser.syntax.edges;
    while (Syntax.nextEdge(&rest)) |edge| {
        const own = &parser.edges_from[edge.from];
        if (own.len == 0) own.ptr = @ptrCast(edge);
        own.len = rest.ptr - own.ptr;
    }
    var at = end;
    parser.at = while (at != 0) {
        at -= 1;
        if (parser.longestEdge(at)) |found| break found.end;
    } else if (is_whole) end else {
        tape.clear();
        return false;
    };
    tape.ending = .open;
    parser.arguments.list_key = parser.syntax.list_key;
    parser.prompt_end = end;
    parser.is_in_prompt = true;
    parser.enter(Syntax.start);
    parser.walk();
    parser.is_in_prompt = false;
    return true;
}

/// Events that nobody has taken stay.
pub fn beginStep(parser: *Parser) void {
    if (!parser.message.event_words.isEmpty()) return;
    parser.message.event_texts.clear();
    _ = parser.message.event_words.extend(Message.head_size);
}

/// Reads what has been pushed; with `ends`, as all that there is.
pub fn read(parser: *Parser, ends: bool) void {
    const tape = &parser.tape;
    if (parser.finish_reason != .none or parser.memory.has_failed) return;
    if (ends) tape.ending = .cut;
    tape.reveal();
    parser.walk();
    if (tape.ending != .open) parser.finish(tape.ending == .stopped);
}

noinline fn walk(parser: *Parser) void {
    const tape = &parser.tape;
    // A file's empty edges may form a circle.
    var idle_count: usize = 0;
    while (parser.finish_reason == .none) {
        const at = parser.at;
        const is_text = parser.kind == .content or parser.kind == .reasoning;
        if (is_text and at >= tape.visible) return;
        if (parser.inertAt(at).* != parser.state and idle_count < 256) {
            if (parser.longestEdge(at)) |found| {
                parser.take(found.edge, found.end);
                idle_count = if (parser.at == at) idle_count + 1 else 0;
                continue;
            }
            if (tape.saw_end) return;
        }
        if (at >= tape.visible) return;
        if (tape.markAt(at) >= mark.stop) {
            if (parser.is_in_prompt) parser.at += tape.unit(at).len;
            parser.finish(true);
        } else if (!parser.consume()) {
            if (tape.isUndecided()) return;
            parser.breakCall();
        }
        idle_count = 0;
    }
}

noinline fn inertAt(parser: *Parser, at: usize) *u8 {
    const byte = parser.tape.plain(at);
    return if (byte == ' ') &parser.inert[1][parser.tape.plain(at + 1)] else &parser.inert[0][byte];
}

const Found = struct { edge: *const Syntax.Edge, end: usize };

/// With none, the tape's `saw_end` says whether reading must halt here.
noinline fn longestEdge(parser: *Parser, at: usize) ?Found {
    const tape, const literal = .{ &parser.tape, &parser.literal };
    const is_literal = parser.kind.isFrom(.json);
    var best: ?Found = null;
    var best_reach = at;
    const last = at + @intFromBool(tape.plain(at) == ' ');
    var is_inert = tape.plain(last) != Tape.no_byte;
    var is_cut_marker = false;
    var rest = parser.edges_from[parser.state];
    while (Syntax.nextEdge(&rest)) |edge| {
        if (edge.from != parser.state) continue;
        const items = edge.items();
        const is_match = tape.matches(at, items);
        is_inert = is_inert and !is_match and tape.reach <= last;
        if (is_literal and (edge.actions.quote == literal.is_done or literal.quote +% 1 > 1)) continue;
        if (tape.isUndecided()) return null;
        if (is_match) {
            if (best == null or tape.reach > best_reach) best, best_reach = .{ .{ .edge = edge, .end = tape.taken }, tape.reach };
        } else if (tape.saw_end and tape.ending == .cut) {
            var is_syntax = parser.kind == .gap;
            for (items) |code| is_syntax = is_syntax and code != Syntax.item.tool;
            is_cut_marker = is_cut_marker or tape.saw_marker or is_syntax;
        }
    }
    if (is_inert) parser.inertAt(at).* = parser.state;
    // The start of an edge that the reply's end cut off is no text.
    tape.saw_end = is_cut_marker and best_reach == at;
    return if (tape.saw_end) null else best;
}

/// Gives the next character to the state, and with it the rest of a word at which no edge starts.
/// False if it has no place there, or must wait.
fn consume(parser: *Parser) bool {
    const tape, const at = .{ &parser.tape, parser.at };
    var unit, const its_mark = .{ tape.unit(at), tape.markAt(at) };
    while (its_mark == 0 and at >= parser.prompt_end and at + unit.len < tape.visible) : (unit.len += 1) {
        const next = unit.ptr[unit.len];
        if (next -% 'a' > 'z' - 'a' or parser.inert[0][next] != parser.state or tape.marks.bytes[at + unit.len] != 0) break;
    }
    tape.saw_end = false;
    switch (parser.kind) {
        .gap, .end => return false,
        .broken => {},
        .content, .reasoning => {
            // Models quote their own markers when they reason.
            const is_hidden = its_mark >= mark.special and (parser.kind == .content or its_mark & mark.which == mark.unlisted);
            const text = &parser.message.texts[@intFromBool(parser.kind == .reasoning)];
            if (at >= parser.prompt_end and !is_hidden) text.addText(unit, .plain);
        },
        .name, .id, .key => {
            const is_foreign = unit[0] < ' ' or (parser.kind != .key and (unit[0] == ' ' or unit[0] == '"'));
            if (its_mark != 0 or is_foreign or utf8.validSize(unit) != unit.len or at + unit.len - parser.entered_at > name_size_max) return false;
        },
        .string, .typed => parser.addToValue(unit),
        else => {
            const size = if (parser.literal.is_done) 0 else parser.literal.step(tape, at, unit, &parser.arguments.json);
            parser.at += size;
            return size != 0;
        },
    }
    parser.at += unit.len;
    return true;
}

noinline fn addToValue(parser: *Parser, text: []const u8) void {
    if (parser.kind == .typed) parser.arguments.value.append(text, 0) else parser.arguments.json.addText(text, .json);
}

fn take(parser: *Parser, edge: *const Syntax.Edge, end: usize) void {
    const tape, const arguments, const actions = .{ &parser.tape, &parser.arguments, edge.actions };
    const start = parser.at;
    parser.at = end;
    if (actions.quote) return parser.literal.toggle(Literal.edge_quote, &arguments.json);
    if (edge.put != 0) return parser.addToValue((&edge.put)[0..1]);
    const text = tape.text.bytes[parser.entered_at..start];
    switch (parser.kind) {
        .name => {
            if (parser.call != .announced) parser.message.name = text;
            arguments.levels[0].schema = schemas.parametersOf(tape.tools, text);
        },
        .id => if (parser.call != .announced) {
            parser.message.id = text;
        },
        .key => arguments.addKey(text),
        .string => arguments.json.addByte('"'),
        .typed => arguments.addTyped(),
        else => {},
    }
    if (actions.unnest) arguments.unnest();
    if (actions.nest and !arguments.nest()) return parser.breakCall();
    tape.keys = .{ arguments.levels[arguments.depth].key, if (arguments.depth == 0) "" else arguments.levels[arguments.depth - 1].key };
    parser.tellGains();
    if (actions.close) parser.endCall(end, parser.kind != .broken);
    if (actions.open) parser.openCall(start);
    parser.enter(edge.to);
}

noinline fn enter(parser: *Parser, state: u8) void {
    const arguments = &parser.arguments;
    var kind = parser.syntax.kinds[state];
    if (kind == .typed and arguments.types == schemas.string) kind = .string;
    if (kind == .string) arguments.json.addByte('"');
    parser.state = state;
    parser.kind = kind;
    parser.entered_at = parser.at;
    parser.literal = .{ .dialect = @fromBackingInt(@intCast((@backingInt(kind) -| @backingInt(Syntax.Kind.json)) % 3)) };
    arguments.value.clear();
    if (kind == .end) parser.finish(true);
}

noinline fn openCall(parser: *Parser, start: usize) void {
    parser.endCall(start, false);
    parser.call = .open;
    parser.call_start = start;
    parser.message.name = "";
    parser.message.id = "";
    parser.arguments.begin();
}

noinline fn breakCall(parser: *Parser) void {
    // So that it has the same events, and the next call the same id, however the tokens arrive.
    parser.tellGains();
    if (parser.call == .none) parser.openCall(parser.at);
    parser.enter(Syntax.broken);
    parser.kind = .broken;
}

/// Makes the events of what has been read since the last ones.
pub noinline fn tellGains(parser: *Parser) void {
    const message, const json = .{ &parser.message, &parser.arguments.json };
    message.tellGain(.reasoning, &message.texts[1]);
    message.tellGain(.content, &message.texts[0]);
    if (parser.kind.isFrom(.key) and !parser.syntax.flags.id_follows_arguments) parser.announce();
    if (parser.call == .announced and raw.startsWith(json.bytes, "{")) message.tellGain(.tool_call_delta, json);
}

noinline fn announce(parser: *Parser) void {
    const message, const syntax, const made = .{ &parser.message, &parser.syntax, &parser.made_id };
    if (parser.call != .open or parser.is_in_prompt or message.name.len == 0) return;
    made.clear();
    if (message.id.len == 0 or (syntax.id_size != 0 and message.id.len != syntax.id_size)) {
        for (0..made_id_size) |_| {
            parser.seed = parser.seed *% 0x2C9277B5 +% 0x3C6EF35F;
            const digit: u8 = @intCast((parser.seed >> 16) % if (syntax.id_prefix.len == 0) @as(u32, 36) else 10);
            made.addByte(digit + @as(u8, if (digit < 10) '0' else 'a' - 10));
        }
        message.id = made.bytes;
    }
    if (syntax.id_prefix.len != 0) {
        const start = made.bytes.len;
        for ([_][]const u8{ syntax.id_prefix, message.name, ":", message.id }) |part| made.addText(part, .plain);
        message.id = made.bytes[start..];
    }
    parser.call = .announced;
    message.tell(.tool_call_start, "", false);
}

noinline fn endCall(parser: *Parser, end: usize, is_closed: bool) void {
    const message, const json = .{ &parser.message, &parser.arguments.json };
    defer parser.call = .none;
    if (parser.call == .none or parser.is_in_prompt) return;
    const is_complete = is_closed and message.name.len != 0 and parser.arguments.end();
    var text = parser.tape.text.bytes[parser.call_start..end];
    while (text.len != 0 and text[0] <= ' ') text = text[1..];
    if (is_complete) {
        parser.announce();
        parser.tellGains();
        text = json.bytes;
        message.addCall(text);
    } else message.broken_calls.addString(",", text);
    if (parser.call != .announced) return;
    message.tell(.tool_call_end, text, is_complete);
    message.call_count += 1;
}

noinline fn finish(parser: *Parser, has_stopped: bool) void {
    const message = &parser.message;
    if (parser.finish_reason != .none) return;
    parser.tellGains();
    parser.endCall(if (has_stopped) parser.at else parser.tape.visible, false);
    if (parser.is_in_prompt) {
        // A turn ended after the last header that the syntax knows, so the rest is no reply.
        parser.at = parser.prompt_end;
        parser.state = Syntax.start;
        parser.kind = .gap;
        return;
    }
    parser.finish_reason = if (!has_stopped) .length else if (!message.broken_calls.isEmpty()) .malformed else if (message.calls.isEmpty()) .stop else .tool_calls;
}
