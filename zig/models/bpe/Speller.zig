//! Gives a BPE piece its starting symbols, as docs/format.md describes them.

const Speller = @This();
const features = @import("../../features.zig");
const Arena = @import("../../base/Arena.zig");
const Text = @import("../../base/Text.zig");
const Work = @import("../../base/Work.zig");
const byte_chars = @import("../../base/byte_chars.zig");
const limits = @import("../../base/limits.zig");
const padding = @import("../../base/padding.zig");
const utf8 = @import("../../base/utf8.zig");
const Error = @import("../../base/status.zig").Error;
const File = @import("../../format/File.zig");
const Vocabulary = @import("../../tables/Vocabulary.zig");
const Joins = @import("Joins.zig");
const no_id = limits.no_id;

pub const memory_size = if (features.fast) 4 * Vocabulary.char_count else 0;

vocabulary: *const Vocabulary,
by_bytes: bool,
/// Whether a symbol is always just the token of a byte.
plain: bool,
fuse_unknown: bool,
prefix: []const u8,
suffix: []const u8,
single_byte_ids: [256]u32,
/// The tokens of the characters of two or three bytes; with `plain`, only those that `spellPlain` may start from.
/// Empty until `findChars`.
char_ids: []const u32,
/// Null where a piece must start from bytes.
joins: ?Joins,

pub fn open(speller: *Speller, file: *File, prefix: []const u8, suffix: []const u8) Error!void {
    speller.by_bytes = file.model.alphabet == .bytes;
    speller.plain = speller.by_bytes and file.model.unknown_plus_one == 0 and prefix.len + suffix.len == 0;
    if (!speller.plain) try file.need(.bpe_chars);
    speller.fuse_unknown = file.model.flags.fuse_unknown;
    speller.prefix = prefix;
    speller.suffix = suffix;
    speller.char_ids = &.{};
    speller.joins = null;
}

/// `vocabulary` has an index.
pub fn findBytes(speller: *Speller, vocabulary: *const Vocabulary) void {
    speller.vocabulary = vocabulary;
    for (&speller.single_byte_ids, 0..) |*id, byte| {
        var buffer: [1 + padding.size]u8 = undefined;
        buffer[0] = @intCast(byte);
        id.* = vocabulary.find(padding.within(u8, &buffer, buffer[0..1]));
    }
}

/// `joins` is null unless ids follow rank, and no byte is ever dropped.
pub fn findChars(speller: *Speller, arena: *Arena, joins: ?Joins) void {
    const flags: u32 = if (speller.plain) Vocabulary.Entry.orderly else 0;
    speller.char_ids = speller.vocabulary.findChars(arena, "", flags);
    speller.joins = joins;
}

/// Whether no character is ever unknown.
pub fn spellsEverything(speller: *const Speller) bool {
    for (speller.single_byte_ids, speller.vocabulary.byte_ids, 0..) |own, fallback, byte| {
        const in_utf8 = byte < 0xC0 or (byte >= 0xC2 and byte <= 0xF4);
        const spelled = if (speller.by_bytes) own != no_id else fallback != no_id or (own != no_id and byte < 0x80);
        if (in_utf8 and !spelled) return false;
    }
    return true;
}

/// With byte fallback, each character can bring its prefix along.
pub inline fn countMax(speller: *const Speller, size: usize) u64 {
    if (!features.has(.bpe_chars) or speller.by_bytes) return size;
    return @as(u64, speller.prefix.len + 1) * size + speller.suffix.len;
}

/// Returns how many symbols there are. For tracked text, `starts` gets where each starts and where the last ends.
pub inline fn spell(
    speller: *const Speller,
    work: *const Work,
    piece: *const padding.Piece,
    ids: [*]u32,
    starts: ?[*]u32,
) usize {
    const general = features.has(.bpe_chars) or features.tracking;
    if (!general or (speller.plain and starts == null)) return speller.spellPlain(piece.text.bytes, ids);
    var symbols: Symbols = .{ .ids = ids, .starts = starts };
    speller.spellGeneral(work, piece, &symbols);
    return symbols.count;
}

/// A character starts as its token if its bytes are sure to become that: every merge that could take one of them away
/// to a neighbour ranks after those that make it. Making it early changes nothing, as all that use it rank later too.
fn spellPlain(speller: *const Speller, text: []const u8, ids: [*]u32) usize {
    var count: usize = 0;
    var at: usize = 0;
    while (at < text.len) {
        var id = speller.single_byte_ids[text[at]];
        var end = at + 1;
        if (features.fast and text[at] >= 0xC0 and speller.joins != null) {
            const char = utf8.decode(text, at);
            const whole = if (char.point < Vocabulary.char_count) speller.char_ids[char.point] else no_id;
            const after = at + char.size;
            if (whole < no_id and speller.outranks(whole, text, at) and speller.outranks(whole, text, after)) {
                id = whole;
                end = after;
            }
        }
        ids[count] = id;
        count += @intFromBool(id != no_id);
        at = end;
    }
    return count;
}

