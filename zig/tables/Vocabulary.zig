//! The model's tokens: text by id, and id by text.

const Vocabulary = @This();
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const File = @import("../format/File.zig");
const Runs = @import("../format/Runs.zig");
const must = status.must;
const no_id = limits.no_id;

pub const Entry = extern struct {
    /// The offset of the text, above `flag_bits` flags.
    place: u32 align(2),
    size: u16,

    const flag_bits = 5;
    pub const has_text = 1;
    /// A live merge makes it, so a piece that equals it needs no merging.
    pub const merged = 2;
    pub const added = 4;
    pub const control = 8;
    /// It is made from single bytes by merges that all rank before any that uses it.
    pub const orderly = 16;

    pub inline fn is(entry: Entry, flags: u32) bool {
        return entry.place & flags != 0;
    }
};

const empty_slot = 0xFFFFFFFF;

entries: []Entry,
/// Reading ahead of any token's text is safe.
texts: [*]u8,
texts_size: u32,
texts_capacity: u32,
/// An open-addressed table: some bits of the hash, above an id.
slots: []u32,
unknown_id: u32,
byte_ids: [256]u32,

pub inline fn textOf(vocabulary: *const Vocabulary, entry: Entry) []const u8 {
    return (vocabulary.texts + (entry.place >> Entry.flag_bits))[0..entry.size];
}

pub inline fn text(vocabulary: *const Vocabulary, id: u32) []const u8 {
    return vocabulary.textOf(vocabulary.entries[id]);
}

pub inline fn hasText(vocabulary: *const Vocabulary, id: u32) bool {
    return id < vocabulary.entries.len and vocabulary.entries[id].is(Entry.has_text);
}

/// Whether the call must do as if this token did not exist at `piece.bytes[start..end]`.
pub inline fn bans(vocabulary: *const Vocabulary, work: *const Work, id: u32, piece: *const Text, start: usize, end: usize) bool {
    return work.guards() and vocabulary.entries[id].is(Entry.control) and work.isUntrusted(piece, start, end);
}

pub inline fn mix(state: u64, word: u64) u64 {
    const product = (state ^ word) *% 0x9E3779B97F4A7C15;
    return product ^ product >> 32;
}

/// The first 16 bytes of a string that may be read ahead of, blanked past its end.
inline fn head(string: []const u8) [2]u64 {
    const blanks = bytes.blanks(@min(string.len, 16));
    return .{
        bytes.load(u64, string.ptr) | bytes.load(u64, blanks),
        bytes.load(u64, string.ptr + 8) | bytes.load(u64, blanks + 8),
    };
}

/// A hash of the size and of at most 24 bytes, so it takes constant time.
pub inline fn quickHash(string: []const u8) u64 {
    const words = head(string);
    const state = mix(mix(string.len, words[0]), words[1]);
    return if (string.len > 16) mix(state, bytes.load(u64, string.ptr + string.len - 8)) else state;
}

fn fullHash(string: []const u8) u64 {
    var hash = quickHash(string);
    var at: usize = 16;
    while (at + 8 < @min(string.len, limits.token_size_max)) : (at += 8) hash = mix(hash, bytes.load(u64, string.ptr + at));
    return hash;
}

inline fn home(vocabulary: *const Vocabulary, hash: u64) usize {
    return @intCast((hash >> 32) * vocabulary.slots.len >> 32);
}

inline fn tagOf(hash: u64) u32 {
    return @as(u32, @truncate(hash)) << limits.id_bits;
}

/// The slot that holds `string`, or else the empty one where it belongs. With no string, any slot with its tag will do.
fn probe(vocabulary: *const Vocabulary, hash: u64, string: ?[]const u8) ?*u32 {
    var index = vocabulary.home(hash);
    for (0..limits.probe_count_max) |_| {
        const slot = &vocabulary.slots[index];
        const id = slot.* ^ tagOf(hash);
        if (slot.* == empty_slot or (id < no_id and (string == null or same(vocabulary.text(id), string.?)))) return slot;
        index = if (index + 1 == vocabulary.slots.len) 0 else index + 1;
    }
    return null;
}

fn same(a: []const u8, b: []const u8) bool {
    if (a.len != b.len) return false;
    const ours = head(a);
    const theirs = head(b);
    return (ours[0] ^ theirs[0]) | (ours[1] ^ theirs[1]) == 0 and (a.len <= 16 or bytes.startsWith(a[16..], b[16..]));
}

/// The id of `string`, which may be read ahead of; or `no_id`.
pub fn find(vocabulary: *const Vocabulary, string: []const u8) u32 {
    return (vocabulary.probe(fullHash(string), string) orelse return no_id).* & no_id;
}

pub const Search = struct { string: []const u8, hash: u64 = undefined, id: u32 = undefined };

/// `find` for many strings. A look-up reads a slot, an entry and a text, each found through the one before; doing each
/// of those for all the strings in turn lets the reads overlap.
pub fn findAll(vocabulary: *const Vocabulary, searches: []Search) void {
    for (searches) |*search| {
        search.hash = fullHash(search.string);
        bytes.prefetch(&vocabulary.slots[vocabulary.home(search.hash)]);
    }
    for (searches) |*search| {
        search.id = if (vocabulary.probe(search.hash, null)) |slot| slot.* & no_id else no_id;
        bytes.prefetch(vocabulary.entries.ptr + @min(search.id, vocabulary.entries.len));
    }
    for (searches) |*search| if (search.id != no_id) bytes.prefetch(vocabulary.text(search.id).ptr);
    for (searches) |*search| {
        if (search.id != no_id and !same(vocabulary.text(search.id), search.string)) search.id = vocabulary.find(search.string);
    }
}

