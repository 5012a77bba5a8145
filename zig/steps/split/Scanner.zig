//! Finds where one piece of a scanner family ends. This is the regex of docs/format.md, written out by hand.

const Scanner = @This();
const features = @import("../../features.zig");
const utf8 = @import("../../base/utf8.zig");
const CharTable = @import("../../tables/CharTable.zig");

/// In the order of their features.
pub const Family = enum { gpt2, cl100k, o200k, deepseek };
/// A bit for each family in this build.
pub const built_families: u8 = features.enabled >> @backingInt(features.Feature.scan_gpt2) & 0xF;

pub const letter = 1;
pub const number = 2;
pub const space = 4;
pub const upper = 8;
pub const lower = 16;
pub const letter_or_mark = 32;
pub const punctuation = 64;
pub const cjk = 128;
/// The class of the end of the text.
const nothing = 256;
pub const unlimited = 0xFFFFFFFF;

const ascii_classes = classes: {
    var classes: [128]u8 = undefined;
    for (&classes, 0..) |*class, byte| class.* = switch (byte) {
        'A'...'Z' => letter | letter_or_mark | upper,
        'a'...'z' => letter | letter_or_mark | lower,
        '0'...'9' => number,
        '\t'...'\r', ' ' => space,
        '!'...'/', ':'...'@', '['...'`', '{'...'~' => punctuation,
        else => 0,
    };
    break :classes classes;
};

text: []const u8,
chars: CharTable,
family: Family,
digits_max: u32,
contractions: bool,
whole_final_space: bool,
ascii_case: bool,

/// Known at compile time where the build has no such family, or no other.
pub inline fn is(scanner: *const Scanner, comptime family: Family) bool {
    const own = 1 << @backingInt(family);
    return built_families & own != 0 and (built_families == own or scanner.family == family);
}

inline fn classInline(scanner: *const Scanner, at: usize) CharTable.Classified {
    if (at == scanner.text.len) return .{ .value = nothing, .size = 0 };
    if (scanner.text[at] < 0x80) return .{ .value = ascii_classes[scanner.text[at]], .size = 1 };
    const char = scanner.chars.atWide(scanner.text, at);
    return .{ .value = char.value & 0xFF, .size = char.size };
}

inline fn classAt(scanner: *const Scanner, at: usize) CharTable.Classified {
    const both = scanner.classPacked(at);
    return .{ .value = both >> 3, .size = both & 7 };
}

/// One number, because WASM returns a pair through memory.
fn classPacked(scanner: *const Scanner, at: usize) u32 {
    const char = scanner.classInline(at);
    return char.value << 3 | char.size;
}

/// The end of the run of characters whose bits in `mask` are `wanted`.
fn run(shared: *const Scanner, from: usize, mask: u32, wanted: u32) usize {
    const scanner = if (features.fast) shared.* else shared;
    var at = from;
    while (true) {
        const char = if (features.fast) scanner.classInline(at) else scanner.classAt(at);
        if (char.value & (mask | nothing) != wanted) return at;
        at += char.size;
    }
}

inline fn isNewline(byte: u8) bool {
    return byte == '\n' or byte == '\r';
}

inline fn byteAt(scanner: *const Scanner, at: usize) u8 {
    return if (at < scanner.text.len) scanner.text[at] else 0;
}

/// The size of the contraction at `at`, or 0.
pub fn contraction(scanner: *const Scanner, at: usize) usize {
    if (!scanner.contractions or scanner.byteAt(at) != '\'') return 0;
    const fold: u8 = if (scanner.is(.gpt2)) 0 else 0x20;
    const first = scanner.byteAt(at + 1);
    const second = scanner.byteAt(at + 2);
    const folds_long_s = fold != 0 and !(features.has(.scan_ascii_case) and scanner.ascii_case);
    if (folds_long_s and first == 0xC5 and second == 0xBF) return 3; // The long s folds to "s".
    return switch (first | fold) {
        's', 't', 'm', 'd' => 2,
        'r', 'v' => if (second | fold == 'e') 3 else 0,
        'l' => if (second | fold == 'l') 3 else 0,
        else => 0,
    };
}

