//! Every way in which a call can fail, with its code in dottok.h and its message.

const features = @import("../features.zig");
const Feature = features.Feature;
const has = features.has;

pub const Error = error{
    OutputTooSmall,
    MemoryTooSmall,
    InvalidUtf8,
    UnknownId,
    NeedMoreText,
    NotFound,
    BadArgument,
    NotTok,
    IsJson,
    IsHtml,
    IsDraftTok,
    Truncated,
    Damaged,
    TooNew,
    Malformed,
    LimitFileSize,
    LimitVocabulary,
    LimitTokenSize,
    LimitSteps,
    LimitGrowth,
    LimitInputSize,
    LimitWork,
    NoUnknownToken,
    CannotStream,
    BudgetTooSmall,
    CannotTruncate,
    StrideTooLarge,
    NoMaxLength,
    NoPadToken,
    RaggedBatch,
    LimitOutputSize,
    LimitRows,
    NoChatTemplate,
    BadChatRequest,
    ChatFailed,
    ChatUnsupported,
    ChatRole,
    LimitChat,
    IsGzip,
    FeatureMissing,
};

pub const Code = i32;
pub const feature_missing: Code = 64;

/// Row `i` has code `i + 1`, so a new one goes at the end. A message is linked only into builds that can give it.
const table = [_]struct { Error, bool, []const u8 }{
    .{ error.OutputTooSmall, true, "the output buffer is too small: pass the size reported" },
    .{ error.MemoryTooSmall, true, "the memory is too small: pass the size reported" },
    .{ error.InvalidUtf8, true, "the text is not valid UTF-8: convert it" },
    .{ error.UnknownId, true, "an id is not in the vocabulary: check the tokenizer, or skip unknown ids" },
    .{ error.NeedMoreText, has(.budgets) or has(.model_inputs), "pass more of the text" },
    .{ error.NotFound, has(.names), "the token is not in the vocabulary" },
    .{ error.BadArgument, true, "an argument is out of range" },
    .{ error.NotTok, true, "this is not a .tok file: make one with dottok convert" },
    .{ error.IsJson, true, "this is JSON, not a .tok file: make one with dottok convert" },
    .{ error.IsHtml, true, "this is an HTML page, not a .tok file: check the URL" },
    .{ error.IsDraftTok, true, "this is Hugging Face's draft format, not a .tok file: make one with dottok convert" },
    .{ error.Truncated, true, "the .tok file is truncated: download or convert it again" },
    .{ error.Damaged, true, "the .tok file is damaged (wrong checksum or size): download or convert it again" },
    .{ error.TooNew, true, "the .tok file needs a newer reader: upgrade dottok" },
    .{ error.Malformed, true, "the .tok file is malformed: download or convert it again" },
    .{ error.LimitFileSize, true, "the .tok file is over the limit on file size: see docs/safety.md" },
    .{ error.LimitVocabulary, true, "the .tok file is over the limit on vocabulary size: see docs/safety.md" },
    .{ error.LimitTokenSize, true, "the .tok file is over the limit on token length: see docs/safety.md" },
    .{ error.LimitSteps, true, "the .tok file is over the limit on steps or automaton size: see docs/safety.md" },
    .{
        error.LimitGrowth,
        has(.replace) or has(.byte_chars),
        "the .tok file is over the limit on text growth: see docs/safety.md",
    },
    .{ error.LimitInputSize, true, "the input is over the limit of 1 GiB: split it" },
    .{ error.LimitWork, true, "the text is over the limit on regex and rewriting steps: split it" },
    .{
        error.NoUnknownToken,
        has(.unigram) or has(.wordpiece) or has(.wordlevel) or has(.length_max),
        "the text is not in the vocabulary, and the tokenizer has no unknown token",
    },
    .{
        error.CannotStream,
        has(.stream),
        "this decoder cannot stream (such as a regex Replace after Fuse): use decode",
    },
    .{
        error.BudgetTooSmall,
        has(.budgets) or has(.model_inputs),
        "the token budget is too small for the template, or for one character: raise it",
    },
    .{ error.CannotTruncate, has(.model_inputs), "the text to truncate is missing or too short: use longest_first" },
    .{
        error.StrideTooLarge,
        has(.budgets) or has(.model_inputs),
        "the stride or overlap is not below the length left for the text: lower it",
    },
    .{ error.NoMaxLength, has(.model_inputs), "the model states no maximum length: pass max_length" },
    .{
        error.NoPadToken,
        has(.model_inputs),
        "the tokenizer has no pad token: pass the id to pad with",
    },
    .{
        error.RaggedBatch,
        has(.model_inputs),
        "the rows differ in length: ask for padding, or truncate them all to one length",
    },
    .{
        error.LimitOutputSize,
        has(.model_inputs) or has(.parts) or has(.media) or has(.batch),
        "the output is over the limit of 2^28 numbers: ask for less at once",
    },
    .{ error.LimitRows, has(.model_inputs), "the output is over the limit of 2^24 rows: ask for less at once" },
    .{ error.NoChatTemplate, has(.chat), "the file has no such compiled chat template: run dottok convert on it" },
    .{ error.BadChatRequest, has(.chat), "the conversation or its options are not valid" },
    .{ error.ChatFailed, has(.chat), "the chat template refused this conversation" },
    .{ error.ChatUnsupported, has(.chat), "the chat template uses something that the core cannot run" },
    .{ error.ChatRole, has(.chat), "an unusual role would break a marker: pass it as trusted text" },
    .{ error.LimitChat, has(.chat), "the chat template is over a limit: see docs/safety.md" },
    .{ error.IsGzip, true, "this is a .tok.gz or other gzip, not a .tok file: unpack it" },
};

pub const errors = list: {
    var list: [table.len]Error = undefined;
    for (&list, table) |*item, row| item.* = row[0];
    break :list list;
};

comptime {
    const named_count = @typeInfo(Error).error_set.error_names.?.len;
    if (named_count != table.len + 1) @compileError("each error but FeatureMissing needs one row in `table`");
    if (table.len >= feature_missing) @compileError("codes from `feature_missing` up are taken");
}

pub fn code(err: Error) Code {
    for (errors, 1..) |candidate, number| if (candidate == err) return @intCast(number);
    return feature_missing;
}

pub fn check(number: Code) Error!void {
    if (number != 0) return errors[@intCast(number - 1)];
}

/// What stands before and after the name of a missing feature.
pub const lacking = .{ "this build lacks the feature '", "': add it to --features of dottok build or dottok package" };

/// NUL-terminated messages in the order of their codes: this is smaller than an array of pointers.
const messages = text: {
    var text: [:0]const u8 = "no error\x00";
    for (table) |row| text = text ++ (if (row[1]) row[2] else "") ++ "\x00";
    for (table.len + 1..feature_missing) |_| text = text ++ "\x00";
    for (@typeInfo(Feature).@"enum".field_names[0..Feature.file_count]) |name| {
        text = text ++ (if (has(@field(Feature, name))) "" else lacking[0] ++ name ++ lacking[1]) ++ "\x00";
    }
    break :text text;
};

pub fn message(number: Code) [*:0]const u8 {
    var seen: Code = 0;
    for (messages, 0..) |byte, at| {
        if (byte == 0) seen += 1 else if (seen == number) return messages[at..];
    }
    return "unknown status";
}

/// Refuses a file that breaks a rule of the format.
pub inline fn must(condition: bool) error{Malformed}!void {
    if (!condition) return error.Malformed;
}
