//! The two models that take the longest token again and again: WordPiece and length-max.
//!
//! Only strings that the filter allows are looked up. It never denies a token or the start of one, so none is missed.

const Greedy = @This();
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const hashing = @import("../base/hashing.zig");
const limits = @import("../base/limits.zig");
const padding = @import("../base/padding.zig");
const utf8 = @import("../base/utf8.zig");
const Error = @import("../base/status.zig").Error;
const File = @import("../format/File.zig");
const PrefixFilter = @import("../tables/PrefixFilter.zig");
const Vocabulary = @import("../tables/Vocabulary.zig");
const no_id = limits.no_id;

vocabulary: *const Vocabulary,
filter: PrefixFilter,
by_bytes: bool,
prefix: []const u8,
word_chars_max: u32,
/// By code point, the tokens that go on a word with one character: most of those outside the model's own languages.
/// None in a lean model.
later_char_ids: []const u32 = &.{},

pub fn memorySize(file: *const File) u64 {
    return PrefixFilter.memorySize(file.model.id_count) + if (bytes.lavish) 4 * Vocabulary.char_count else 0;
}

pub fn open(greedy: *Greedy, file: *const File, vocabulary: *const Vocabulary, prefix: []const u8) void {
    const by_bytes = file.model.kind == .length_max;
    greedy.* = .{
        .vocabulary = vocabulary,
        .filter = .open(vocabulary),
        .by_bytes = by_bytes,
        .prefix = prefix,
        .word_chars_max = file.model.word_chars_max,
    };
}

pub fn complete(greedy: *Greedy, arena: *Arena) void {
    greedy.filter.complete(arena, greedy.vocabulary, greedy.by_bytes);
    if (bytes.lavish and !greedy.by_bytes) greedy.later_char_ids = greedy.vocabulary.findChars(arena, greedy.prefix, 0);
}

const Match = struct { id: u32, end: u32 };

/// The longest token that is `padded[start - prefix_size..end]`, where `padded` is the piece's, or a copy of it.
fn longest(
    greedy: *const Greedy,
    work: *const Work,
    piece: *const Text,
    padded: padding.Bytes,
    start: usize,
    prefix_size: usize,
) Match {
    const text = padding.plain(padded);
    const first = padded.ptr + start - prefix_size;
    // The filter tells how far a token can reach. From there back, the first string that is a token is the longest.
    var reach = start;
    var end = start;
    while (end < text.len) {
        end = if (greedy.by_bytes) end + 1 else utf8.next(text, end);
        const string = first[0 .. prefix_size + end - start];
        const hint = greedy.filter.get(hashing.quick(string), string.len);
        if (hint & PrefixFilter.may_be_token != 0) reach = end;
        if (hint & PrefixFilter.may_grow == 0) break;
    }
    if (bytes.lavish and prefix_size != 0 and !work.tracking.guards()) {
        const char = utf8.decode(text, start);
        if (reach == start + char.size and char.point < greedy.later_char_ids.len) {
            return .{ .id = @min(greedy.later_char_ids[char.point], no_id), .end = @intCast(reach) };
        }
    }
    while (reach > start) : (reach = if (greedy.by_bytes) reach - 1 else utf8.previous(text, reach)) {
        const id = greedy.vocabulary.findAllowed(work, first[0 .. prefix_size + reach - start], piece, start, reach);
        if (id != no_id) return .{ .id = id, .end = @intCast(reach) };
    }
    return .{ .id = no_id, .end = @intCast(start + 1) };
}

pub noinline fn encodeLengthMax(greedy: *const Greedy, work: *Work, padded: *const padding.Piece) Error!void {
    const piece = &padded.text;
    var start: usize = 0;
    while (start < piece.bytes.len) {
        const match = greedy.longest(work, piece, padded.bytes(), start, 0);
        if (match.id == no_id) {
            try greedy.vocabulary.emitUnknown(work, piece, start, match.end);
        } else {
            work.emit(match.id, piece, start, match.end);
        }
        start = match.end;
    }
}

pub noinline fn encodeWordPiece(greedy: *const Greedy, work: *Work, padded: *const padding.Piece) Error!void {
    const piece = &padded.text;
    const size = piece.bytes.len;
    const vocabulary = greedy.vocabulary;
    if (size > greedy.word_chars_max) {
        var char_count: usize = 0;
        for (piece.bytes) |byte| char_count += @intFromBool(!utf8.continues(byte));
        if (char_count > greedy.word_chars_max) return vocabulary.emitUnknown(work, piece, 0, size);
    }
    if (!bytes.lavish or size <= greedy.filter.token_size_max) {
        const whole = vocabulary.findAllowed(work, padded.bytes(), piece, 0, size);
        if (whole != no_id) return work.emit(whole, piece, 0, size);
    }
    // In a copy, the prefix is written over what has been matched, just before the rest.
    const prefix = greedy.prefix;
    const text = (try work.join(prefix, piece.bytes))[prefix.len..];
    const matches = try work.scratch.alloc(Match, size);
    var count: usize = 0;
    var start: usize = 0;
    while (start < size) : (count += 1) {
        for (prefix, text.ptr + start - prefix.len) |byte, *place| place.* = byte;
        const copy = padding.inArena(u8, &work.scratch, text);
        matches[count] = greedy.longest(work, piece, copy, start, if (start == 0) 0 else prefix.len);
        if (matches[count].id == no_id) return vocabulary.emitUnknown(work, piece, 0, size);
        start = matches[count].end;
    }
    start = 0;
    for (matches[0..count]) |match| {
        work.emit(match.id, piece, start, match.end);
        start = match.end;
    }
}
