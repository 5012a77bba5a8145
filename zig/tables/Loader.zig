//! Builds the structures that references name, each only once, however many steps share it.

const Loader = @This();
const Arena = @import("../base/Arena.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const utf8 = @import("../base/utf8.zig");
const File = @import("../format/File.zig");
const Numbers = @import("../format/Numbers.zig");
const Automaton = @import("Automaton.zig");
const CharTable = @import("CharTable.zig");
const Strings = @import("Strings.zig");
const Trie = @import("Trie.zig");
const Error = status.Error;

/// What has been built from one section; all zeros at first.
const Built = struct { numbers: ?[*]const u32, chars: ?*const CharTable, strings: ?*const Strings };

file: *File,
arena: *Arena,
built: []Built,

pub fn memorySize(file: *const File) u64 {
    var size: u64 = Arena.alignment;
    for (1..file.descriptors.len + 1) |reference| {
        size += @sizeOf(Built);
        if (!file.isTable(reference)) continue;
        // Which structure a section is part of is not known yet, so there is room for each.
        const section = file.numbersAt(reference);
        size += 8 * @as(u64, section.count) + 5 * Arena.alignment + CharTable.memorySize(section);
    }
    return size;
}

pub fn init(file: *File, arena: *Arena) Loader {
    return .{ .file = file, .arena = arena, .built = arena.planned(Built, file.descriptors.len, 0) };
}

inline fn table(loader: *Loader, reference: u32) Error!Numbers {
    try status.must(loader.file.isTable(reference));
    return loader.file.numbersAt(reference);
}

pub fn readAll(loader: *Loader, section: Numbers) []const u32 {
    var reader = section;
    const all = loader.arena.planned(u32, reader.count, null);
    reader.fill(all);
    return all;
}

pub inline fn numbers(loader: *Loader, reference: u32) Error![]const u32 {
    var all: []const u32 = undefined;
    try loader.readTable(reference, &all);
    return all;
}

fn readTable(loader: *Loader, reference: u32, all: *[]const u32) Error!void {
    const section = try loader.table(reference);
    const built = &loader.built[reference - 1];
    if (built.numbers == null) built.numbers = loader.readAll(section).ptr;
    all.* = built.numbers.?[0..section.count];
}

fn tableBytes(loader: *Loader, reference: u32) Error![]const u8 {
    const section = try loader.table(reference);
    try status.must(File.isPlain(section.width, section.flags));
    return section.data[0..section.count];
}

/// It must be UTF-8: the cache's keys rely on that, and nothing repairs what a decoder's last steps put in.
pub fn text(loader: *Loader, reference: u32) Error![]const u8 {
    const all = try loader.tableBytes(reference);
    if (all.len > limits.token_size_max) return error.LimitTokenSize;
    try status.must(utf8.validSize(all) == all.len);
    return all;
}

pub inline fn chars(loader: *Loader, reference: u32) Error!*const CharTable {
    return loader.validChars(reference) orelse error.Malformed;
}

fn validChars(loader: *Loader, reference: u32) ?*const CharTable {
    if (!loader.file.isTable(reference) or !loader.file.isTable(reference + 1)) return null;
    const built = &loader.built[reference - 1];
    if (built.chars == null) {
        const made = &loader.arena.planned(CharTable, 1, null)[0];
        const lengths, const values = .{ loader.file.numbersAt(reference), loader.file.numbersAt(reference + 1) };
        made.build(loader.arena, lengths, values) catch return null;
        built.chars = made;
    }
    return built.chars;
}

pub fn strings(loader: *Loader, reference: u32) Error!*const Strings {
    const sizes = try loader.table(reference);
    const built = &loader.built[reference - 1];
    if (built.strings == null) {
        const made = loader.arena.planned(Strings, 1, null);
        made[0] = try .build(loader.arena, sizes, try loader.tableBytes(reference + 1));
        built.strings = &made[0];
    }
    return built.strings.?;
}

pub fn trie(loader: *Loader, result: *Trie, reference: u32, value_max: usize) Error!void {
    for ([_]*[]const u32{ &result.edge_ends, &result.labels, &result.targets, &result.values }, 0..) |part, index| {
        try loader.readTable(reference +% @as(u32, @intCast(index)), part);
    }
    try result.validate(value_max);
}

pub fn automaton(loader: *Loader, result: *Automaton, reference: u32) Error!void {
    result.classes = (try loader.chars(reference)).*;
    try loader.readTable(reference + 2, &result.starts);
    try loader.readTable(reference + 3, &result.transitions);
    try result.validate();
}