/// Like `find`, but never a token that the call bans.
pub inline fn findAllowed(vocabulary: *const Vocabulary, work: *const Work, string: []const u8, piece: *const Text, start: usize, end: usize) u32 {
    const id = vocabulary.find(string);
    return if (id != no_id and vocabulary.bans(work, id, piece, start, end)) no_id else id;
}

fn slotCount(id_count: usize) usize {
    return id_count * 7 / 4 + 1;
}

/// With no merges, the texts are used where they lie, if the file goes on far enough after them.
fn borrowsTexts(file: *const File) bool {
    if (!features.has(.unigram)) return false; // Only Unigram vocabularies are large enough to matter.
    const stored = file.numbers(.token_bytes);
    const after = @intFromPtr(file.data.ptr + file.data.len) -% @intFromPtr(stored.data + stored.count);
    return file.model.kind != .bpe and stored.count != 0 and after >= Arena.overread;
}

pub fn memorySize(file: *const File) u64 {
    const id_count = file.model.id_count;
    const texts_size = if (borrowsTexts(file)) 0 else file.model.text_size;
    return @sizeOf(Entry) * id_count + 4 * slotCount(id_count) + texts_size + 4 * Arena.alignment;
}

/// Takes in the stored tokens. Merged ones follow by `join`, and then `finish` makes the index.
pub fn begin(vocabulary: *Vocabulary, file: *const File, arena: *Arena) status.Error!void {
    const stored = file.text(.token_bytes);
    const model = &file.model;
    try must(stored.len <= model.text_size);
    vocabulary.entries = arena.planned(Entry, model.id_count, 0);
    vocabulary.texts_capacity = model.text_size;
    if (borrowsTexts(file)) {
        vocabulary.texts = @constCast(stored.ptr);
    } else {
        vocabulary.texts = arena.planned(u8, model.text_size + 16, null).ptr;
        @memcpy(vocabulary.texts, stored);
    }
    vocabulary.texts_size = 0;
    var runs: Runs = .{ .numbers = file.numbers(.token_runs) };
    var sizes = file.numbers(.token_sizes);
    while (sizes.left() != 0) {
        const id = try runs.next(model.id_count);
        try must(!vocabulary.entries[id].is(Entry.has_text));
        try vocabulary.define(id, sizes.next());
    }
    try runs.finish();
    try must(vocabulary.texts_size == stored.len);
}

/// Gives the next `size` bytes of the texts to `id`.
inline fn define(vocabulary: *Vocabulary, id: u32, size: u32) status.Error!void {
    if (size > limits.token_size_max) return error.LimitTokenSize;
    try must(size <= vocabulary.texts_capacity - vocabulary.texts_size);
    vocabulary.entries[id] = .{ .place = vocabulary.texts_size << Entry.flag_bits | Entry.has_text, .size = @intCast(size) };
    vocabulary.texts_size += size;
}

pub inline fn join(vocabulary: *Vocabulary, id: u32, left: []const u8, right: []const u8) status.Error!void {
    const to = vocabulary.texts + vocabulary.texts_size;
    try vocabulary.define(id, @intCast(left.len + right.len));
    bytes.copyOver(to, left.ptr, left.len);
    bytes.copyOver(to + left.len, right.ptr, right.len);
}

pub fn finish(vocabulary: *Vocabulary, file: *const File, arena: *Arena) status.Error!void {
    try must(vocabulary.texts_size == vocabulary.texts_capacity);
    vocabulary.slots = arena.planned(u32, slotCount(vocabulary.entries.len), 0xFF);
    // Each token is hashed some turns before it is placed, so that its slot can be fetched meanwhile.
    var hashes: [if (bytes.can_prefetch) 16 else 1]u64 = undefined;
    const entries = vocabulary.entries;
    for (0..entries.len + hashes.len) |ahead| {
        const hash = &hashes[ahead % hashes.len];
        const id = ahead -% hashes.len;
        if (id < entries.len and entries[id].is(Entry.has_text)) {
            const slot = vocabulary.probe(hash.*, vocabulary.textOf(entries[id])) orelse return error.LimitVocabulary;
            slot.* = tagOf(hash.*) | @as(u32, @intCast(id));
        }
        if (ahead >= entries.len) continue;
        hash.* = fullHash(vocabulary.textOf(entries[ahead]));
        if (bytes.can_prefetch) bytes.prefetch(&vocabulary.slots[vocabulary.home(hash.*)]);
    }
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

/// Whether every byte of `string` has a fallback token that the call allows.
pub fn canSpellBytes(vocabulary: *const Vocabulary, work: *const Work, string: []const u8, piece: *const Text, start: usize, end: usize) bool {
    for (string) |byte| {
        const id = vocabulary.byte_ids[byte];
        if (id == no_id or vocabulary.bans(work, id, piece, start, end)) return false;
    }
    return true;
}

pub fn emitUnknown(vocabulary: *const Vocabulary, work: *Work, piece: *const Text, start: usize, end: usize) status.Error!void {
    if (vocabulary.unknown_id == no_id) return error.NoUnknownToken;
    work.emit(vocabulary.unknown_id, piece, start, end);
}
