//! Prepares a request as `apply_chat_template` of `transformers` does, and runs the template that it calls for.

const Machine = @import("Machine.zig");
const Reader = @import("Reader.zig");
const comparing = @import("comparing.zig");
const interpreter = @import("interpreter.zig");
const mappings = @import("mappings.zig");
const sequences = @import("sequences.zig");
const strings = @import("strings.zig");
const tree = @import("tree.zig");
const values = @import("value.zig");
const words = @import("words.zig");
const Object = values.Object;
const Value = values.Value;

/// The first three are also variables of the template.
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
const key_kinds = [key_count]values.Kind{ .list, .list, .boolean, .boolean, .boolean, .boolean, .dict, .string, .list };

const usual_roles = "system developer user assistant model tool function ipython observation";
const reasoning_names = "reasoning_content thinking reasoning";
/// It shows where the final message ends. Whether its space survives shows whether the template trims.
const end_tag = "CONTINUE_FINAL_MESSAGE_TAG ";

pub const Request = struct {
    options: [key_count]Value,

    pub inline fn get(request: *const Request, key: Key) Value {
        return request.options[@backingInt(key)];
    }

    pub fn read(request: *Request, m: *Machine, bytes: []const u8) void {
        request.options = @splat(.none);
        request.options[@backingInt(Key.add_generation_prompt)] = .false;
        var reader: Reader = .{ .bytes = bytes, .problem = .bad_tree };
        if (reader.byte(m) != tree.version) _ = m.fail(.bad_tree);
        const root = tree.read(m, &reader);
        if (reader.left() != 0 or root.kind() != .dict) _ = m.fail(.bad_tree);
        if (!m.ok()) return;
        for (0..root.ref().len) |pair| {
            const key = root.ref().at(pair);
            const name = if (key.kind() == .string) key.ref().bytes() else "";
            const index = words.find(key_names, name);
            const value = root.ref().valueAt(pair).*;
            if (index == words.absent or (value != .none and value.kind() != key_kinds[index])) {
                _ = m.failNaming(.bad_key, name);
            } else if (value != .none) request.options[index] = value;
        }
    }

    /// The prompt, as a flat string.
    pub fn render(request: *const Request, m: *Machine) *Object {
        const continues = request.get(.continue_final_message) == .true;
        for ([_]Key{ .add_generation_prompt, .return_assistant_tokens_mask }) |key| {
            if (continues and request.get(key) == .true) _ = m.failNaming(.excluded, key.name());
        }
        const template = request.chooseTemplate(m);
        const messages = dicts(m, request.get(.messages), Key.messages.name());
        if (messages.len == 0) return m.fail(.no_messages).ref();
        for (messages.slots()[0..messages.len]) |*message| prepareMessage(m, message);
        request.setVariables(m);
        if (!m.ok()) return &m.empty;
        const final_text = if (continues) appendEndTag(m, messages.at(messages.len - 1).ref()) else .none;
        m.generations = sequences.new(m, .list);
        m.call = interpreter.call;
        _ = interpreter.invoke(m, template);
        // A rope is always copied, so the prompt never lies in the file or in the request.
        const whole = m.new(.string, .rope, m.output.len, @intFromPtr(&m.empty), @intFromPtr(m.output));
        const text = strings.flat(m, whole.value());
        return if (continues) cutAtEndTag(m, text, final_text) else text;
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
            if (field(m, m.variables, name) != .free) _ = m.failNaming(.taken_variable, name);
            set(m, m.variables, name, value);
        }
        if (request.get(.tools) != .none) _ = dicts(m, request.get(.tools), Key.tools.name());
        const documents = field(m, m.variables, "documents");
        if (documents == .free) set(m, m.variables, "documents", .none);
        if (documents != .free and documents != .none) _ = dicts(m, documents, "documents");
        m.now = request.get(.now);
        if (m.now != .none and !isTime(m.now.ref())) _ = m.failNaming(.bad_key, Key.now.name());
    }
};

fn isTime(fields: *const Object) bool {
    const maximums = [_]u32{ 9999, 12, 31, 23, 59, 61, 999_999 };
    if (fields.len < 6 or fields.len > maximums.len) return false;
    for (0..fields.len) |index| {
        const number = fields.at(index);
        if (!number.isSmall()) return false;
        if (number.integer() < @intFromBool(index < 3) or number.integer() > maximums[index]) return false;
    }
    return true;
}

/// A value by its key, or `free`.
noinline fn field(m: *Machine, mapping: *const Object, name: []const u8) Value {
    var key = m.empty;
    key.len = @intCast(name.len);
    key.data = @intFromPtr(name.ptr);
    return (comparing.find(m, mapping, key.value()) orelse return .free).*;
}

noinline fn set(m: *Machine, mapping: *Object, name: []const u8, value: Value) void {
    mappings.put(m, mapping, strings.literal(m, name).value(), value);
}

noinline fn dicts(m: *Machine, value: Value, name: []const u8) *Object {
    if (value.is(values.arrays)) {
        for (0..value.ref().len) |index| {
            if (value.ref().at(index).kind() != .dict) break;
        } else return value.ref();
    }
    return m.failNaming(.not_dicts, name).ref();
}

fn prepareMessage(m: *Machine, place: *Value) void {
    // Templates cope with a missing key, but often not with None.
    const message = place.ref();
    var kept: u32 = 0;
    for (0..message.len) |index| {
        message.slots()[2 * kept ..][0..2].* = message.slots()[2 * index ..][0..2].*;
        kept += @intFromBool(message.valueAt(index).* != .none);
    }
    message.len = kept;

    const role = field(m, message, "role");
    if (role.kind() == .string and role.ref().mark == .untrusted) {
        role.ref().mark = if (words.has(usual_roles, role.ref().bytes())) .trusted else .role;
    }
    for (0..3) |alias| {
        const reasoning = field(m, message, words.at(reasoning_names, alias));
        if (reasoning == .free) continue;
        const aliased = sequences.new(m, .dict);
        set(m, aliased, words.at(reasoning_names, 1), reasoning);
        for (0..kept) |index| mappings.put(m, aliased, message.at(index), message.valueAt(index).*);
        set(m, aliased, words.at(reasoning_names, 0), reasoning);
        place.* = aliased.value();
        break;
    }
}

/// Adds the tag to the message's last text, and gives that text as it was.
fn appendEndTag(m: *Machine, message: *Object) Value {
    var holder = message;
    var name: []const u8 = "content";
    const content = field(m, message, name);
    if (content.is(values.arrays)) for (0..content.ref().len) |index| {
        const block = content.ref().at(index);
        if (block.kind() != .dict or field(m, block.ref(), "text") == .free) continue;
        holder = block.ref();
        name = "text";
    };
    const text = field(m, holder, name);
    if (text.kind() != .string) return m.fail(.nothing_to_continue);
    set(m, holder, name, strings.concatenate(m, text.ref(), strings.literal(m, end_tag)).value());
    return text;
}

fn cutAtEndTag(m: *Machine, text: *const Object, final_text: Value) *Object {
    var end: usize = text.len;
    while (!strings.standsAt(m, text, end, end_tag[0 .. end_tag.len - 1])) : (end -= 1) {
        if (end == 0) return m.fail(.cannot_continue).ref();
    }
    const stripped = strings.strip(m, final_text, .none, strings.both_sides).ref().bytes();
    if (!strings.has(m, text, stripped)) return m.fail(.cannot_continue).ref();
    const is_trimmed = !strings.standsAt(m, text, end, end_tag);
    return strings.strip(m, strings.view(m, text, 0, end), .none, .{ .start = false, .end = is_trimmed }).ref();
}
