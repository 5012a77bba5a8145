//! Every way in which a call can fail, with its code in dottok.h and its message.

const features = @import("../features.zig");
const Feature = features.Feature;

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
    FeatureMissing,
};

pub const Code = i32;
pub const feature_missing: Code = 64;

/// Row `i` has code `i + 1`. A message is linked only into builds that can give it.
const table = [_]struct { Error, ?Feature, []const u8 }{
    .{ error.OutputTooSmall, null, "the output buffer is too small: pass the size reported" },
    .{ error.MemoryTooSmall, null, "the memory is too small: pass the size reported" },
    .{ error.InvalidUtf8, null, "the text is not valid UTF-8: convert it" },
    .{ error.UnknownId, null, "an id is not in the vocabulary: check the tokenizer, or skip unknown ids" },
    .{ error.NeedMoreText, .budgets, "pass more of the text" },
    .{ error.NotFound, .names, "the token is not in the vocabulary" },
    .{ error.BadArgument, null, "an argument is out of range" },
    .{ error.NotTok, null, "this is not a .tok file: make one with dottok convert" },
    .{ error.IsJson, null, "this is JSON, not a .tok file: make one with dottok convert" },
    .{ error.IsHtml, null, "this is an HTML page, not a .tok file: check the URL" },
    .{ error.IsDraftTok, null, "this is Hugging Face's draft format, not a .tok file: make one with dottok convert" },
    .{ error.Truncated, null, "the .tok file is truncated: download or convert it again" },
    .{ error.Damaged, null, "the .tok file is damaged (wrong checksum or size): download or convert it again" },
    .{ error.TooNew, null, "the .tok file needs a newer reader: upgrade dottok" },
    .{ error.Malformed, null, "the .tok file is malformed: download or convert it again" },
    .{ error.LimitFileSize, null, "the .tok file is over the limit on file size: see docs/limits.md" },
    .{ error.LimitVocabulary, null, "the .tok file is over the limit on vocabulary size: see docs/limits.md" },
    .{ error.LimitTokenSize, null, "the .tok file is over the limit on token length: see docs/limits.md" },
    .{ error.LimitSteps, null, "the .tok file is over the limit on steps or automaton size: see docs/limits.md" },
    .{ error.LimitGrowth, null, "the .tok file is over the limit on text growth: see docs/limits.md" },
    .{ error.LimitInputSize, null, "the input is over the limit of 1 GiB: split it" },
    .{ error.LimitWork, null, "the text is over the limit on regex and rewriting steps: split it" },
    .{ error.NoUnknownToken, null, "the text is not in the vocabulary, and the tokenizer has no unknown token" },
    .{ error.CannotStream, .stream, "this decoder cannot stream (such as a regex Replace after Fuse): use decode" },
    .{ error.BudgetTooSmall, null, "the token budget is below the template's own size: raise it" },
    .{ error.CannotTruncate, .model_inputs, "the text to truncate is missing or too short: use longest_first" },
    .{ error.StrideTooLarge, .model_inputs, "the stride is not below the length left for the text: lower it" },
    .{ error.NoMaxLength, .model_inputs, "the tokenizer has no stored length: pass max_length" },
    .{ error.NoPadToken, .model_inputs, "the tokenizer has no pad token: convert it from a folder that names one" },
    .{ error.RaggedBatch, .model_inputs, "the rows differ in length: ask for padding or truncation" },
};

const errors = list: {
    var list: [table.len]Error = undefined;
    for (&list, table) |*item, row| item.* = row[0];
    break :list list;
};

pub fn code(err: Error) Code {
    for (errors, 1..) |candidate, number| if (candidate == err) return @intCast(number);
    return feature_missing;
}

pub fn check(number: Code) Error!void {
    if (number != 0) return errors[@intCast(number - 1)];
}

/// NUL-terminated messages in the order of their codes: this is smaller than an array of pointers.
const messages = text: {
    var text: [:0]const u8 = "no error\x00";
    for (table) |row| text = text ++ (if (row[1] == null or features.has(row[1].?)) row[2] else "") ++ "\x00";
    for (table.len + 1..feature_missing) |_| text = text ++ "\x00";
    for (@typeInfo(Feature).@"enum".field_names[0..Feature.file_count]) |name| {
        const lacking = "this build lacks the feature '" ++ name ++ "': make one with dottok build";
        text = text ++ (if (features.has(@field(Feature, name))) "" else lacking) ++ "\x00";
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
