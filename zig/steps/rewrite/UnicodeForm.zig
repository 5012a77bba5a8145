//! NFC, NFD, NFKC and NFKD. Only runs of characters that may change are decomposed, ordered and composed: a
//! stable character is a starter that joins nothing before it, so no change reaches across one.

const UnicodeForm = @This();
const features = @import("../../features.zig");
const Writer = @import("../../base/Writer.zig");
const bytes = @import("../../base/bytes.zig");
const utf8 = @import("../../base/utf8.zig");
const status = @import("../../base/status.zig");
const Arguments = @import("../Arguments.zig");
const CharTable = @import("../../tables/CharTable.zig");
const Trie = @import("../../tables/Trie.zig");
const Map = @import("Map.zig");
const Error = Writer.Error;

const unstable = 256;

const Item = packed struct(u32) {
    point: u21,
    class: u8,
    /// How many source characters it accounts for. The reference hands out offsets in order by this count.
    sources: u3,
};

const hangul = struct {
    const syllable = 0xAC00;
    const lead = 0x1100;
    const vowel = 0x1161;
    const tail = 0x11A7;
    const lead_count = 19;
    const vowel_count = 21;
    const tail_count = 28;
    const count = lead_count * vowel_count * tail_count;
};

pub const feature = .unicode_forms;
pub const lists = .{ .normalizer, .pre_tokenizer };

/// The combining class, and `unstable`.
chars: *const CharTable,
decompositions: Map,
composes: bool,
/// From pairs to what they compose to.
trie: Trie,

pub fn load(step: *UnicodeForm, arguments: *Arguments) status.Error!void {
    step.chars = try arguments.chars();
    try step.decompositions.load(arguments);
    step.composes = !arguments.skipsNone();
    if (!step.composes) return;
    try arguments.loader.file.need(.compose);
    try arguments.loader.trie(&step.trie, arguments.next(), 0x10FFFF);
}

pub noinline fn apply(step: *const UnicodeForm, writer: *Writer) Error!void {
    const text = writer.source.bytes;
    const classes = step.chars;
    const composes = features.has(.compose) and step.composes;
    var at: usize = 0;
    var handled: usize = 0;
    while (at < text.len) {
        const first = classes.find(text, bytes.skipBelow(text, at, 0x80), unstable);
        if (first == text.len) return;
        at = first + utf8.char(text, first).size;
        if (features.fast and !composes and try decomposeAlone(step, writer, first, at)) continue;
        at += classes.leading(text[at..], unstable, 0xFFFFFFFF).size;
        const start = if (composes and first > handled) @max(utf8.previous(text, first), handled) else first;
        try normalizeRun(step, writer, start, at);
        handled = at;
    }
}

/// A Hangul syllable has no marks to be ordered, and a character between stable ones has none but its own, which its
/// decomposition has in order. Returns whether it was either.
noinline fn decomposeAlone(step: *const UnicodeForm, writer: *Writer, start: usize, end: usize) Error!bool {
    const text = writer.source.bytes;
    if (writer.source.tracked() != null or start < writer.source.origin_size) return false;
    var buffer: [12]u8 = undefined;
    const point = utf8.decode(text, start).point;
    if (splitSyllable(point, &buffer)) |jamo| {
        try writer.replace(start, end, jamo);
        return true;
    }
    const value = step.decompositions.chars.get(point);
    if (value == 0 or (end < text.len and step.chars.at(text, end).value & unstable != 0)) return false;
    try writer.replace(start, end, step.decompositions.strings.get(value - 1));
    return true;
}

