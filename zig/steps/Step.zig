//! One step of a normalizer, pre-tokenizer or decoder, with its tables loaded and checked.
//!
//! Each kind is a file with the step's fields and these declarations:
//!
//!   lists     the lists that allow it
//!   feature   the flag that it needs, if any. A kind that checks several in `load` has `is_built` instead
//!   load      reads its arguments, if it has any
//!   apply     for a kind that changes a text, through a `Writer`
//!   next      for a kind that cuts a text into pieces
//!   grown     if its arguments alone can make a text many times longer

const Step = @This();
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const Writer = @import("../base/Writer.zig");
const bytes = @import("../base/bytes.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const File = @import("../format/File.zig");
const Loader = @import("../tables/Loader.zig");
const Arguments = @import("Arguments.zig");
const Error = status.Error;
const must = status.must;

/// The numbers are the operations of docs/format.md.
pub const Kind = union(enum(u8)) {
    replace: @import("rewrite/Replace.zig") = 1,
    prepend: @import("rewrite/Prepend.zig") = 2,
    strip: @import("rewrite/Strip.zig") = 3,
    map: @import("rewrite/Map.zig") = 4,
    unicode_form: @import("rewrite/UnicodeForm.zig") = 5,
    charsmap: @import("rewrite/Charsmap.zig") = 6,
    bytes_to_chars: @import("rewrite/BytesToChars.zig") = 7,
    chars_to_bytes: @import("rewrite/CharsToBytes.zig") = 8,
    join_word: @import("rewrite/JoinWord.zig") = 9,
    scan: @import("split/Scan.zig") = 16,
    split_classes: @import("split/SplitClasses.zig") = 17,
    split: @import("split/Split.zig") = 18,
    fixed_length: @import("split/FixedLength.zig") = 19,
    drop_repeats: @import("decoder/DropRepeats.zig") = 32,
    byte_fallback: @import("decoder/ByteFallback.zig") = 33,
    fuse: @import("decoder/Fuse.zig") = 34,
};

/// Which tokens a decoder's step applies to.
pub const Scope = enum { all, first, not_first, last, not_last };
pub const Cursor = @import("split/Cursor.zig");

kind: Kind,
scope: Scope,

const Operation = @typeInfo(Kind).@"union".tag_type.?;
const numbers_per_step = 8;

/// Whether this build has the kind, and the kind has the function.
inline fn offers(comptime T: type, comptime function: []const u8) bool {
    return comptime @hasDecl(T, function) and if (@hasDecl(T, "is_built")) T.is_built else features.has(T.feature);
}

/// Whether any step of this build changes a text.
pub const any_rewrites = for (@typeInfo(Kind).@"union".field_types) |T| {
    if (offers(T, "apply")) break true;
} else false;

pub inline fn splits(step: *const Step) bool {
    return switch (step.kind) {
        inline else => |*kind| offers(@TypeOf(kind.*), "next"),
    };
}

/// What a `replace` or a `split` looks for, unless that is a regex. Otherwise it is empty.
pub fn literal(step: *const Step) []const u8 {
    return switch (step.kind) {
        inline .replace, .split => |*kind| if (features.has(@TypeOf(kind.*).feature)) kind.matcher.literal else "",
        else => "",
    };
}

/// A quick look at a short text: false only if the step is sure to leave it as it is.
pub inline fn mayChange(step: *const Step, text: []const u8) bool {
    const wanted = if (features.fast) step.literal() else "";
    if (wanted.len < 2) return true;
    for (1..@max(text.len, 1)) |at| {
        if (bytes.load(u16, text.ptr + at - 1) == bytes.load(u16, wanted.ptr)) return true;
    }
    return false;
}

/// Leaves `text` as it is, or makes it a part of itself or a new text in scratch.
pub fn change(step: *const Step, work: *Work, text: *Text) Writer.Error!void {
    if (!any_rewrites) return;
    var writer: Writer = .init(work, text);
    switch (step.kind) {
        inline else => |*kind| if (offers(@TypeOf(kind.*), "apply")) try kind.apply(&writer) else unreachable,
    }
    return writer.commit();
}

/// The steps of a normalizer in turn, which stop at an empty text.
pub fn changeAll(steps: []const Step, work: *Work, text: *Text) Writer.Error!void {
    for (steps) |*step| if (text.bytes.len != 0) try step.change(work, text);
}

/// Fills `pieces` with the next ones, and returns how many. They come in batches so that look-ups can overlap.
/// `pieces` has room for more than a window of the vector scanners.
pub noinline fn nextPieces(
    step: *const Step,
    work: *Work,
    text: []const u8,
    cursor: *Cursor,
    pieces: []Text.Range,
) Error!usize {
    switch (step.kind) {
        inline else => |*kind| if (offers(@TypeOf(kind.*), "next")) return kind.next(work, text, cursor, pieces),
    }
    unreachable; // A step that the build lacks is refused at open.
}

pub fn memorySize(file: *const File) u64 {
    const count = @as(u64, file.count(.normalizer)) + file.count(.pre_tokenizer) + file.count(.decoder);
    return @as(u64, @min(count / numbers_per_step, 3 * limits.step_count_max)) * @sizeOf(Step) + 3 * Arena.alignment;
}

/// A bit for each operation that a list allows.
fn allowedIn(comptime list: File.Kind) u64 {
    var operations: u64 = 0;
    for (@typeInfo(Kind).@"union".field_types, @typeInfo(Operation).@"enum".field_values) |T, operation| {
        for (T.lists) |allowing| operations |= @as(u64, @intFromBool(list == allowing)) << operation;
    }
    return operations;
}

pub inline fn loadAll(loader: *Loader, comptime list: File.Kind) Error![]const Step {
    return loadList(loader, list, comptime allowedIn(list));
}

noinline fn loadList(loader: *Loader, list: File.Kind, allowed: u64) Error![]const Step {
    var arguments: Arguments = .{ .numbers = loader.file.numbers(list), .loader = loader };
    const count = arguments.numbers.count;
    try must(count % numbers_per_step == 0);
    if (count > limits.step_count_max * numbers_per_step) return error.LimitSteps;
    const steps = loader.arena.planned(Step, count / numbers_per_step, null);
    // What a text of this size can grow to.
    const sample_size = 256;
    var size: u64 = sample_size;
    for (steps) |*step| {
        const operation = arguments.next();
        try must(operation < 64 and allowed >> @intCast(operation) & 1 != 0);
        step.scope = try arguments.take(Scope);
        try must(step.scope == .all or (list == .decoder and operation < @backingInt(Operation.drop_repeats)));
        size = try step.load(@fromBackingInt(@intCast(operation)), &arguments, size);
        while (arguments.numbers.index % numbers_per_step != 0) try must(arguments.next() == 0);
        if (size > sample_size * limits.growth_max) return error.LimitGrowth;
    }
    return steps;
}

/// Returns what `size` bytes can grow to.
fn load(step: *Step, operation: Operation, arguments: *Arguments, size: u64) Error!u64 {
    switch (operation) {
        inline else => |tag| {
            const T = @FieldType(Kind, @tagName(tag));
            if (@hasDecl(T, "feature")) try arguments.loader.file.need(T.feature);
            step.kind = @unionInit(Kind, @tagName(tag), undefined);
            const kind = &@field(step.kind, @tagName(tag));
            if (@hasDecl(T, "load")) try kind.load(arguments);
            return if (@hasDecl(T, "grown")) kind.grown(size) else size;
        },
    }
}
