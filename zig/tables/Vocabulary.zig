//! The model's tokens: text by id, and id by text.

const Vocabulary = @This();
const assert = @import("std").debug.assert;
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const hashing = @import("../base/hashing.zig");
const limits = @import("../base/limits.zig");
const padding = @import("../base/padding.zig");
const status = @import("../base/status.zig");
const utf8 = @import("../base/utf8.zig");
const File = @import("../format/File.zig");
const Runs = @import("../format/Runs.zig");
const places = @import("../format/places.zig");
const SortedTokens = @import("SortedTokens.zig");
const must = status.must;
const Bytes = padding.Bytes;
const plain = padding.plain;
const no_id = limits.no_id;

pub const Entry = @import("entry.zig").Entry;

/// Tokens are taken in so many at a time.
pub const group_size = 128;

entries: []Entry,
texts: [*]const padding.Byte,
/// The size of all the texts: so far while opening, and as the file says.
texts_size: u32,
texts_capacity: u32,
/// How much of them has been written. The stored tokens come first.
spelled_size: u32,
/// Whether it has the texts and the index of the stored tokens only. `Encoder.tokenText` has every text.
is_partial: bool,
index: Index,
unknown_id: u32,
byte_ids: [256]u32,

pub inline fn isPartial(vocabulary: *const Vocabulary) bool {
    return features.fast and features.has(.bpe) and vocabulary.is_partial;
}

pub inline fn spells(vocabulary: *const Vocabulary, entry: Entry) bool {
    return entry.offset() + entry.size <= vocabulary.spelled_size;
}

pub inline fn textOf(vocabulary: *const Vocabulary, entry: Entry) Bytes {
    assert(vocabulary.spells(entry));
    return entry.textIn(vocabulary.texts);
}

pub inline fn text(vocabulary: *const Vocabulary, id: u32) []const u8 {
    return plain(vocabulary.textOf(vocabulary.entries[id]));
}

pub inline fn group(vocabulary: *const Vocabulary, first: usize) []const Entry {
    return vocabulary.entries[first..@min(first + group_size, vocabulary.entries.len)];
}

pub inline fn hasText(vocabulary: *const Vocabulary, id: u32) bool {
    return id < vocabulary.entries.len and vocabulary.entries[id].is(Entry.has_text);
}

/// Whether the call must do as if this token did not exist at `piece.bytes[start..end]`.
pub inline fn bans(
    vocabulary: *const Vocabulary,
    work: *const Work,
    id: u32,
    piece: *const Text,
    start: usize,
    end: usize,
) bool {
    return work.tracking.guards() and vocabulary.entries[id].is(Entry.control) and
        work.isUntrusted(piece, start, end);
}

/// An open-addressed table. A slot has some bits of the hash, above an id. A search never wraps around: the last home
/// is followed by as many slots as it may visit.
const Index = struct {
    slots: [*]u32,
    home_count: usize,

    const empty = 0xFFFFFFFF;

    fn homeCount(id_count: usize) usize {
        return id_count * 7 / 4 + 1;
    }

    fn clear(index: Index) void {
        bytes.fillLarge(@ptrCast(index.slots), 4 * (index.home_count + limits.probe_count_max), 0xFF);
    }

    inline fn home(index: Index, hash: u64) *u32 {
        return &index.slots[@intCast((hash >> 32) * index.home_count >> 32)];
    }

    inline fn tagOf(hash: u64) u32 {
        return @as(u32, @truncate(hash)) & ~no_id;
    }

    /// The slot where a new string belongs, if that is plain from the first few. It takes no loop.
    inline fn nearVacancy(index: Index, hash: u64) ?*u32 {
        if (!features.fast or !bytes.simd) return null;
        const Near = @Vector(4, u32);
        const slots: [*]u32 = @ptrCast(index.home(hash));
        const near: Near = slots[0..4].*;
        const vacant: u4 = @bitCast(near == @as(Near, @splat(empty)));
        const tags = (near ^ @as(Near, @splat(tagOf(hash)))) >> @splat(limits.id_bits);
        const has_tag = @reduce(.Or, tags == @as(Near, @splat(0)));
        return if (vacant == 0 or has_tag) null else &slots[@ctz(vacant)];
    }

    /// The first id with the tag of `hash`, or `no_id`.
    inline fn candidate(index: Index, hash: u64) u32 {
        const slots: [*]const u32 = @ptrCast(index.home(hash));
        for (slots[0..limits.probe_count_max]) |slot| {
            if (slot ^ tagOf(hash) < no_id or slot == empty) return slot & no_id;
        }
        return no_id;
    }
};

