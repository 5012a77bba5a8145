//! Prepares a request as `apply_chat_template` of `transformers` does, and runs the template that it calls for.

const Conversation = @import("Conversation.zig");
const Facts = @import("Facts.zig");
const tree_version = @import("../values/tree.zig").version;
const Machine = @import("Machine.zig");
const Reader = @import("Reader.zig");
const continuing = @import("continuing.zig");
const fields = @import("fields.zig");
const interpreter = @import("interpreter.zig");
const loading = @import("loading.zig");
const prompts = @import("prompt.zig");
const sequences = @import("sequences.zig");
const strings = @import("strings.zig");
const tree = @import("tree.zig");
const values = @import("value.zig");
const words = @import("words.zig");
const Object = values.Object;
const Value = values.Value;

/// The first three are also variables of the template. The last is only for a request with a window.
const Key = enum {
    messages,
    tools,
    add_generation_prompt,
    return_assistant_tokens_mask,
    continue_final_message,
    tokenize,
    variables,
    chat_template,
    now,
    max_tokens,

    fn name(key: Key) []const u8 {
        return words.at(key_names, @backingInt(key));
    }
};
const key_count = @typeInfo(Key).@"enum".field_names.len;
const key_names = text: {
    var text: []const u8 = "";
    for (@typeInfo(Key).@"enum".field_names) |name| text = text ++ " " ++ name;
    break :text text[1..];
};
const key_kinds = [key_count]values.Kind{
    .list, .list, .boolean, .boolean, .boolean, .boolean, .dict, .string, .list, .integer,
};

