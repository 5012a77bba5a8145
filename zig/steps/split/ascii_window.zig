//! Finds all the piece ends in 64 bytes of ASCII at once. Each class of bytes is a mask with a bit for each position,
//! and the regex becomes shifts and carries on the masks. A window begins at the start of a piece, so nothing carries
//! over from the one before.

const bytes = @import("../../base/bytes.zig");
const Scanner = @import("Scanner.zig");
const splat = bytes.splat;

pub const size = 64;

const Masks = struct {
    letter: u64 = 0,
    upper: u64 = 0,
    digit: u64 = 0,
    whitespace: u64 = 0,
    space: u64 = 0,
    newline: u64 = 0,
    apostrophe: u64 = 0,
    slash: u64 = 0,
    /// Bytes that only the plain scanner can judge.
    foreign: u64 = 0,
};

inline fn between(block: bytes.Vector, comptime low: u8, comptime high: u8) @Vector(bytes.lanes, bool) {
    // Every instruction set compares signed bytes in one step.
    const Signed = @Vector(bytes.lanes, i8);
    return @as(Signed, @bitCast(block +% splat(0x80 - low))) < @as(Signed, @splat(-128 + 1 + @as(i8, high - low)));
}

inline fn add(mask: *u64, flags: @Vector(bytes.lanes, bool), offset: usize) void {
    mask.* |= @as(u64, bytes.bits(flags)) << @intCast(offset);
}

inline fn classify(scanner: *const Scanner, window: [*]const u8) Masks {
    var masks: Masks = .{};
    var offset: usize = 0;
    while (offset < size) : (offset += bytes.lanes) {
        const block = bytes.load(bytes.Vector, window + offset);
        const space = block == splat(' ');
        const control_space = between(block, '\t', '\r');
        add(&masks.letter, between(block | splat(0x20), 'a', 'z'), offset);
        add(&masks.digit, between(block, '0', '9'), offset);
        add(&masks.space, space, offset);
        add(&masks.whitespace, space | control_space, offset);
        add(&masks.newline, (block == splat('\n')) | (block == splat('\r')), offset);
        add(&masks.apostrophe, block == splat('\''), offset);
        add(
            &masks.foreign,
            if (scanner.is(.deepseek)) !(between(block, ' ', '~') | control_space) else block >= splat(0x80),
            offset,
        );
        if (scanner.is(.o200k)) {
            add(&masks.upper, between(block, 'A', 'Z'), offset);
            add(&masks.slash, block == splat('/'), offset);
        }
    }
    return masks;
}

/// The positions right after those of `mask`.
inline fn after(mask: u64) u64 {
    return mask << 1;
}

inline fn firsts(mask: u64) u64 {
    return mask & ~after(mask);
}

inline fn lowest(mask: u64) u64 {
    return mask & 0 -% mask;
}

/// `mask` is not 0.
inline fn highest(mask: u64) u64 {
    return @as(u64, 1 << 63) >> @intCast(@clz(mask));
}

/// A bit for each piece end that is certain, counted from `start`. The rest of the window is scanned again.
pub noinline fn pieceEnds(scanner: *const Scanner, start: usize) u64 {
    var padded: [size]u8 = undefined;
    var window = scanner.text.ptr + start;
    if (scanner.text.len - start < size) {
        @branchHint(.unlikely);
        padded = @splat(0x80);
        @memcpy(@as([*]u8, &padded), scanner.text[start..]);
        window = &padded;
    }
    const masks = classify(scanner, window);
    const ascii = lowest(masks.foreign) -% 1;
    const solid = ascii & ~masks.whitespace;
    if (solid == 0) return 0;
    var other = solid & ~(masks.letter | masks.digit);
    var starts: u64 = undefined;
    if (scanner.is(.gpt2)) {
        starts = (firsts(masks.letter) | firsts(masks.digit) | firsts(other)) & ~after(masks.space);
        starts |= firsts(masks.whitespace) | (masks.whitespace & solid >> 1);
    } else {
        // Newlines, and in o200k also slashes among them, go with the punctuation before them.
        const seeds = masks.newline & after(other);
        const trailing = masks.newline | masks.slash;
        const tails = ((trailing +% seeds ^ trailing) | seeds) & trailing;
        other &= ~tails;
        const blank = masks.whitespace & ~masks.newline;
        const before_solid = (if (scanner.is(.deepseek)) solid & ~masks.digit else solid) >> 1;
        const punctuation_starts = firsts(other) & ~after(masks.space);
        starts = punctuation_starts | firsts(masks.whitespace & ~tails) | (blank & before_solid) |
            indents(blank, masks.newline);
        starts |= firsts(masks.letter) & ~after(blank | punctuation_starts);
        starts |= masks.upper & after(masks.letter & ~masks.upper);
        starts |= digitStarts(masks.digit, scanner.digits_max);
    }
    starts = withContractions(scanner, start, &masks, starts);
    // How whitespace is cut depends on what ends it, so nothing past the start of the last run is certain.
    return starts & ascii & (highest(solid) << 2) -% 1 & ~@as(u64, 1);
}

/// Where blanks follow the last newline of a run of whitespace.
inline fn indents(blank: u64, newline: u64) u64 {
    var starts = blank & after(newline);
    var followed_by_newline = blank +% starts & newline;
    while (followed_by_newline != 0) : (followed_by_newline &= followed_by_newline - 1) {
        starts ^= highest(starts & lowest(followed_by_newline) - 1);
    }
    return starts;
}

inline fn digitStarts(digit: u64, digits_max: u32) u64 {
    if (digits_max == 1) return digit;
    var starts = firsts(digit);
    if (digits_max > 3) return starts;
    const far_enough = digit & digit << 1 & digit << 2 & digit << @intCast(digits_max);
    var group = starts;
    while (true) {
        group = group << @intCast(digits_max) & far_enough;
        if (group == 0) return starts;
        starts |= group;
    }
}

/// A contraction is a piece where one starts; in o200k it ends the word before it.
inline fn withContractions(scanner: *const Scanner, start: usize, masks: *const Masks, plain_starts: u64) u64 {
    var starts = plain_starts;
    var candidates = masks.apostrophe & if (scanner.is(.o200k)) after(masks.letter) else starts;
    while (candidates != 0) {
        const apostrophe = lowest(candidates);
        candidates ^= apostrophe;
        const contraction_size = scanner.contraction(start + @ctz(apostrophe));
        if (contraction_size == 0) continue;
        const end = apostrophe << @intCast(contraction_size);
        starts = starts & ~(end -% apostrophe) | end | if (scanner.is(.o200k)) 0 else apostrophe;
        if (scanner.is(.o200k)) candidates &= ~end;
    }
    return starts;
}
