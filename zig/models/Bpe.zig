//! Byte-pair encoding. A piece is looked up whole, or else cut into fragments that are cached, or else merged.

const Bpe = @This();
const features = @import("../features.zig");
const Arena = @import("../base/Arena.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const limits = @import("../base/limits.zig");
const status = @import("../base/status.zig");
const utf8 = @import("../base/utf8.zig");
const File = @import("../format/File.zig");
const Cache = @import("../tables/Cache.zig");
const Vocabulary = @import("../tables/Vocabulary.zig");
const Joins = @import("Joins.zig");
const Merges = @import("Merges.zig");
const Error = status.Error;
const no_id = limits.no_id;

vocabulary: *const Vocabulary,
merges: Merges,
joins: Joins,
/// Whether every character gives symbols that spell it, so that no dropped or fused one reaches across a cut.
can_cut: bool,
flags: File.Flags,
by_bytes: bool,
/// Whether a symbol is always just `single_byte_ids` of a byte.
plain: bool,
prefix: []const u8,
suffix: []const u8,
single_byte_ids: [256]u32,

pub fn memorySize(file: *const File) u64 {
    return Merges.memorySize(file) + Joins.memory_size;
}

pub fn open(bpe: *Bpe, file: *File, arena: *Arena, vocabulary: *Vocabulary, prefix: []const u8, suffix: []const u8) Error!void {
    bpe.vocabulary = vocabulary;
    bpe.flags = file.model.flags;
    bpe.by_bytes = file.model.alphabet == .bytes;
    bpe.plain = bpe.by_bytes and file.model.unknown_plus_one == 0 and prefix.len + suffix.len == 0;
    if (!bpe.plain) try file.need(.bpe_chars);
    bpe.prefix = prefix;
    bpe.suffix = suffix;
    bpe.joins = try .init(arena);
    try bpe.merges.open(file, arena, vocabulary, bpe.joins);
    try vocabulary.finish(file, arena);
    bpe.can_cut = bpe.flags.live_merges;
    var string: [16]u8 = @splat(0);
    for (&bpe.single_byte_ids, 0..) |*id, byte| {
        string[0] = @intCast(byte);
        id.* = vocabulary.find(string[0..1]);
        const in_utf8 = byte < 0xC0 or (byte >= 0xC2 and byte <= 0xF4);
        const spelled = id.* != no_id and (bpe.by_bytes or byte < 0x80);
        if (in_utf8 and !spelled and (bpe.by_bytes or vocabulary.byte_ids[byte] == no_id)) bpe.can_cut = false;
    }
}

/// `piece` may be read ahead of.
pub fn encode(bpe: *const Bpe, work: *Work, cache: *Cache, piece: *const Text) Error!void {
    if (bpe.emitWhole(work, piece, if (bpe.flags.ignore_merges) Vocabulary.Entry.has_text else Vocabulary.Entry.merged)) return;
    if (!bpe.can_cut) return bpe.merge(work, piece);
    var fragments: [Cache.batch_size]Text.Range = undefined;
    var at: usize = 0;
    while (at < piece.bytes.len) {
        const count = bpe.joins.cut(piece.bytes, at, &fragments);
        if (at == 0 and count == 1 and fragments[0].end == piece.bytes.len) return bpe.merge(work, piece);
        try cache.encodeAll(work, piece, fragments[0..count], .fragment, bpe, encodeFragment);
        at = fragments[count - 1].end;
    }
}

fn encodeFragment(context: *const anyopaque, work: *Work, _: *Cache, fragment: *const Text) Error!void {
    const bpe: *const Bpe = @ptrCast(@alignCast(context));
    if (!bpe.emitWhole(work, fragment, Vocabulary.Entry.merged)) try bpe.merge(work, fragment);
}

fn emitWhole(bpe: *const Bpe, work: *Work, piece: *const Text, flag: u32) bool {
    const id = bpe.vocabulary.findAllowed(work, piece.bytes, piece, 0, piece.bytes.len);
    if (id == no_id or !bpe.vocabulary.entries[id].is(flag)) return false;
    work.emit(id, piece, 0, piece.bytes.len);
    return true;
}

fn merge(bpe: *const Bpe, work: *Work, piece: *const Text) Error!void {
    const mark = work.scratch.top;
    defer work.scratch.top = mark;
    // With byte fallback, each character can bring its prefix along.
    const growth = if (bpe.plain or bpe.by_bytes) 0 else @as(u64, bpe.prefix.len) * piece.bytes.len + bpe.suffix.len;
    if (growth > limits.input_size_max) return error.LimitInputSize;
    const count_max = piece.bytes.len + @as(usize, @intCast(growth));
    const buffer = try work.scratch.alloc(u32, count_max + 2);
    var symbols: Symbols = .{ .ids = buffer.ptr + 1, .starts = null };
    if (piece.tracked() != null) symbols.starts = (try work.scratch.alloc(u32, count_max + 1)).ptr;
    if (bpe.plain and symbols.starts == null) {
        for (piece.bytes) |byte| {
            symbols.ids[symbols.count] = bpe.single_byte_ids[byte];
            symbols.count += @intFromBool(bpe.single_byte_ids[byte] != no_id);
        }
    } else if (features.has(.bpe_chars) or features.tracking) {
        bpe.spell(work, piece, &symbols);
    }
    if (symbols.count == 0) return;
    if (symbols.count <= Merges.short_count_max and symbols.starts == null and bpe.merges.ranks == null) {
        buffer[0] = no_id;
        buffer[symbols.count + 1] = no_id;
        return bpe.merges.applyShort(work, buffer.ptr, symbols.count);
    }
    var long: Merges.Long = .{
        .merges = &bpe.merges,
        .vocabulary = bpe.vocabulary,
        .work = work,
        .piece = piece,
        .symbols = symbols.ids[0..symbols.count],
        .starts = symbols.starts orelse symbols.ids,
    };
    try long.apply();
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
            starts[symbols.count - 1] = @intCast(symbols.size);
            symbols.size += size;
            starts[symbols.count] = @intCast(symbols.size);
        }
    }
};

