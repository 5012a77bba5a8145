//! From a `.tok` and a request to a prompt, or to a message that says why there is none.

const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const Conversation = @import("Conversation.zig");
const Facts = @import("Facts.zig");
const Machine = @import("Machine.zig");
const explaining = @import("explaining.zig");
const loading = @import("loading.zig");
const markers = @import("markers.zig");
const prompts = @import("prompt.zig");
const Request = @import("request.zig").Request;
const sections = @import("sections.zig");
const strings = @import("strings.zig");
const subscripts = @import("subscripts.zig");
const values = @import("value.zig");
const Op = @import("instructions.zig").Op;
const Object = values.Object;
const Prompt = prompts.Prompt;

/// How the compiler ends every generation block.
const generation_code = [_]u8{ @backingInt(Op.release), @backingInt(Op.generation), @backingInt(Op.emit) };

pub fn render(
    file: []const u8,
    tree: []const u8,
    window: ?*prompts.Window,
    prompt: *Prompt,
    memory: []u8,
    capacity_needed: *usize,
) status.Code {
    prompt.* = .{};
    capacity_needed.* = 0;
    if (tree.len >= limits.input_size_max) return comptime status.code(error.LimitInputSize);
    const padding = (0 -% @intFromPtr(memory.ptr)) % @alignOf(Machine);
    const own_size = Machine.size_with_stack + @alignOf(Machine);
    // An ordinary prompt is about as long as the request, and takes a mark for each byte.
    const usual_size = own_size + 32768 + @as(usize, @min(tree.len, Machine.memory_max / 3)) * 3;
    if (memory.len < own_size) {
        capacity_needed.* = usual_size;
        return comptime status.code(error.MemoryTooSmall);
    }
    const m: *Machine = @ptrCast(@alignCast(memory.ptr + padding));
    m.init(memory[padding + Machine.size_with_stack ..][0 .. memory.len - own_size], tree.len);
    run(m, file, tree, window, prompt);
    if (m.problem == .needs_memory) {
        const grown = @min(m.memory_limit, m.capacity + m.capacity / 2 + (1 << 18));
        capacity_needed.* = @max(usual_size, own_size + @max(m.used, grown));
    }
    if (!m.ok()) {
        const message = explaining.message(m);
        prompt.* = .{ .text = message.ptr, .size = message.len };
    }
    return m.problem.code();
}

fn run(m: *Machine, file: []const u8, tree: []const u8, window: ?*prompts.Window, prompt: *Prompt) void {
    const code = sections.bytes(file, .chat_program);
    if (code.len == 0) _ = m.fail(if (Facts.hasTemplates(file)) .too_old else .no_template);
    loading.load(m, code, sections.bytes(file, .chat_unicode));
    var request: Request = undefined;
    request.read(m, tree, window);
    if (!m.ok()) return;
    const text = request.render(m, file);
    if (!m.ok()) return;
    prompt.text = text.bytes().ptr;
    prompt.size = text.len;
    writeParts(m, text, if (request.get(.tokenize) == .false) "" else file, &request.conversation, prompt);
    request.conversation.checkSeen(m);
    if (request.get(.return_assistant_tokens_mask) != .true) return;
    if (!strings.has(m, strings.literal(m, code), &generation_code)) _ = m.fail(.no_generation);
    writeSpans(m, text, prompt);
}

/// The end of the run of one mark that begins at `start`.
fn runEnd(text: *const Object, start: usize) usize {
    if (text.mark != .mixed) return text.len;
    const marks: [*]const u8 = @ptrCast(text.marks());
    const eight = @as(u64, marks[start]) * 0x0101010101010101;
    var end = start;
    while (end + 8 <= text.len and @as(*align(1) const u64, @ptrCast(marks + end)).* == eight) end += 8;
    while (end < text.len and marks[end] == marks[start]) end += 1;
    return end;
}

/// With a `file`, it also checks the markers beside unusual roles.
fn writeParts(m: *Machine, text: *const Object, file: []const u8, conversation: *Conversation, prompt: *Prompt) void {
    var checker: markers.Checker = undefined;
    var has_checker = false;
    var count: usize = 0;
    var at: usize = 0;
    while (at < text.len) : (at = runEnd(text, at)) {
        count += 1;
        if (at == 0) continue;
        const before = text.markAt(at - 1).source();
        const after = text.markAt(at).source();
        if (before == .untrusted or after == .untrusted or before == after or !m.ok()) continue;
        if (!has_checker) checker.init(m, file);
        has_checker = true;
        checker.check(m, text, at);
    }
    const parts = m.array(prompts.Part, count) orelse return;
    at = 0;
    for (parts[0..count], 0..) |*part, index| {
        const end = runEnd(text, at);
        conversation.see(text.markAt(at), index);
        part.* = .{ .kind = if (text.markAt(at).source() == .trusted) .trusted else .untrusted, .size = @intCast(end - at) };
        at = end;
    }
    prompt.parts = parts;
    prompt.part_count = count;
}

/// As in `transformers`, a span starts where the prompt ended when its block ran, even if a macro held that block.
fn writeSpans(m: *Machine, text: *const Object, prompt: *Prompt) void {
    const count = m.generations.len / 2;
    const spans = m.array(prompts.Span, count) orelse return;
    for (spans, 0..count) |*span, index| {
        const start: usize = @min(text.len, @as(usize, @intCast(m.generations.at(2 * index).integer())));
        const end = strings.advance(m, text, start, @intCast(subscripts.length(m, m.generations.at(2 * index + 1))));
        span.* = .{ .start = @intCast(start), .end = @intCast(end) };
    }
    prompt.assistant_spans = spans;
    prompt.assistant_span_count = count;
}