/// The slot that holds `string`, or else the empty one where it belongs.
fn probe(vocabulary: *const Vocabulary, hash: u64, string: Bytes) ?*u32 {
    const slots: [*]u32 = @ptrCast(vocabulary.index.home(hash));
    for (slots[0..limits.probe_count_max]) |*slot| {
        const id = slot.* ^ Index.tagOf(hash);
        if (slot.* == Index.empty) return slot;
        if (id < no_id and padding.equal(vocabulary.textOf(vocabulary.entries[id]), string)) return slot;
    }
    return null;
}

/// The id of `string`, or `no_id`.
pub fn find(vocabulary: *const Vocabulary, string: Bytes) u32 {
    return (vocabulary.probe(hashing.of(string), string) orelse return no_id).* & no_id;
}

/// A string, and then its id.
pub const Search = struct {
    hash: u64,
    text: [*]const padding.Byte,
    size: u32,
    id: u32 = undefined,

    pub inline fn of(wanted: Bytes) Search {
        return .{ .hash = hashing.of(wanted), .text = wanted.ptr, .size = @intCast(wanted.len) };
    }

    pub inline fn string(search: Search) Bytes {
        return search.text[0..search.size];
    }
};

/// `find` for many strings. A look-up reads a slot, an entry and a text, each found through the one before; doing each
/// of those for all the strings in turn lets the reads overlap.
pub noinline fn findAll(vocabulary: *const Vocabulary, searches: []Search) void {
    const index, const entries, const texts = .{ vocabulary.index, vocabulary.entries.ptr, vocabulary.texts };
    for (searches) |*search| bytes.prefetch(index.home(search.hash));
    for (searches) |*search| {
        search.id = index.candidate(search.hash);
        if (bytes.can_prefetch and search.id != no_id) bytes.prefetch(entries + search.id);
    }
    for (searches) |*search| if (search.id != no_id) bytes.prefetchText(@ptrCast(texts + entries[search.id].offset()));
    for (searches) |*search| {
        if (search.id == no_id) continue;
        if (!padding.equal(entries[search.id].textIn(texts), search.string())) search.id = vocabulary.find(search.string());
    }
}

/// Like `find`, but never a token that the call bans.
pub inline fn findAllowed(
    vocabulary: *const Vocabulary,
    work: *const Work,
    string: Bytes,
    piece: *const Text,
    start: usize,
    end: usize,
) u32 {
    const id = vocabulary.find(string);
    return if (id != no_id and vocabulary.bans(work, id, piece, start, end)) no_id else id;
}

inline fn isSorted(file: *const File) bool {
    return (features.has(.unigram) or features.has(.wordpiece)) and file.count(.sorted_sizes) != 0;
}

/// With no merges, the texts are used where they lie, if the file goes on far enough after them.
fn borrowsTexts(file: *const File) bool {
    // Only Unigram vocabularies are large enough to matter.
    if (!features.fast or !features.has(.unigram)) return false;
    const stored = file.numbers(.token_bytes);
    const after = @intFromPtr(file.data.ptr + file.data.len) -% @intFromPtr(stored.data + stored.count);
    return file.model.kind != .bpe and !isSorted(file) and stored.count != 0 and after >= padding.size;
}

fn roomSize(texts_size: u64, token_count: usize) u64 {
    return texts_size + 4 * (Index.homeCount(token_count) + limits.probe_count_max) + 3 * Arena.alignment;
}

