//! The model's tokens: text by id, and id by text.

const Vocabulary = @This();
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
texts_size: u32,
texts_capacity: u32,
index: Index,
unknown_id: u32,
byte_ids: [256]u32,

pub inline fn textOf(vocabulary: *const Vocabulary, entry: Entry) Bytes {
    return (vocabulary.texts + entry.offset())[0..entry.size];
}

pub inline fn text(vocabulary: *const Vocabulary, id: u32) []const u8 {
    return plain(vocabulary.textOf(vocabulary.entries[id]));
}

/// Only while the file is being opened, and not if its texts are borrowed.
inline fn writable(vocabulary: *Vocabulary) [*]u8 {
    return @ptrCast(@constCast(vocabulary.texts));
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
        const has_tag = @reduce(.Or, near ^ @as(Near, @splat(tagOf(hash))) < @as(Near, @splat(no_id)));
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
        if (id < no_id and same(vocabulary.textOf(vocabulary.entries[id]), string)) return slot;
    }
    return null;
}

inline fn same(first: Bytes, second: Bytes) bool {
    const a, const b = .{ plain(first), plain(second) };
    if (a.len != b.len) return false;
    if (!features.fast or !bytes.simd or a.len >= bytes.lanes) return bytes.startsWith(a, b);
    return @ctz(bytes.bits(bytes.load(bytes.Vector, a.ptr) != bytes.load(bytes.Vector, b.ptr))) >= a.len;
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
        const entry = entries[search.id];
        const token = (texts + entry.offset())[0..entry.size];
        if (!same(token, search.string())) search.id = vocabulary.find(search.string());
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

/// Each place's id, if the file has swaps. The index keeps them until `finish`.
pub inline fn placedIds(vocabulary: *const Vocabulary) []const u32 {
    return vocabulary.index.slots[0..vocabulary.entries.len];
}

/// With no merges, the texts are used where they lie, if the file goes on far enough after them.
fn borrowsTexts(file: *const File) bool {
    if (!features.has(.unigram)) return false; // Only Unigram vocabularies are large enough to matter.
    const stored = file.numbers(.token_bytes);
    const after = @intFromPtr(file.data.ptr + file.data.len) -% @intFromPtr(stored.data + stored.count);
    return file.model.kind != .bpe and !isSorted(file) and stored.count != 0 and after >= padding.size;
}

pub fn memorySize(file: *const File) u64 {
    const id_count = file.model.id_count;
    const texts_size = if (borrowsTexts(file)) 0 else file.model.text_size;
    return @sizeOf(Entry) * id_count + 4 * (Index.homeCount(id_count) + limits.probe_count_max) + texts_size +
        4 * Arena.alignment;
}

/// Takes in the stored tokens. Merged ones follow by `join`, and then `finish` makes the index.
pub fn begin(vocabulary: *Vocabulary, file: *const File, arena: *Arena) status.Error!void {
    const stored = file.text(.token_bytes);
    const model = &file.model;
    try must(stored.len <= model.text_size);
    try must(file.count(.sorted_sizes) == 0 or model.kind == .unigram or model.kind == .wordpiece);
    vocabulary.entries = arena.planned(Entry, model.id_count, 0);
    vocabulary.texts_capacity = model.text_size;
    if (borrowsTexts(file)) {
        vocabulary.texts = padding.within(u8, file.data, stored).ptr;
    } else {
        vocabulary.texts = padding.inArena(u8, arena, arena.planned(u8, model.text_size + 32, null)).ptr;
        @memcpy(vocabulary.writable(), stored);
    }
    const home_count = Index.homeCount(model.id_count);
    const slots = arena.planned(u32, home_count + limits.probe_count_max, null).ptr;
    vocabulary.index = .{ .slots = slots, .home_count = home_count };
    if (file.count(.id_swaps) != 0 or isSorted(file)) try places.fill(file, slots);
    if (isSorted(file)) {
        vocabulary.texts_size = model.text_size;
        return SortedTokens.read(file, slots, vocabulary.entries, vocabulary.writable());
    }
    vocabulary.texts_size = 0;
    var runs: Runs = .{ .numbers = file.numbers(.token_runs) };
    var sizes = file.numbers(.token_sizes);
    while (sizes.left() != 0) {
        var read: [2][group_size]u32 = undefined;
        const count = @min(group_size, sizes.left());
        try runs.fill(read[0][0..count], model.id_count);
        sizes.fill(&read[1]);
        try vocabulary.defineAll(read[0][0..count], &read[1]);
    }
    try runs.finish();
    try must(vocabulary.texts_size == stored.len);
}

noinline fn defineAll(vocabulary: *Vocabulary, ids: []const u32, sizes: [*]const u32) status.Error!void {
    for (ids, sizes) |id, size| {
        try must(!vocabulary.entries[id].is(Entry.has_text));
        try vocabulary.define(id, size);
    }
}

/// Gives the next `size` bytes of the texts to `id`.
inline fn define(vocabulary: *Vocabulary, id: u32, size: u32) status.Error!void {
    if (size > limits.token_size_max) return error.LimitTokenSize;
    try must(size <= vocabulary.texts_capacity - vocabulary.texts_size);
    vocabulary.entries[id] = .{
        .place = vocabulary.texts_size << Entry.flag_bits | Entry.has_text,
        .size = @intCast(size),
    };
    vocabulary.texts_size += size;
}

pub inline fn join(vocabulary: *Vocabulary, id: u32, left: Bytes, right: Bytes) status.Error!void {
    const to = vocabulary.writable() + vocabulary.texts_size;
    try vocabulary.define(id, @intCast(left.len + right.len));
    bytes.copyOver(to, plain(left).ptr, left.len);
    bytes.copyOver(to + left.len, plain(right).ptr, right.len);
}

pub fn finish(vocabulary: *Vocabulary, file: *const File) status.Error!void {
    try must(vocabulary.texts_size == vocabulary.texts_capacity);
    const index = vocabulary.index;
    bytes.fillLarge(@ptrCast(index.slots), 4 * (index.home_count + limits.probe_count_max), 0xFF);
    var first: usize = 0;
    while (first < vocabulary.entries.len) : (first += group_size) try vocabulary.indexGroup(first);
    try must(file.model.unknown_plus_one <= file.model.id_count);
    vocabulary.unknown_id = file.model.unknown_plus_one -% 1 & no_id;
    var byte_ids = file.numbers(.byte_ids);
    try must(byte_ids.count == 0 or byte_ids.count == 256);
    for (&vocabulary.byte_ids) |*id| {
        const id_plus_one = byte_ids.next();
        try must(id_plus_one == 0 or vocabulary.hasText(id_plus_one - 1));
        id.* = id_plus_one -% 1 & no_id;
    }
}

noinline fn indexGroup(vocabulary: *const Vocabulary, first: usize) status.Error!void {
    const entries = vocabulary.group(first);
    var hashes: [group_size]u64 = undefined;
    for (entries, hashes[0..entries.len]) |entry, *hash| {
        hash.* = hashing.of(vocabulary.textOf(entry));
        if (bytes.can_prefetch) bytes.prefetch(vocabulary.index.home(hash.*));
    }
    if (!bytes.can_prefetch) for (hashes[0..entries.len]) |hash| bytes.prefetch(vocabulary.index.home(hash));
    for (entries, hashes[0..entries.len], first..) |entry, hash, id| {
        if (!entry.is(Entry.has_text)) continue;
        const slot = vocabulary.index.nearVacancy(hash) orelse
            vocabulary.probe(hash, vocabulary.textOf(entry)) orelse return error.LimitVocabulary;
        slot.* = Index.tagOf(hash) | @as(u32, @intCast(id));
    }
}

/// The code points that a table of characters covers: those of up to three bytes.
pub const char_count = 0x10000;

/// Enters, by code point, the tokens that are one character and have all of `flags`.
pub fn findChars(vocabulary: *const Vocabulary, char_ids: []u32, flags: u32) void {
    var first: usize = 0;
    while (first < vocabulary.entries.len) : (first += group_size) {
        vocabulary.findCharsInGroup(first, char_ids.ptr, flags);
    }
}

noinline fn findCharsInGroup(vocabulary: *const Vocabulary, first: usize, char_ids: [*]u32, flags: u32) void {
    // For each size: the bits that UTF-8 fixes, what they must be, and the least code point.
    const forms = [_][3]u32{
        .{ 0, 1, 0 },
        .{ 0x80, 0, 0 },
        .{ 0xC0E0, 0x80C0, 0x80 },
        .{ 0xC0C0F0, 0x8080E0, 0x800 },
        .{ 0, 1, 0 },
    };
    for (vocabulary.group(first), first..) |entry, id| {
        const form = &forms[@min(entry.size, forms.len - 1)];
        const word = bytes.load(u32, plain(vocabulary.textOf(entry)).ptr);
        if (word & form[0] != form[1] or entry.place & flags != flags) continue;
        const point = utf8.decode(plain(vocabulary.textOf(entry)), 0).point;
        if (point >= form[2]) char_ids[point] = @intCast(id);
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
