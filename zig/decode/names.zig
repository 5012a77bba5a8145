//! Tokens by their names in the source file, and by the bytes that they decode to.

const Output = @import("../base/Output.zig");
const Text = @import("../base/Text.zig");
const Writer = @import("../base/Writer.zig");
const bytes = @import("../base/bytes.zig");
const limits = @import("../base/limits.zig");
const padding = @import("../base/padding.zig");
const Error = @import("../base/status.zig").Error;
const BytesToChars = @import("../steps/rewrite/BytesToChars.zig");
const CharsToBytes = @import("../steps/rewrite/CharsToBytes.zig");
const Entry = @import("../tables/Vocabulary.zig").Entry;
const Tokenizer = @import("../tokenizer/Tokenizer.zig");
const Decoding = @import("Decoding.zig");
const RankTree = @import("../models/bpe/RankTree.zig");
const Encoder = @import("../tokenizer/Encoder.zig");

/// Turns stored text into a name, or back. Returns null for a name that the alphabet can't spell.
fn respell(encoder: *Encoder, string: []const u8, to_name: bool) Error!?[]const u8 {
    var source: Text = .{ .bytes = try encoder.work.join(string, "") };
    var writer: Writer = .init(&encoder.work, &source);
    switch (encoder.tokenizer.alphabet) {
        .text => {},
        .bytes => {
            const latin1 = encoder.tokenizer.model.kind == .length_max;
            if (to_name) {
                try BytesToChars.spell(&writer, latin1);
            } else if (!try CharsToBytes.read(&writer, latin1)) return null;
        },
        .swapped => for (string, 0..) |byte, at| {
            if (byte == ' ') try writer.replace(at, at + 1, "▁");
            if (bytes.startsWith(string[at..], "▁")) try writer.replace(at, at + "▁".len, " ");
        },
    }
    try writer.commit();
    return source.bytes;
}

pub fn idOf(encoder: *Encoder, name: []const u8) Error!?u32 {
    if (name.len > 3 * limits.token_size_max) return null;
    const added = &encoder.tokenizer.added;
    for (added.tokens, 0..) |token, index| if (bytes.equal(added.name(index), name)) return token.id;
    const stored = try respell(encoder, name, false) orelse return null;
    encoder.expect(stored.len);
    const model, const text = .{ encoder.model(), padding.inArena(u8, &encoder.work.scratch, stored) };
    var id = model.vocabulary.find(text);
    if (model.vocabulary.isPartial() and (model.bpe.speller.by_bytes or encoder.validSize(stored) == stored.len)) {
        id = try RankTree.findUnspelled(&model.bpe, &encoder.work, text, id);
    }
    return if (id == limits.no_id) null else id;
}

pub fn nameOf(encoder: *Encoder, id: u32) Error!?[]const u8 {
    const tokenizer = encoder.tokenizer;
    if (!tokenizer.knows(id)) return null;
    if (tokenizer.model.vocabulary.entries[id].is(Entry.added)) {
        return tokenizer.added.name(tokenizer.added.indexOf(id));
    }
    return respell(encoder, encoder.tokenText(id), true);
}

/// What a known id adds in the middle of a text.
pub fn bytesOf(encoder: *Encoder, id: u32) Error![]const u8 {
    const decoder = &encoder.tokenizer.decoder;
    const work = &encoder.work;
    const middle: Decoding.Position = .{ .first = false };
    var text = try Decoding.applyAll(work, decoder.token_steps, Decoding.storedText(encoder, id), middle);
    if (decoder.fallsBack()) {
        if (Decoding.fallbackByte(text)) |byte| text = try work.join(&.{byte}, "");
    }
    text = try Decoding.applyAll(work, decoder.run_steps, text, middle);
    for (decoder.text_steps, 0..) |step, index| {
        if (step.kind == .replace) {
            text = try Decoding.applyAll(work, decoder.text_steps[index..][0..1], text, middle);
        }
    }
    return text;
}

/// `bytesOf` the ids from `first_id` on, end to end as far as they fit. Returns the size of them all.
pub fn layOutBytes(encoder: *Encoder, first_id: u32, ends: []u32, room: []u8) Error!usize {
    var size: usize = 0;
    for (ends, 0..) |*end, index| {
        encoder.begin("", .{}) catch unreachable;
        const id = first_id +| @as(u32, @truncate(index));
        const known = encoder.tokenizer.knows(id);
        encoder.work.detail = index;
        if (id >= encoder.tokenizer.idCount() or (!known and ends.len == 1)) return error.UnknownId;
        const token = if (known) try bytesOf(encoder, id) else "";
        if (size + token.len <= room.len) @memcpy(room[size..][0..token.len], token);
        size += token.len;
        if (size > limits.input_size_max) return error.LimitWork;
        end.* = @intCast(size);
    }
    return size;
}

/// Outputs the ids of the added tokens that have all these flags.
pub fn listAdded(tokenizer: *const Tokenizer, flags: u32, output: *Output) void {
    for (tokenizer.model.vocabulary.entries, 0..) |entry, id| {
        if (!entry.is(Entry.added)) continue;
        const token = tokenizer.added.tokens[tokenizer.added.indexOf(@intCast(id))];
        // A token of the model that has no text to store is kept among the added ones.
        if (token.pattern.len == 0 and !token.flags.control) continue;
        if (@as(u8, @bitCast(token.flags)) & flags == flags) output.push(@intCast(id));
    }
}

pub fn listStopIds(tokenizer: *const Tokenizer, output: *Output) void {
    var ids = tokenizer.stop_ids;
    if (ids.count == 0) return output.push(tokenizer.setting(.eos_id) orelse return);
    for (0..ids.count) |_| output.push(ids.next());
}