pub fn memorySize(file: *const File, starts_partial: bool) u64 {
    const id_count = file.model.id_count;
    return @sizeOf(Entry) * id_count + Arena.alignment +
        roomSize(if (borrowsTexts(file)) 0 else file.model.text_size, id_count) +
        if (starts_partial) roomSize(file.count(.token_bytes), file.count(.token_sizes)) else 0;
}

/// Takes room for the texts, into which it copies those so far, and for an index.
pub fn makeRoom(vocabulary: *Vocabulary, arena: *Arena, texts_size: ?usize, token_count: usize) void {
    if (texts_size) |size| {
        const texts = arena.planned(u8, size + 32, null);
        @memcpy(texts.ptr, plain(vocabulary.texts[0..vocabulary.spelled_size]));
        vocabulary.texts = padding.inArena(u8, arena, texts).ptr;
    }
    const home_count = Index.homeCount(token_count);
    const slots = arena.planned(u32, home_count + limits.probe_count_max, null).ptr;
    vocabulary.index = .{ .slots = slots, .home_count = home_count };
    vocabulary.is_partial = false;
}

/// Takes in the stored tokens, and indexes them if it is to be partial. If the file has swaps, the index's slots are
/// left with each place's id. `finish` follows the merges, and `indexAll` their texts.
pub fn begin(vocabulary: *Vocabulary, file: *const File, arena: *Arena, partial: bool) status.Error!void {
    const stored = file.text(.token_bytes);
    const model = &file.model;
    var sizes = file.numbers(.token_sizes);
    try must(stored.len <= model.text_size and sizes.count <= model.id_count);
    try must(file.count(.sorted_sizes) == 0 or model.kind == .unigram or model.kind == .wordpiece);
    vocabulary.entries = arena.planned(Entry, model.id_count, 0);
    vocabulary.texts_capacity = model.text_size;
    vocabulary.texts = @ptrCast(stored.ptr);
    vocabulary.spelled_size = @intCast(stored.len);
    const texts_size = if (partial) stored.len else model.text_size;
    const token_count = if (partial) sizes.count else model.id_count;
    vocabulary.makeRoom(arena, if (borrowsTexts(file)) null else texts_size, token_count);
    vocabulary.is_partial = partial;
    if (vocabulary.isPartial()) vocabulary.index.clear();
    if (file.count(.id_swaps) != 0 or isSorted(file)) try places.fill(file, vocabulary.index.slots);
    if (isSorted(file)) {
        vocabulary.texts_size = model.text_size;
        vocabulary.spelled_size = model.text_size;
        const texts: [*]u8 = @ptrCast(@constCast(vocabulary.texts));
        return SortedTokens.read(file, vocabulary.index.slots, vocabulary.entries, texts);
    }
    vocabulary.texts_size = 0;
    var runs: Runs = .{ .numbers = file.numbers(.token_runs) };
    while (sizes.left() != 0) {
        var read: [2][group_size]u32 = undefined;
        const ids = read[0][0..@min(group_size, sizes.left())];
        try runs.fill(ids, model.id_count);
        sizes.fill(&read[1]);
        try vocabulary.defineAll(ids, &read[1]);
        if (vocabulary.isPartial()) try vocabulary.indexGroup(ids);
    }
    try runs.finish();
    try must(vocabulary.texts_size == stored.len);
}

/// Gives the next bytes of the texts to each id.
noinline fn defineAll(vocabulary: *Vocabulary, ids: []const u32, sizes: [*]const u32) status.Error!void {
    for (ids, sizes) |id, size| {
        try must(!vocabulary.entries[id].is(Entry.has_text));
        const flags: u32 = if (features.fast and size == 1) Entry.orderly else 0;
        vocabulary.entries[id] = try .of(vocabulary.texts_size, size, flags);
        vocabulary.texts_size += size;
    }
    try must(vocabulary.texts_size <= vocabulary.spelled_size);
}

pub fn finish(vocabulary: *Vocabulary, file: *const File) status.Error!void {
    try must(vocabulary.texts_size == vocabulary.texts_capacity);
    try must(file.model.unknown_plus_one <= file.model.id_count);
    vocabulary.unknown_id = file.model.unknown_plus_one -% 1 & no_id;
    var byte_ids = file.numbers(.byte_ids);
    try must(byte_ids.count == 0 or byte_ids.count == 256);
    byte_ids.fill(&vocabulary.byte_ids);
    for (&vocabulary.byte_ids) |*id| {
        try must(id.* == 0 or vocabulary.hasText(id.* - 1));
        id.* = id.* -% 1 & no_id;
    }
}

