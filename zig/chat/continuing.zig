//! `continue_final_message`, as `transformers` does it: a tag goes after the text, and the prompt is cut at the tag.

const Machine = @import("Machine.zig");
const comparing = @import("comparing.zig");
const fields = @import("fields.zig");
const reasoning_names = @import("Conversation.zig").reasoning_names;
const strings = @import("strings.zig");
const values = @import("value.zig");
const words = @import("words.zig");
const Object = values.Object;
const Value = values.Value;

/// Whether its space survives shows whether the template trims.
const end_tag = "CONTINUE_FINAL_MESSAGE_TAG ";

/// Adds the tag to the last text of the message's field, and gives that text as it was.
pub fn appendTag(m: *Machine, message: *Object, field_name: []const u8) Value {
    var holder = message;
    var name = field_name;
    const content = fields.get(m, message, name);
    if (content.is(values.arrays)) for (0..content.ref().len) |index| {
        const block = content.ref().at(index);
        if (block.kind() != .dict or fields.get(m, block.ref(), "text") == .free) continue;
        holder = block.ref();
        name = "text";
    };
    const text = fields.get(m, holder, name);
    if (text.kind() != .string) return m.failNaming(.nothing_to_continue, field_name);
    const tagged = strings.concatenate(m, text.ref(), strings.literal(m, end_tag)).value();
    if (words.has(reasoning_names, name)) for (0..3) |index| {
        const alias = words.at(reasoning_names, index);
        if (comparing.equal(m, text, fields.get(m, holder, alias))) fields.set(m, holder, alias, tagged);
    };
    fields.set(m, holder, name, tagged);
    return text;
}

pub fn cutAtTag(m: *Machine, text: *const Object, final_text: Value) *Object {
    var end: usize = text.len;
    while (!strings.standsAt(m, text, end, end_tag[0 .. end_tag.len - 1])) : (end -= 1) {
        if (end == 0) return m.fail(.cannot_continue).ref();
    }
    const stripped = strings.strip(m, final_text, .none, strings.both_sides).ref().bytes();
    if (!strings.has(m, text, stripped)) return m.fail(.cannot_continue).ref();
    const is_trimmed = !strings.standsAt(m, text, end, end_tag);
    return strings.strip(m, strings.view(m, text, 0, end), .none, .{ .start = false, .end = is_trimmed }).ref();
}