inline fn outranks(speller: *const Speller, id: u32, text: []const u8, seam: usize) bool {
    return seam == 0 or seam == text.len or id < speller.joins.?.firstSplitter(text[seam - 1], text[seam]).*;
}

/// The reference's offsets shift after a dropped byte, and they shift within the UTF-8 of the byte-level spelling. This
/// gives the piece in that spelling, and rewrites `starts` to match.
pub noinline fn shiftAsReference(
    speller: *const Speller,
    work: *Work,
    piece: *const Text,
    symbols: []const u32,
    starts: [*]u32,
) Error!*const Text {
    if (!speller.plain or symbols.len == piece.bytes.len) return piece;
    const spans = try work.scratch.alloc(Text.Range, 2 * piece.bytes.len);
    var size: usize = 0;
    for (piece.bytes, piece.tracked().?) |byte, span| {
        spans[size..][0..2].* = .{ span, span };
        size += spelledSize(byte);
    }
    for (symbols, 0..) |id, index| starts[index + 1] = starts[index] + spelledSize(speller.vocabulary.text(id)[0]);
    const spelled = &(try work.scratch.alloc(Text, 1))[0];
    spelled.* = .{ .bytes = piece.bytes.ptr[0..size], .spans = spans.ptr }; // Only its size is used.
    return spelled;
}

fn spelledSize(byte: u8) u32 {
    return if (byte_chars.toChar(byte) < 0x80) 1 else 2;
}

const Symbols = struct {
    ids: [*]u32,
    starts: ?[*]u32,
    count: usize = 0,
    /// As in the reference, offsets add up the symbols' sizes, so a dropped character shifts them.
    size: usize = 0,

    inline fn add(symbols: *Symbols, id: u32, size: usize) void {
        symbols.ids[symbols.count] = id;
        symbols.count += 1;
        if (!features.tracking) return;
        if (symbols.starts) |starts| {
            starts[0] = 0;
            symbols.size += size;
            starts[symbols.count] = @intCast(symbols.size);
        }
    }
};

fn spellGeneral(speller: *const Speller, work: *const Work, padded: *const padding.Piece, symbols: *Symbols) void {
    const piece = &padded.text;
    const vocabulary = speller.vocabulary;
    const text = piece.bytes;
    const has_affix = speller.prefix.len + speller.suffix.len != 0;
    var buffer: [2 * limits.affix_size_max + 4 + padding.size]u8 = undefined;
    var unknown_size: usize = 0;
    var at: usize = 0;
    while (at < text.len) {
        const char = if (speller.by_bytes or text[at] < 0x80)
            utf8.Char{ .point = text[at], .size = 1 }
        else
            utf8.decode(text, at);
        const end = at + char.size;
        defer at = end;
        var string = padded.bytes()[at..end];
        if (has_affix) {
            var used: usize = 0;
            const prefix = if (at == 0) "" else speller.prefix;
            const suffix = if (end == text.len) speller.suffix else "";
            for ([_][]const u8{ prefix, text[at..end], suffix }) |part| {
                @memcpy(buffer[used..][0..part.len], part);
                used += part.len;
            }
            string = padding.within(u8, &buffer, buffer[0..used]);
        }
        const spelling = padding.plain(string);
        const id = if (string.len == 1)
            speller.single_byte_ids[spelling[0]]
        else if (has_affix or !features.fast or char.point >= speller.char_ids.len)
            vocabulary.find(string)
        else
            speller.char_ids[char.point];
        const known = id < no_id and !vocabulary.bans(work, id, piece, at, end);
        if (!known and !speller.by_bytes and vocabulary.canSpellBytes(work, spelling, piece, at, end)) {
            for (spelling) |byte| symbols.add(vocabulary.byte_ids[byte], 1);
            continue;
        }
        if (unknown_size != 0 and (known or !speller.fuse_unknown)) {
            symbols.add(vocabulary.unknown_id, unknown_size);
            unknown_size = 0;
        }
        if (known) {
            symbols.add(id, char.size);
        } else if (vocabulary.unknown_id != no_id) {
            unknown_size += char.size;
        } else if (work.tracking != .offsets) {
            symbols.size += char.size;
        }
    }
    if (unknown_size != 0) symbols.add(vocabulary.unknown_id, unknown_size);
}