pub noinline fn pieceEnd(scanner: *const Scanner, start: usize) usize {
    const first = scanner.classAt(start);
    const after = start + first.size;
    const byte = scanner.text[start];
    if (byte == '\'' and !scanner.is(.o200k)) {
        const size = scanner.contraction(start);
        if (size != 0) return start + size;
    }
    if (first.value & number != 0) return scanner.digitsEnd(start);
    const second = scanner.classAt(after).value;
    if (scanner.is(.deepseek)) return scanner.deepseekEnd(start, first, second);
    const kinds = letter | number | space;
    if (scanner.is(.gpt2)) {
        const class = if (byte == ' ' and second != nothing) second else first.value;
        return if (class & space != 0) scanner.spaceEnd(start) else scanner.run(after, kinds, class & kinds);
    }
    const word: u32 = if (scanner.is(.o200k)) upper | lower else letter;
    if (first.value & word != 0 or (second & word != 0 and !isNewline(byte))) {
        if (!scanner.is(.o200k)) return scanner.run(after, letter, letter);
        const end = scanner.casedEnd(if (first.value & word != 0) start else after);
        return end + scanner.contraction(end);
    }
    if (first.value & kinds == 0 or (byte == ' ' and second & (kinds | nothing) == 0)) {
        return scanner.newlinesEnd(scanner.run(after, kinds, 0));
    }
    return scanner.spaceEnd(start);
}

fn digitsEnd(scanner: *const Scanner, start: usize) usize {
    var at = start;
    var left = scanner.digits_max;
    while (left > 0) : (left -= 1) {
        const char = scanner.classAt(at);
        if (char.value & number == 0) break;
        at += char.size;
    }
    return at;
}

fn newlinesEnd(scanner: *const Scanner, from: usize) usize {
    var at = from;
    while (isNewline(scanner.byteAt(at)) or (scanner.is(.o200k) and scanner.byteAt(at) == '/')) at += 1;
    return at;
}

/// Whitespace goes up to its last newline, or else leaves its last character for what follows.
noinline fn spaceEnd(scanner: *const Scanner, start: usize) usize {
    var at = start;
    var last = start;
    var newline_end: usize = 0;
    var char = scanner.classAt(at);
    while (true) {
        last = at;
        at += char.size;
        if (isNewline(scanner.text[last]) and !scanner.is(.gpt2)) newline_end = at;
        char = scanner.classAt(at);
        if (char.value & space == 0) break;
    }
    if (char.value == nothing and scanner.whole_final_space) return at;
    if (newline_end != 0) return newline_end;
    // DeepSeek has split out numbers and CJK before, so they end the text that its regex sees.
    const ends_text = char.value & (nothing | @as(u32, if (scanner.is(.deepseek)) number | cjk else 0)) != 0;
    return if (ends_text or last == start) at else last;
}

/// `U*V+`, or else `U+`: with no lowercase after the uppercase, the regex backs up to the last caseless character.
noinline fn casedEnd(scanner: *const Scanner, start: usize) usize {
    var at = start;
    var caseless_end: usize = 0;
    while (true) {
        const char = scanner.classInline(at);
        if (char.value & upper == 0) {
            if (char.value & lower != 0) return scanner.run(at + char.size, lower, lower);
            return if (caseless_end != 0) caseless_end else at;
        }
        at += char.size;
        if (char.value & lower != 0) caseless_end = at;
    }
}

/// No piece crosses the edge of a run of CJK.
noinline fn deepseekEnd(scanner: *const Scanner, start: usize, first: CharTable.Classified, second: u32) usize {
    const byte = scanner.text[start];
    const after = start + first.size;
    const side = first.value & cjk;
    const word = letter_or_mark | side;
    const leads_word = second & (letter_or_mark | cjk) == word and first.value & punctuation == 0 and !isNewline(byte);
    if (first.value & letter_or_mark != 0 or leads_word) return scanner.run(after, letter_or_mark | cjk, word);
    var at = after;
    if (byte < 0x80 and first.value == punctuation) {
        while (scanner.byteAt(at) | 0x20 >= 'a' and scanner.byteAt(at) | 0x20 <= 'z') at += 1;
        if (at != after) return at;
    }
    if (first.value & punctuation != 0 or (byte == ' ' and second & (punctuation | cjk) == punctuation)) {
        at = scanner.run(after, punctuation | cjk, punctuation | side);
        return if (side == 0) scanner.newlinesEnd(at) else at;
    }
    if (first.value & space != 0) return scanner.spaceEnd(start);
    // What no alternative matches is a gap, but its last character may lead a word.
    at = scanner.run(after, 0xFF, side);
    const leads_next = at != after and scanner.classAt(at).value & (letter_or_mark | cjk) == word;
    return if (leads_next) @max(utf8.previous(scanner.text, at), after) else at;
}
