//! One step of a normalizer, pre-tokenizer or decoder, with its tables loaded and checked.

const Step = @This();
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const bytes = @import("../base/bytes.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const File = @import("../format/File.zig");
const CharTable = @import("../tables/CharTable.zig");
const Loader = @import("../tables/Loader.zig");
const Matcher = @import("../tables/Matcher.zig");
const Strings = @import("../tables/Strings.zig");
const Trie = @import("../tables/Trie.zig");
const Error = status.Error;
const must = status.must;

pub const Operation = enum(u32) {
    replace = 1,
    prepend,
    strip,
    map,
    unicode_form,
    charsmap,
    bytes_to_chars,
    chars_to_bytes,
    join_word,
    scan = 16,
    split_classes,
    split,
    fixed_length,
    drop_repeats = 32,
    byte_fallback,
    fuse,
};

pub const Scope = enum(u32) { all, first, not_first, last, not_last };
pub const Family = enum(u32) { gpt2, cl100k, o200k, deepseek };
pub const Behaviour = enum(u32) { removed, isolated, merged_with_previous, merged_with_next, contiguous };

pub const Arguments = extern union {
    raw: [6]u32,
    prepend: extern struct {
        text: u32,
        flags: packed struct(u32) { if_absent: bool, at_origin: bool, behind: bool, _: u29 },
    },
    strip: extern struct { chars: u32, left_max: u32, right_max: u32 },
    scan: extern struct {
        family: Family,
        chars: u32,
        digits_max: u32,
        options: packed struct(u32) { no_contractions: bool, whole_final_space: bool, _: u30 },
    },
    split: extern struct { matcher: [2]u32, behaviour: Behaviour, invert: u32 },
    fixed_length: u32,
    per_invalid_byte: u32,
};

operation: Operation,
scope: Scope,
arguments: Arguments,
// Each operation loads those of the following that it needs. The others are zeros.
text: []const u8,
matcher: Matcher,
chars: *const CharTable,
/// With `strings`, the `map`; or the decompositions.
mapping: *const CharTable,
strings: *const Strings,
trie: Trie,
cluster_states: []const u32,
/// A bit for each class that leads to the same cluster state from any.
resetting_classes: u32,

const number_count = 8;

pub inline fn splits(step: *const Step) bool {
    return @backingInt(step.operation) >= @backingInt(Operation.scan);
}

/// A quick look at a short text: false only if the step is sure to leave it as it is.
pub inline fn mayChange(step: *const Step, text: []const u8) bool {
    const literal = step.matcher.literal;
    if (!features.fast or literal.len < 2) return true;
    for (1..@max(text.len, 1)) |at| {
        if (bytes.load(u16, text.ptr + at - 1) == bytes.load(u16, literal.ptr)) return true;
    }
    return false;
}

pub fn memorySize(file: *const File) u64 {
    const count = @as(u64, file.count(.normalizer)) + file.count(.pre_tokenizer) + file.count(.decoder);
    return @as(u64, @min(count / number_count, 3 * limits.step_count_max)) * @sizeOf(Step) + 3 * Arena.alignment;
}

/// A bit for each operation that a list allows.
fn allowed(kind: File.Kind) u64 {
    return switch (kind) {
        .normalizer => 0xFE,
        .pre_tokenizer => 0xF00FE,
        else => 0x7_0000_038A,
    };
}

pub noinline fn loadAll(loader: *Loader, kind: File.Kind) Error![]const Step {
    var numbers = loader.file.numbers(kind);
    try must(numbers.count % number_count == 0);
    if (numbers.count > limits.step_count_max * number_count) return error.LimitSteps;
    const steps = loader.arena.planned(Step, numbers.count / number_count, 0);
    // In 1/256ths, rounded up.
    var growth: u64 = 256;
    for (steps) |*step| {
        const operation = numbers.next();
        const scope = numbers.next();
        try must(operation < 64 and allowed(kind) >> @intCast(operation) & 1 != 0);
        const is_scoped = kind == .decoder and operation < @backingInt(Operation.drop_repeats);
        try must(scope <= @as(u32, if (is_scoped) @backingInt(Scope.not_last) else 0));
        step.operation = @fromBackingInt(operation);
        step.scope = @fromBackingInt(scope);
        numbers.fill(&step.arguments.raw);
        for (step.arguments.raw[try step.load(loader)..]) |unused| try must(unused == 0);
        if (step.operation == .bytes_to_chars) growth *= 2;
        if (step.operation == .replace) {
            growth = @max(growth, growth * step.text.len / @max(step.matcher.literal.len, 1));
        }
        if (growth > 256 * limits.growth_max) return error.LimitGrowth;
    }
    return steps;
}

/// Returns how many arguments the operation has.
fn load(step: *Step, loader: *Loader) Error!usize {
    const file = loader.file;
    const arguments = &step.arguments.raw;
    switch (step.operation) {
        .replace => {
            try file.need(.replace);
            try step.loadMatcher(loader);
            step.text = try loader.text(arguments[2]);
            return 3;
        },
        .prepend => {
            try file.need(.prepend);
            step.text = try loader.text(arguments[0]);
            try must(arguments[1] < 8);
            return 2;
        },
        .strip => {
            try file.need(.strip);
            step.chars = try loader.chars(arguments[0]);
            return 3;
        },
        .map => {
            try file.need(.char_map);
            try step.loadMapping(loader, arguments[0], arguments[1]);
            return 2;
        },
        .unicode_form => {
            try file.need(.unicode_forms);
            step.chars = try loader.chars(arguments[0]);
            try step.loadMapping(loader, arguments[1], arguments[2]);
            if (arguments[3] == 0) return 3;
            try file.need(.compose);
            step.trie = try loader.trie(arguments[3], 0x10FFFF);
            return 4;
        },
        .charsmap => {
            try file.need(.charsmap);
            step.chars = try loader.chars(arguments[0]);
            step.strings = try loader.strings(arguments[2]);
            step.trie = try loader.trie(arguments[1], step.strings.count());
            if (arguments[3] != 0) {
                const states = try loader.numbers(arguments[3]);
                try must(states.len != 0 and states.len % 32 == 0);
                step.resetting_classes = 0xFFFFFFFF;
                for (states, 0..) |entry, index| {
                    try must(entry / 2 < states.len / 32);
                    if (entry / 2 != states[index % 32] / 2) {
                        step.resetting_classes &= ~(@as(u32, 1) << @truncate(index));
                    }
                }
                step.cluster_states = states;
            }
            return 4;
        },
        .bytes_to_chars, .chars_to_bytes => {
            try file.need(.byte_chars);
            return 0;
        },
        .join_word => {
            try file.need(.decoder_steps);
            if (arguments[0] != 0) step.text = try loader.text(arguments[0]);
            return 1;
        },
        .scan => {
            try must(arguments[0] < 4 and arguments[3] < 4);
            switch (step.arguments.scan.family) {
                .gpt2 => try file.need(.scan_gpt2),
                .cl100k => try file.need(.scan_cl100k),
                .o200k => try file.need(.scan_o200k),
                .deepseek => try file.need(.scan_deepseek),
            }
            step.chars = try loader.chars(arguments[1]);
            return 4;
        },
        .split_classes => {
            try file.need(.split_classes);
            step.chars = try loader.chars(arguments[0]);
            return 1;
        },
        .split => {
            try file.need(.split);
            try step.loadMatcher(loader);
            try must(arguments[2] < 5 and arguments[3] < 2);
            return 4;
        },
        .fixed_length => {
            try file.need(.fixed_length);
            try must(arguments[0] != 0);
            return 1;
        },
        .byte_fallback => {
            try file.need(.byte_fallback);
            try must(arguments[0] < 2);
            return 1;
        },
        .drop_repeats, .fuse => return 0,
    }
}

fn loadMatcher(step: *Step, loader: *Loader) Error!void {
    const kind, const reference = step.arguments.raw[0..2].*;
    if (kind == 1) {
        try loader.file.need(.regex);
        step.matcher.automaton = try loader.automaton(reference);
    } else {
        step.matcher.literal = try loader.text(reference);
        try must(kind == 0 and step.matcher.literal.len != 0);
    }
}

fn loadMapping(step: *Step, loader: *Loader, chars: u32, strings: u32) Error!void {
    step.mapping = try loader.chars(chars);
    step.strings = try loader.strings(strings);
    try must(step.mapping.value_max <= step.strings.count());
}
