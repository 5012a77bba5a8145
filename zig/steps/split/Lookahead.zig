//! A copy of the text ahead of the scanner, in which every byte tells its character's class. ASCII stands for itself,
//! and each byte of a character of two or three is a `Code`.

const Lookahead = @This();
const features = @import("../../features.zig");
const bytes = @import("../../base/bytes.zig");
const masks = @import("../../base/masks.zig");
const Scanner = @import("Scanner.zig");

/// It has the form of a continuation byte. With no class set, only the plain scanner can judge the character.
pub const Code = packed struct(u8) {
    /// It is not the character's first byte.
    inner: bool = false,
    mark: bool = false,
    /// In o200k a letter that counts as both upper and lower case; in DeepSeek, CJK.
    special: bool = false,
    upper: bool = false,
    other: bool = false,
    letter: bool = false,
    form: u2 = 0b10,
};

/// For each class of `Scanner`, the codes of a character's first byte and of its later ones.
pub const Codes = [if (has_codes) 256 else 0][2]Code;

/// Without this, no code has a class.
pub const has_codes = features.fast and bytes.simd;
pub const window_size = 64;
const size_max = 1024;

/// The copy is of `text[start..end]`, and of a window past the end of the text. At first `end` is 0.
start: usize,
end: usize,
copy: [size_max + window_size]u8,

pub fn codesOf(family: Scanner.Family, codes: *Codes) void {
    for (codes, 0..) |*pair, class| {
        const code = &pair[0];
        const is_letter = class & Scanner.letter != 0;
        code.* = .{ .letter = is_letter, .other = !is_letter };
        if (family == .o200k) {
            const case = class & (Scanner.upper | Scanner.lower);
            code.* = .{ .letter = case != 0, .other = case == 0 and !is_letter, .upper = case == Scanner.upper };
            code.special = case == Scanner.upper | Scanner.lower;
            code.mark = case != 0 and !is_letter;
        } else if (family == .deepseek) {
            const kind = class & (Scanner.letter_or_mark | Scanner.punctuation);
            code.* = .{ .letter = kind == Scanner.letter_or_mark, .special = class & Scanner.cjk != 0 };
            code.other = kind == Scanner.punctuation and !code.special;
        }
        if (class & (Scanner.number | Scanner.space) != 0) code.* = .{};
        pair[1] = code.*;
        pair[1].inner = true;
    }
}

/// The window that starts at the character at `at`, which never goes back.
pub inline fn windowAt(ahead: *Lookahead, scanner: *const Scanner, codes: *const Codes, at: usize) [*]const u8 {
    if (at + window_size > ahead.end) ahead.refill(scanner, codes, at);
    return ahead.copy[at - ahead.start ..].ptr;
}

noinline fn refill(ahead: *Lookahead, scanner: *const Scanner, codes: *const Codes, position: usize) void {
    const text = scanner.text[position..];
    const size: usize = @min(text.len, size_max);
    const copy: [*]u8 = &ahead.copy;
    ahead.start = position;
    // The copy may end inside a character.
    ahead.end = position + if (size == text.len) size + window_size else size - 2;
    @memcpy(copy, text[0..size]);
    bytes.store([window_size]u8, copy + size, @splat(@bitCast(Code{})));
    if (!has_codes) return;
    const chars = scanner.chars;
    var block = copy;
    while (block - copy < size) : (block += window_size) {
        var twos: u64 = 0;
        var threes: u64 = 0;
        var offset: usize = 0;
        while (offset < window_size) : (offset += masks.lanes) {
            const vector = bytes.load(masks.Block, block + offset);
            masks.add(&twos, masks.between(vector, 0xC0, 0xDF), offset);
            masks.add(&threes, masks.between(vector, 0xE0, 0xEF), offset);
        }
        while (twos != 0) : (twos &= twos - 1) {
            const char = block + @ctz(twos);
            bytes.store([2]Code, char, codes[chars.ofTwoBytes(char) & 0xFF]);
        }
        while (threes != 0) : (threes &= threes - 1) {
            const char = block + @ctz(threes);
            const pair = &codes[chars.ofThreeBytes(char) & 0xFF];
            bytes.store([2]Code, char, pair.*);
            char[2] = @bitCast(pair[1]);
        }
    }
}
