//! Finds all the piece ends in 64 bytes at once. Each class is a mask with a bit for each position, and the regex
//! becomes shifts and carries on the masks. A window begins at the start of a piece, so nothing carries over from the
//! one before, and it gives only the ends that nothing past it can move. Those are the plain scanner's.

const bytes = @import("../../base/bytes.zig");
const blocks = @import("../../base/masks.zig");
const Lookahead = @import("Lookahead.zig");
const Scanner = @import("Scanner.zig");
const add = blocks.add;
const between = blocks.between;
const splat = blocks.splat;

pub const size = Lookahead.window_size;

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
    // These are as in `Lookahead.Code`.
    wide: u64 = 0,
    inner: u64 = 0,
    special: u64 = 0,
};

inline fn classify(scanner: *const Scanner, window: [*]const u8) Masks {
    var masks: Masks = .{};
    var offset: usize = 0;
    while (offset < size) : (offset += blocks.lanes) {
        const block = bytes.load(blocks.Block, window + offset);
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
    if (Lookahead.has_codes and masks.foreign != 0) addCodes(scanner, window, &masks);
    return masks;
}

/// The positions whose byte has the bit of a field of `Lookahead.Code`.
inline fn having(window: [*]const u8, comptime field: []const u8) u64 {
    const Pairs = @Vector(blocks.lanes / 2, u16);
    const shift = 7 - @bitOffsetOf(Lookahead.Code, field);
    var mask: u64 = 0;
    inline for (0..size / blocks.lanes) |part| {
        const raised = bytes.load(Pairs, window + part * blocks.lanes) << @splat(shift);
        add(&mask, @as(blocks.Block, @bitCast(raised)) >= splat(0x80), part * blocks.lanes);
    }
    return mask;
}

inline fn addCodes(scanner: *const Scanner, window: [*]const u8, masks: *Masks) void {
    var wide: u64 = 0;
    inline for (0..size / blocks.lanes) |part| {
        add(&wide, between(bytes.load(blocks.Block, window + part * blocks.lanes), 0x80, 0xBF), part * blocks.lanes);
    }
    masks.wide = wide;
    masks.inner = wide & having(window, "inner");
    masks.special = wide & having(window, "special");
    masks.letter |= wide & having(window, "letter");
    masks.foreign &= ~(wide & (masks.letter | having(window, "other")));
    if (!scanner.is(.o200k)) return;
    masks.upper |= wide & having(window, "upper");
    // Where a word ends then depends on what is further on, or a mark may be punctuation.
    masks.foreign |= (masks.upper & after(masks.special)) | (wide & having(window, "mark") & ~after(masks.letter));
}

/// The positions right after those of `mask`.
inline fn after(mask: u64) u64 {
    return mask << 1;
}

/// The positions right after the characters that start at those of `mask`.
inline fn past(mask: u64, inner: u64) u64 {
    return inner +% after(mask) & ~inner;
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
pub noinline fn pieceEnds(scanner: *const Scanner, window: [*]const u8, start: usize) u64 {
    const masks = classify(scanner, window);
    const known = lowest(masks.foreign) -% 1;
    const solid = known & ~masks.whitespace;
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
        const before_solid = (if (scanner.is(.deepseek)) solid & ~(masks.digit | masks.special) else solid) >> 1;
        const punctuation_starts = firsts(other) & ~after(masks.space);
        starts = punctuation_starts | firsts(masks.whitespace & ~tails) | (blank & before_solid) |
            indents(blank, masks.newline);
        // Letters go with one blank or one mark of punctuation before them.
        var led = past(punctuation_starts, masks.inner);
        if (Lookahead.has_codes and scanner.is(.deepseek)) {
            // There both must be ASCII, and no piece crosses the edge of a run of CJK.
            const ascii_letter = masks.letter & ~masks.wide;
            led = after(punctuation_starts) & ascii_letter;
            starts |= (ascii_letter +% led & masks.letter & masks.wide) | (masks.special ^ after(masks.special));
        }
        starts |= firsts(masks.letter) & ~(after(blank) | led);
        starts |= masks.upper & after(masks.letter & ~masks.upper);
        starts |= digitStarts(masks.digit, scanner.digits_max);
    }
    starts = withContractions(scanner, start, &masks, starts);
    // How whitespace is cut depends on what ends it, so nothing past the start of the last run is certain.
    return starts & known & (highest(solid) << 2) -% 1 & ~@as(u64, 1);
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