pub fn indexAll(vocabulary: *const Vocabulary) status.Error!void {
    vocabulary.index.clear();
    var first: u32 = 0;
    while (first < vocabulary.entries.len) : (first += group_size) {
        var ids: [group_size]u32 = undefined;
        const count = vocabulary.group(first).len;
        for (ids[0..count], first..) |*place, id| place.* = @intCast(id);
        try vocabulary.indexGroup(ids[0..count]);
    }
}

noinline fn indexGroup(vocabulary: *const Vocabulary, ids: []const u32) status.Error!void {
    const entries, const texts, const index = .{ vocabulary.entries.ptr, vocabulary.texts, vocabulary.index };
    var hashes: [group_size]u64 = undefined;
    for (ids, hashes[0..ids.len]) |id, *hash| {
        if (!features.fast) break;
        hash.* = @call(if (bytes.lavish) .always_inline else .auto, hashing.of, .{entries[id].textIn(texts)});
        if (bytes.can_prefetch) bytes.prefetch(index.home(hash.*));
    }
    if (features.fast and !bytes.can_prefetch) for (hashes[0..ids.len]) |hash| bytes.prefetch(index.home(hash));
    for (ids, hashes[0..ids.len]) |id, *early_hash| {
        if (!entries[id].is(Entry.has_text)) continue;
        const hash = if (features.fast) early_hash.* else hashing.of(entries[id].textIn(texts));
        const own = Index.tagOf(hash) | id;
        if (index.nearVacancy(hash)) |slot| {
            slot.* = own;
            continue;
        }
        const slot = vocabulary.probe(hash, entries[id].textIn(texts)) orelse return error.LimitVocabulary;
        // Of two equal tokens, the higher id is used.
        if (slot.* == Index.empty or slot.* < own) slot.* = own;
    }
}

/// The code points that a table of characters covers: those of up to three bytes.
pub const char_count = 0x10000;

/// By code point, the tokens that are `prefix` and one character, and have all of `flags`; else more than any id.
pub fn findChars(vocabulary: *const Vocabulary, arena: *Arena, prefix: []const u8, flags: u32) []const u32 {
    const char_ids = arena.planned(u32, char_count, 0xFF);
    var first: usize = 0;
    while (first < vocabulary.entries.len) : (first += group_size) {
        vocabulary.listChars(first, char_ids.ptr, prefix, flags);
    }
    return char_ids;
}

noinline fn listChars(vocabulary: *const Vocabulary, first: usize, ids: [*]u32, prefix: []const u8, flags: u32) void {
    for (vocabulary.group(first), first..) |entry, id| {
        if (entry.size -% prefix.len -% 1 >= 3 or entry.place & flags != flags) continue;
        const token = plain(vocabulary.textOf(entry));
        const char = token[prefix.len..];
        if (utf8.announcedSize(char[0]) != char.len or utf8.sequence(char).state != .whole) continue;
        if (bytes.startsWith(token, prefix)) ids[utf8.decode(char, 0).point] = @intCast(id);
    }
}

/// Whether every byte of `string` has a fallback token that the call allows.
pub fn canSpellBytes(
    vocabulary: *const Vocabulary,
    work: *const Work,
    string: []const u8,
    piece: *const Text,
    start: usize,
    end: usize,
) bool {
    for (string) |byte| {
        const id = vocabulary.byte_ids[byte];
        if (id == no_id or vocabulary.bans(work, id, piece, start, end)) return false;
    }
    return true;
}

pub fn emitUnknown(
    vocabulary: *const Vocabulary,
    work: *Work,
    piece: *const Text,
    start: usize,
    end: usize,
) status.Error!void {
    if (vocabulary.unknown_id == no_id) return error.NoUnknownToken;
    work.emit(vocabulary.unknown_id, piece, start, end);
}