/// The starting symbols in the general case, as docs/format.md describes them.
fn spell(bpe: *const Bpe, work: *const Work, piece: *const Text, symbols: *Symbols) void {
    const vocabulary = bpe.vocabulary;
    const text = piece.bytes;
    var buffer: [2 * limits.affix_size_max + 4 + 16]u8 = undefined;
    var unknown_size: usize = 0;
    var at: usize = 0;
    while (at < text.len) {
        const size = if (bpe.by_bytes or text[at] < 0x80) 1 else utf8.char(text, at).size;
        const end = at + size;
        defer at = end;
        var string = text[at..end];
        if (bpe.prefix.len + bpe.suffix.len != 0) {
            var used: usize = 0;
            for ([_][]const u8{ if (at == 0) "" else bpe.prefix, string, if (end == text.len) bpe.suffix else "" }) |part| {
                @memcpy(buffer[used..][0..part.len], part);
                used += part.len;
            }
            string = buffer[0..used];
        }
        const id = if (string.len == 1) bpe.single_byte_ids[string[0]] else vocabulary.find(string);
        const known = id != no_id and !vocabulary.bans(work, id, piece, at, end);
        if (!known and !bpe.by_bytes and vocabulary.canSpellBytes(work, string, piece, at, end)) {
            for (string) |byte| symbols.add(vocabulary.byte_ids[byte], 1);
            continue;
        }
        if (unknown_size != 0 and (known or !bpe.flags.fuse_unknown)) {
            symbols.add(vocabulary.unknown_id, unknown_size);
            unknown_size = 0;
        }
        if (known) {
            symbols.add(id, size);
        } else if (vocabulary.unknown_id != no_id) {
            unknown_size += size;
        } else if (work.tracking != .offsets) {
            symbols.size += size;
        }
    }
    if (unknown_size != 0) symbols.add(vocabulary.unknown_id, unknown_size);
}
