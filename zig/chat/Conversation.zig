//! Prepares the messages for a template, and follows some of them into the prompt.
//!
//! A message is followed by a label in the marks of its bytes. That shows where each turn starts, and whether the template
//! has dropped a message whose role it doesn't know.

const Conversation = @This();
const raw = @import("../base/bytes.zig");
const Machine = @import("Machine.zig");
const cursors = @import("cursors.zig");
const fields = @import("fields.zig");
const mappings = @import("mappings.zig");
const sequences = @import("sequences.zig");
const strings = @import("strings.zig");
const values = @import("value.zig");
const words = @import("words.zig");
const Mark = values.Mark;
const Object = values.Object;
const Turn = @import("prompt.zig").Turn;
const Value = values.Value;

const usual_roles = "user assistant model system developer tool function ipython observation";
const Role = enum(usize) { user, assistant, model, system, developer, _ };

pub const reasoning_names = "reasoning_content thinking reasoning";
const reply_fields = reasoning_names ++ " content";

/// Turns take the labels from 1 to this in rotation, and messages that may be dropped take the rest.
const turn_label_count = 15;

/// The control tokens that an assistant's own text may spell, and their first bytes.
reply_markers: *Object,
first_bytes: []const u8,
/// With room for every message, if turns are wanted.
turns: ?[*]Turn,
turn_count: usize = 0,
located_count: usize = 0,
/// By label: a message that the prompt has yet to show.
unseen: [Mark.label_count]Value = @splat(.free),

/// Changes the list and its messages in place, but for those from `dropped_start` to `dropped_end`.
pub fn prepare(conversation: *Conversation, m: *Machine, messages: *Object, dropped_start: usize, dropped_end: usize) void {
    for (messages.slots()[0..messages.len], 0..) |*place, index| {
        if (index >= dropped_start and index < dropped_end) continue;
        const message = place.ref();
        dropNone(message);
        const role = fields.get(m, message, "role");
        if (role.kind() != .string) {
            _ = m.failAt(.no_role, place.*);
            return;
        }
        const role_index = words.find(usual_roles, role.ref().bytes());
        const known: Role = @fromBackingInt(role_index);
        var role_mark = role.ref().mark;
        if (role_mark == .untrusted) role_mark = if (role_index == words.absent) .role else .trusted;

        var label: usize = 0;
        if (conversation.turns) |turns| {
            const is_first = conversation.turn_count == 0 and known != .system and known != .developer;
            if (is_first or known == .user) {
                label = 1 + conversation.turn_count % turn_label_count;
                turns[conversation.turn_count] = .{ .message = @intCast(index), .start = 0 };
                conversation.turn_count += 1;
            }
        }
        // For the usual roles `apply_chat_template` does as `transformers` does, even where that drops one.
        const is_exempt = role_index <= if (conversation.turns == null) words.absent - 1 else @backingInt(Role.assistant);
        if (!is_exempt and !cursors.contains(m, m.program.texts.value(), role)) {
            label = turn_label_count + 1 + index % (Mark.label_count - turn_label_count - 1);
        }
        const has_text = label != 0 and addLabel(place.*, label) > role.ref().len;
        role.ref().mark = role_mark;

        if (known == .assistant or known == .model) conversation.trustMarkersIn(m, message, reply_fields);
        place.* = withAliases(m, message).value();
        if (has_text) conversation.unseen[label] = place.*;
    }
}

/// Notes that a part of the prompt has this mark.
pub fn see(conversation: *Conversation, mark: Mark, part_index: usize) void {
    const label = mark.label();
    conversation.unseen[label] = .free;
    if (label == 0 or label > turn_label_count) return;
    // A turn with no text leaves no label, so the next few are looked for too.
    const skipped = (label - 1 + turn_label_count - conversation.located_count % turn_label_count) % turn_label_count;
    if (skipped > turn_label_count / 2) return;
    const end = @min(conversation.turn_count, conversation.located_count + skipped + 1);
    while (conversation.located_count < end) : (conversation.located_count += 1) {
        conversation.turns.?[conversation.located_count].start = @intCast(part_index);
    }
}

pub fn checkSeen(conversation: *const Conversation, m: *Machine) void {
    for (conversation.unseen[turn_label_count + 1 ..]) |message| {
        if (message == .free or !m.ok()) continue;
        const role = fields.get(m, message.ref(), "role");
        _ = m.failAt(.dropped, message);
        if (role.kind() == .string and role.ref().mark != .rope) m.detail = role.ref().bytes();
    }
}

/// Templates cope with a missing key, but often not with None.
fn dropNone(message: *Object) void {
    var kept: u32 = 0;
    for (0..message.len) |index| {
        message.slots()[2 * kept ..][0..2].* = message.slots()[2 * index ..][0..2].*;
        kept += @intFromBool(message.valueAt(index).* != .none);
    }
    message.len = kept;
}

/// Gives the size of the strings, which are as the request's reader made them.
fn addLabel(value: Value, label: usize) usize {
    if (value.kind() == .string) {
        value.ref().mark = value.ref().mark.withLabel(label);
        return value.ref().len;
    }
    var size: usize = 0;
    if (value.is(values.arrays | values.mappings)) for (0..value.ref().len) |index| {
        size += addLabel(value.ref().inner(index), label);
    };
    return size;
}

fn withAliases(m: *Machine, message: *Object) *Object {
    for (0..3) |alias| {
        const reasoning = fields.get(m, message, words.at(reasoning_names, alias));
        if (reasoning == .free) continue;
        const aliased = sequences.new(m, .dict);
        fields.set(m, aliased, words.at(reasoning_names, 1), reasoning);
        for (0..message.len) |index| mappings.put(m, aliased, message.at(index), message.valueAt(index).*);
        fields.set(m, aliased, words.at(reasoning_names, 0), reasoning);
        return aliased;
    }
    return message;
}

/// In the fields of these names, and in the text of their parts.
fn trustMarkersIn(conversation: *const Conversation, m: *Machine, holder: *Object, names: []const u8) void {
    for (0..holder.len) |index| {
        const key, const place = .{ holder.at(index), holder.valueAt(index) };
        if (conversation.reply_markers.len == 0 or key.kind() != .string or !words.has(names, key.ref().bytes())) continue;
        if (place.kind() == .string) place.* = conversation.trustMarkers(m, place.ref()).value();
        if (place.is(values.arrays)) for (0..place.ref().len) |part_index| {
            const part = place.ref().at(part_index);
            if (part.kind() == .dict) conversation.trustMarkersIn(m, part.ref(), "text thinking");
        };
    }
}

fn trustMarkers(conversation: *const Conversation, m: *Machine, text: *Object) *Object {
    const markers = conversation.reply_markers;
    var whole = &m.empty;
    var copied: usize = 0;
    var at: usize = 0;
    while (m.ok()) : (at += 1) {
        at = raw.skipUntil(text.bytes(), @max(at, copied), conversation.first_bytes);
        if (at >= text.len) break;
        for (markers.slots()[0..markers.len]) |marker| {
            if (!strings.standsAt(m, text, at, marker.ref().bytes())) continue;
            whole = strings.concatenate(m, strings.concatenate(m, whole, strings.view(m, text, copied, at).ref()), marker.ref());
            copied = at + marker.ref().len;
            break;
        }
    }
    return if (copied == 0) text else strings.concatenate(m, whole, strings.view(m, text, copied, text.len).ref());
}
