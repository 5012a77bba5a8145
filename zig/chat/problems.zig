//! Every way in which a render can fail, with its status and its message.

const status = @import("../base/status.zig");
const words = @import("words.zig");

pub const too_old_message = "this .tok is too old for this call: run dottok convert OLD.tok -o NEW.tok";

pub const Problem = enum(u32) {
    none,
    needs_memory,
    malformed,
    invalid_utf8,
    too_new,
    no_template,
    no_such_template,
    bad_tree,
    too_old,
    unknown_key,
    wrong_option,
    no_time,
    no_role,
    dropped,
    tools_unread,
    no_generation,
    not_dicts,
    no_messages,
    taken_variable,
    excluded,
    nothing_to_continue,
    cannot_continue,
    raised,
    undefined,
    wrong_type,
    prints_opaque,
    bad_value,
    unsupported,
    unsupported_use,
    broken_marker,
    limit_steps,
    limit_depth,
    limit_memory,

    pub fn code(problem: Problem) status.Code {
        return codes[@backingInt(problem)];
    }

    /// A message has `%` for the detail, `@` for the place, `$` for the type that was wanted, and `~` for the words
    /// "the chat template ".
    pub fn message(problem: Problem) []const u8 {
        return words.between(messages, '\n', @backingInt(problem));
    }
};

const see_limits = ": see docs/safety.md";

fn describe(problem: Problem) struct { status.Error, []const u8 } {
    return switch (problem) {
        .none, .needs_memory => .{ error.MemoryTooSmall, "" },
        .malformed => .{ error.Malformed, "~in this .tok is malformed: convert it again" },
        .invalid_utf8 => .{ error.InvalidUtf8, "the text is not valid UTF-8: convert it" },
        .too_new => .{ error.ChatUnsupported, "~in this .tok needs a newer reader: upgrade dottok" },
        .no_template => .{
            error.NoChatTemplate,
            "this tokenizer has no chat template: convert the model's whole folder, or add one with --chat-template",
        },
        .no_such_template => .{ error.NoChatTemplate, "no chat template is named '%': dottok info lists them, and dottok convert --chat-template stores source" },
        .bad_tree => .{ error.BadChatRequest, "the conversation's value tree is malformed" },
        .too_old => .{ error.NoChatTemplate, too_old_message },
        .unknown_key => .{ error.BadChatRequest, "the option '%' is unknown" },
        .wrong_option => .{ error.BadChatRequest, "the option '%' must be of type $" },
        .no_time => .{ error.BadChatRequest, "the option 'now' must be the local time" },
        .no_role => .{ error.BadChatRequest, "the message@ has no role: pass one such as 'user'" },
        .dropped => .{ error.ChatFailed, "~drops the message@ for its role '%': pass one such as 'user'" },
        .tools_unread => .{ error.ChatFailed, "~never reads the tools: pass none, or convert with --chat-template" },
        .no_generation => .{
            error.ChatFailed,
            "~has no generation block for the assistant's mask: convert with --chat-template",
        },
        .not_dicts => .{ error.BadChatRequest, "% must be a list of dicts" },
        .no_messages => .{ error.BadChatRequest, "messages is empty: pass at least one" },
        .taken_variable => .{ error.BadChatRequest, "variables must not set '%': pass it as an argument" },
        .excluded => .{ error.BadChatRequest, "continue_final_message and % exclude each other: pass only one" },
        .nothing_to_continue => .{
            error.BadChatRequest,
            "continue_final_message needs a final message with text to continue in '%'",
        },
        .cannot_continue => .{
            error.ChatFailed,
            "continue_final_message can't be used: the chat template drops or changes the final message",
        },
        .raised => .{ error.ChatFailed, "~failed@: %" },
        .undefined => .{ error.ChatFailed, "~failed@: it wants a value of type $, and '%' is undefined" },
        .wrong_type => .{ error.ChatFailed, "~failed@: it wants a value of type $, not %" },
        .prints_opaque => .{ error.ChatFailed, "~failed@: it prints a value of type %, which is not JSON serializable" },
        .bad_value => .{ error.ChatFailed, "~failed@: wrong %" },
        .unsupported => .{ error.ChatUnsupported, "~uses %, which the core can't run" },
        .unsupported_use => .{ error.ChatUnsupported, "~uses a value of type % in a way which the core can't run" },
        .broken_marker => .{
            error.ChatRole,
            "~builds the marker % from a role that is not a usual one: if the role is your own, pass it as trusted",
        },
        .limit_steps => .{ error.LimitChat, "~is over the limit on steps" ++ see_limits },
        .limit_depth => .{ error.LimitChat, "~or its input is over the limit on depth and recursion" ++ see_limits },
        .limit_memory => .{ error.LimitChat, "~is over the limit on memory" ++ see_limits },
    };
}

const count = @typeInfo(Problem).@"enum".field_names.len;

const codes = list: {
    @setEvalBranchQuota(10_000);
    var list: [count]u8 = @splat(0);
    for (list[1..], 1..) |*item, number| item.* = status.code(describe(@fromBackingInt(@as(u32, number)))[0]);
    break :list list;
};

const messages = text: {
    var text: []const u8 = "";
    for (0..count) |number| text = text ++ describe(@fromBackingInt(@as(u32, number)))[1] ++ "\n";
    break :text text;
};
