//! SentencePiece's character map: by longest match as SentencePiece applies it, or by grapheme cluster as the
//! reference does.

const Charsmap = @This();
const features = @import("../../features.zig");
const Writer = @import("../../base/Writer.zig");
const utf8 = @import("../../base/utf8.zig");
const status = @import("../../base/status.zig");
const Arguments = @import("../Arguments.zig");
const CharTable = @import("../../tables/CharTable.zig");
const Strings = @import("../../tables/Strings.zig");
const Trie = @import("../../tables/Trie.zig");
const Error = Writer.Error;

const is_key = 256;
const continues_key = 512;
const class_count = 32;
const whole_cluster_size_max = 5;

pub const feature = .charsmap;
pub const lists = .{ .normalizer, .pre_tokenizer };

chars: *const CharTable,
trie: Trie,
strings: *const Strings,
/// Empty for the longest match.
cluster_states: []const u32,
/// A bit for each class that leads to the same cluster state from any.
resetting_classes: u32,

pub fn load(step: *Charsmap, arguments: *Arguments) status.Error!void {
    step.chars = try arguments.chars();
    const trie_reference = arguments.next();
    step.strings = try arguments.strings();
    const all = step.strings.bytes[0..step.strings.starts[step.strings.count()]];
    try status.must(utf8.validSize(all) == all.len);
    try arguments.loader.trie(&step.trie, trie_reference, step.strings.count());
    step.cluster_states = &.{};
    if (arguments.skipsNone()) return;
    const states = try arguments.loader.numbers(arguments.next());
    try status.must(states.len != 0 and states.len % class_count == 0);
    step.cluster_states = states;
    step.resetting_classes = ~@as(u32, 0);
    for (states, 0..) |entry, index| {
        try status.must(entry / 2 < states.len / class_count);
        const differs = features.fast and entry / 2 != states[index % class_count] / 2;
        if (differs) step.resetting_classes &= ~(@as(u32, 1) << @truncate(index));
    }
}

const Mapper = struct {
    step: *const Charsmap,
    writer: *Writer,
    /// Where the last replacement ended, if it had more characters than its source.
    grown_end: ?usize = null,

    /// Replaces a key at `start` that ends by `limit`, and returns its end. The shortest replaces all up to `limit`.
    fn replaceKey(mapper: *Mapper, start: usize, limit: usize, shortest: bool) Error!?usize {
        const text = mapper.writer.source.bytes[0..limit];
        const trie = &mapper.step.trie;
        var value: u32 = 0;
        var end = limit;
        var node: u32 = 0;
        var at = start;
        for (0..Trie.key_chars_max) |_| {
            if (at == limit or (shortest and value != 0)) break;
            const char = utf8.char(text, at);
            node = trie.child(node, char.point) orelse break;
            at += char.size;
            if (trie.values[node] == 0) continue;
            value = trie.values[node];
            if (!shortest) end = at;
        }
        if (value == 0) return null;
        try mapper.replace(start, end, mapper.step.strings.get(value - 1));
        return end;
    }

    /// The reference pairs new characters with old ones in order, and gives any more the offsets of the last.
    fn replace(mapper: *Mapper, start: usize, end: usize, string: []const u8) Error!void {
        const writer = mapper.writer;
        const spans = writer.source.tracked();
        if (spans == null and writer.source.origin_size <= start) return writer.replace(start, end, string);
        try writer.keep(start);
        if (string.len == 0 and mapper.grown_end == start and spans != null and writer.work.tracking == .offsets) {
            // It also pairs a surplus character with one that is deleted right after it.
            const written = (try writer.reserve(0) - writer.size)[0..writer.size];
            for (writer.spans()[utf8.previous(written, written.len)..written.len]) |*span| span.* = spans.?[start];
        }
        var next_source = start;
        var anchor = start;
        var at: usize = 0;
        while (at < string.len) {
            if (next_source < end) anchor = next_source else mapper.grown_end = end;
            next_source = utf8.next(writer.source.bytes, anchor);
            const char_end = utf8.next(string, at);
            try writer.put(string[at..char_end], anchor, start, end);
            at = char_end;
        }
        writer.done = end;
    }

    fn mapCluster(mapper: *Mapper, start: usize, end: usize) Error!void {
        if (end - start <= whole_cluster_size_max and try mapper.replaceKey(start, end, true) != null) return;
        var at = start;
        while (at < end) {
            const char = mapper.step.chars.lookUp(mapper.writer.source.bytes[0..end], at);
            if (char.value & is_key != 0) _ = try mapper.replaceKey(at, at + char.size, true);
            at += char.size;
        }
    }
};

/// Finds the grapheme clusters that hold a key, or the second character of one.
const Clusters = struct {
    step: *const Charsmap,
    text: []const u8,
    /// A cluster starts here, and the state is that before its first character.
    at: usize = 0,
    state: usize = 0,

    noinline fn next(clusters: *Clusters) ?struct { start: usize, end: usize } {
        const text = clusters.text;
        const chars = clusters.step.chars;
        const found = chars.find(text, clusters.at, is_key | continues_key);
        if (found == text.len) return null;
        if (features.fast) clusters.skipTowards(found);
        var start = clusters.at;
        while (clusters.at < text.len) {
            const char = chars.at(text, clusters.at);
            const entry = clusters.step.cluster_states[clusters.state * class_count + char.value % class_count];
            if (entry % 2 != 0) {
                if (clusters.at > found) break;
                start = clusters.at;
            }
            clusters.state = entry / 2;
            clusters.at += char.size;
        }
        return .{ .start = start, .end = clusters.at };
    }

    /// Moves to a character that leads to the same state from any, if there is one far enough before `found`. Taking it
    /// for a cluster's start changes nothing: a cluster that holds both is too long to be replaced whole.
    inline fn skipTowards(clusters: *Clusters, found: usize) void {
        var at = found -| whole_cluster_size_max;
        while (at > clusters.at) {
            at = utf8.previous(clusters.text, at);
            const class: u5 = @truncate(clusters.step.chars.at(clusters.text, at).value);
            if (at > clusters.at and clusters.step.resetting_classes >> class & 1 != 0) clusters.at = at;
        }
    }
};

pub noinline fn apply(step: *const Charsmap, writer: *Writer) Error!void {
    var mapper: Mapper = .{ .step = step, .writer = writer };
    const text = writer.source.bytes;
    const chars = step.chars.*;
    var at: usize = 0;
    if (step.cluster_states.len == 0) {
        while (at < text.len) {
            const char = chars.lookUp(text, at);
            const next = at + char.size;
            const may_match = char.value & is_key != 0 or
                (next < text.len and chars.lookUp(text, next).value & continues_key != 0);
            at = (if (may_match) try mapper.replaceKey(at, text.len, false) else null) orelse next;
        }
        return;
    }
    var clusters: Clusters = .{ .step = step, .text = text };
    while (clusters.next()) |cluster| try mapper.mapCluster(cluster.start, cluster.end);
    // Where the first character was deleted, the reference takes the first one that is left for the start of the text.
    if (writer.source.origin_size != 0 and writer.done != 0 and writer.origin_size == 0) writer.origin_size = 1;
}