pub const Request = struct {
    options: [key_count]Value,
    /// The name of the field that `continue_final_message` continues, or nothing.
    continued: []const u8,
    window: ?*prompts.Window,
    conversation: Conversation,

    pub inline fn get(request: *const Request, key: Key) Value {
        return request.options[@backingInt(key)];
    }

    pub fn read(request: *Request, m: *Machine, bytes: []const u8, window: ?*prompts.Window) void {
        request.options = @splat(.none);
        request.continued = "";
        request.window = window;
        var reader: Reader = .{ .bytes = bytes, .problem = .bad_tree };
        if (reader.byte(m) != tree_version) _ = m.fail(.bad_tree);
        const root = tree.read(m, &reader);
        if (reader.left() != 0 or root.kind() != .dict) _ = m.fail(.bad_tree);
        if (!m.ok()) return;
        m.request = root;
        for (0..root.ref().len) |pair| {
            const key = root.ref().at(pair);
            const name = if (key.kind() == .string) key.ref().bytes() else "";
            const index = words.find(key_names, name);
            const value = root.ref().valueAt(pair).*;
            if (index == @backingInt(Key.continue_final_message) and value.kind() == .string) {
                request.continued = value.ref().bytes();
            } else if (index >= key_count - @as(usize, @intFromBool(window == null))) {
                _ = m.failNaming(.unknown_key, name);
            } else if (value == .none or value.kind() == key_kinds[index]) {
                request.options[index] = value;
            } else _ = m.refuseOption(name, key_kinds[index]);
        }
        if (request.get(.continue_final_message) == .true) request.continued = "content";
        const prompted = &request.options[@backingInt(Key.add_generation_prompt)];
        if (prompted.* == .none) prompted.* = .boolean(window != null and request.continued.len == 0);
        if (window) |given| if (request.get(.max_tokens) != .none) {
            given.max_tokens = @intCast(@max(0, m.expectIndex(request.get(.max_tokens))));
        };
    }

    /// The prompt, as a flat string.
    pub fn render(request: *Request, m: *Machine, file: []const u8) *Object {
        const continues = request.continued.len != 0;
        for ([_]Key{ .add_generation_prompt, .return_assistant_tokens_mask }) |key| {
            if (continues and request.get(key) == .true) _ = m.failNaming(.excluded, key.name());
        }
        const template = request.chooseTemplate(m);
        const messages = dicts(m, request.get(.messages), Key.messages.name());
        if (messages.len == 0) _ = m.fail(.no_messages);
        request.setVariables(m);
        if (!m.ok()) return &m.empty;
        var facts: Facts = undefined;
        facts.read(m, file, template);
        const kept = request.keptMessages(m, messages, &facts);
        if (!m.ok()) return &m.empty;
        const final_text = if (continues) continuing.appendTag(m, kept.at(kept.len - 1).ref(), request.continued) else .none;
        m.generations = sequences.new(m, .list);
        m.call = interpreter.call;
        m.allowForPairs(kept.len);
        if (request.window != null) shape(m, kept, &facts);

        const tools = request.get(.tools);
        if (tools.isTrue()) m.unread = tools;
        _ = interpreter.invoke(m, template);
        if (m.unread != .free) _ = m.fail(.tools_unread);
        // A rope is always copied, so the prompt never lies in the file or in the request.
        const whole = m.new(.string, .rope, m.output.len, @intFromPtr(&m.empty), @intFromPtr(m.output));
        const text = strings.flat(m, whole.value());
        return if (continues) continuing.cutAtTag(m, text, final_text) else text;
    }

    /// Prepared, and without those that the window drops.
    fn keptMessages(request: *Request, m: *Machine, messages: *Object, facts: *const Facts) *Object {
        const conversation = &request.conversation;
        conversation.* = .{
            .reply_markers = loading.texts(m, facts.reply_markers),
            .first_bytes = facts.first_bytes,
            .turns = if (request.window == null) null else m.array(prompts.Turn, messages.len),
        };
        const window = request.window orelse {
            conversation.prepare(m, messages, 0, 0);
            return messages;
        };
        conversation.prepare(m, messages, window.dropped_start, window.dropped_end);
        if (conversation.turns) |turns| window.turns = turns[0..conversation.turn_count];
        const kept = sequences.new(m, .list);
        for (0..messages.len) |index| {
            if (index < window.dropped_start or index >= window.dropped_end) sequences.append(m, kept, messages.at(index));
        }
        return kept;
    }

    fn chooseTemplate(request: *const Request, m: *Machine) usize {
        const given = request.get(.chat_template);
        const wanted = if (given == .none) "default" else given.ref().bytes();
        var chosen = words.absent;
        for (0..m.program.template_count) |index| {
            const name = m.program.texts.at(index).ref().bytes();
            if (given == .none and request.get(.tools) != .none and words.same(name, "tool_use")) return index;
            if (words.same(name, wanted)) chosen = index;
        }
        if (chosen == words.absent) _ = m.failNaming(.no_such_template, wanted);
        return chosen;
    }

    /// They are held as a namespace, which has no methods that a name could find.
    fn setVariables(request: *const Request, m: *Machine) void {
        const given = request.get(.variables);
        m.variables = if (given == .none) sequences.new(m, .namespace) else m.retag(given.ref(), .namespace);
        for (request.options[0..3], 0..) |value, index| {
            const name = words.at(key_names, index);
            if (fields.get(m, m.variables, name) != .free) _ = m.failNaming(.taken_variable, name);
            fields.set(m, m.variables, name, value);
        }
        if (request.get(.tools) != .none) _ = dicts(m, request.get(.tools), Key.tools.name());
        const documents = fields.get(m, m.variables, "documents");
        if (documents == .free) fields.set(m, m.variables, "documents", .none);
        if (documents != .free and documents != .none) _ = dicts(m, documents, "documents");
        m.now = request.get(.now);
        if (m.now != .none and !isTime(m.now.ref())) _ = m.fail(.no_time);
    }
};

/// Runs the program that gives the messages the template's shape, in place of the template's own for a moment.
fn shape(m: *Machine, messages: *Object, facts: *const Facts) void {
    if (facts.shaping.len == 0) _ = m.fail(.too_old);
    const own = m.program;
    fields.set(m, m.variables, Key.messages.name(), messages.value());
    loading.load(m, facts.shaping, "");
    fields.set(m, m.variables, Key.messages.name(), interpreter.invoke(m, 0));
    m.program = own;
    if (m.ok()) m.last_read.within = .free;
}

fn isTime(numbers: *const Object) bool {
    const maximums = [_]u32{ 9999, 12, 31, 23, 59, 61, 999_999 };
    if (numbers.len < 6 or numbers.len > maximums.len) return false;
    for (0..numbers.len) |index| {
        const number = numbers.at(index);
        if (!number.isSmall()) return false;
        if (number.integer() < @intFromBool(index < 3) or number.integer() > maximums[index]) return false;
    }
    return true;
}

noinline fn dicts(m: *Machine, value: Value, name: []const u8) *Object {
    if (value.is(values.arrays)) {
        for (0..value.ref().len) |index| {
            if (value.ref().at(index).kind() != .dict) break;
        } else return value.ref();
    }
    return m.failNaming(.not_dicts, name).ref();
}