/// Items are kept in the writer's own buffer, past anything that this run can write.
noinline fn normalizeRun(step: *const UnicodeForm, writer: *Writer, start: usize, end: usize) Error!void {
    const text = writer.source.bytes[0..end];
    const skipped = start - writer.done;
    const items: [*]align(1) Item = @ptrCast(try writer.reserve(skipped) + skipped);
    var count: usize = 0;
    var changed = false;
    var at = start;
    while (at < end) {
        const char = utf8.char(text, at);
        const value = step.decompositions.chars.get(char.point);
        var buffer: [12]u8 = undefined;
        const parts = if (value != 0)
            step.decompositions.strings.get(value - 1)
        else
            splitSyllable(char.point, &buffer) orelse text[at..][0..char.size];
        changed = changed or parts.ptr != text.ptr + at;
        _ = try writer.reserve(skipped + 16 + 2 * @sizeOf(Item) * (@as(u64, count) + parts.len));
        var part: usize = 0;
        while (part < parts.len) : (count += 1) {
            const decoded = utf8.char(parts, part);
            items[count] = .{
                .point = @intCast(decoded.point),
                .class = @truncate(step.chars.get(decoded.point)),
                .sources = @intFromBool(part == 0),
            };
            part += decoded.size;
        }
        at += char.size;
    }
    try writer.work.fuel.spend(count);
    const ordered = (items + count + 4)[0..count];
    changed = order(items[0..count], ordered) or changed;
    const result = if (features.has(.compose) and step.composes) ordered[0..compose(step, ordered)] else ordered;
    if (!changed and result.len == count) return;
    try writer.keep(start);
    at = start;
    for (result) |item| {
        const from = if (item.sources == 0 or at == end) at -| 1 else at;
        for (0..item.sources) |_| at = @min(utf8.next(text, at), end);
        var buffer: [4]u8 = undefined;
        try writer.put(utf8.encode(item.point, &buffer), from, from, at);
    }
    writer.done = end;
}

fn splitSyllable(point: u32, buffer: *[12]u8) ?[]const u8 {
    const index = point -% hangul.syllable;
    if (index >= hangul.count) return null;
    const tail = index % hangul.tail_count;
    const rest = index / hangul.tail_count;
    const jamo = [_]u32{
        hangul.lead + rest / hangul.vowel_count,
        hangul.vowel + rest % hangul.vowel_count,
        hangul.tail + tail,
    };
    for (jamo, 0..) |letter, position| _ = utf8.encode(letter, buffer[3 * position ..][0..4]);
    return buffer[0..if (tail == 0) 6 else 9];
}

/// Copies the items with each run of marks sorted by class, in one pass for each class. Returns whether any moved.
fn order(items: []align(1) const Item, ordered: []align(1) Item) bool {
    var moved = false;
    var start: usize = 0;
    while (start < items.len) {
        var end = start + 1;
        while (items[start].class != 0 and end < items.len and items[end].class != 0) end += 1;
        var class: u32 = 0;
        var to = start;
        while (to < end) {
            var next_class: u32 = 256;
            for (items[start..end], start..) |item, from| {
                if (item.class > class) next_class = @min(next_class, item.class);
                if (item.class != class) continue;
                moved = moved or from != to;
                ordered[to] = item;
                to += 1;
            }
            class = next_class;
        }
        start = end;
    }
    return moved;
}

/// Composes in place, and returns the new count.
fn compose(step: *const UnicodeForm, items: []align(1) Item) usize {
    var count: usize = 0;
    var starter: ?usize = null;
    for (items) |item| {
        if (starter) |index| {
            const blocked = count - 1 != index and items[count - 1].class >= item.class;
            const composed = if (blocked) 0 else pair(step, items[index].point, item.point);
            if (composed != 0) {
                items[index].point = @intCast(composed);
                items[index].sources +%= item.sources;
                continue;
            }
        }
        if (item.class == 0) starter = count;
        items[count] = item;
        count += 1;
    }
    return count;
}

fn pair(step: *const UnicodeForm, first: u32, second: u32) u32 {
    if (first -% hangul.lead < hangul.lead_count and second -% hangul.vowel < hangul.vowel_count) {
        const open_index = (first - hangul.lead) * hangul.vowel_count + second - hangul.vowel;
        return hangul.syllable + open_index * hangul.tail_count;
    }
    const index = first -% hangul.syllable;
    if (index < hangul.count and index % hangul.tail_count == 0 and
        second -% (hangul.tail + 1) < hangul.tail_count - 1)
    {
        return first + second - hangul.tail;
    }
    const node = step.trie.child(0, first) orelse return 0;
    return step.trie.values[step.trie.child(node, second) orelse return 0];
}
