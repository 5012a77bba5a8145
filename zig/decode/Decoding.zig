//! Turns ids into text. Decoding at once is a stream that is flushed in its first call, so the two share their code.

const Decoding = @This();
const features = @import("../features.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const bytes = @import("../base/bytes.zig");
const limits = @import("../base/limits.zig");
const utf8 = @import("../base/utf8.zig");
const Error = @import("../base/status.zig").Error;
const any_value = @import("../tables/CharTable.zig").any_value;
const Matcher = @import("../tables/Matcher.zig");
const Step = @import("../steps/Step.zig");
const Entry = @import("../tables/Vocabulary.zig").Entry;
const Decoder = @import("../tokenizer/Decoder.zig");
const Encoder = @import("../tokenizer/Encoder.zig");
const short_tokens = @import("short_tokens.zig");
const has_steps = features.has(.decoder_steps);
const has_stream = features.has(.stream);

/// Bytes that later ids may still change. Sizes are clamped on reading, because the caller holds the state.
fn Held(comptime capacity: usize) type {
    return extern struct {
        size: u32,
        bytes: [capacity]u8,

        inline fn get(held: *const @This()) []const u8 {
            return held.bytes[0..if (has_stream) @min(held.size, capacity) else 0];
        }

        fn set(held: *@This(), string: []const u8) void {
            held.size = @intCast(@min(string.len, capacity));
            for (held.bytes[0..held.size], string.ptr) |*place, byte| place.* = byte;
        }
    };
}

/// What a dottok_stream holds. It starts as zeros.
pub const State = extern struct {
    /// Stops at 2.
    token_count: u32,
    last_id: u32,
    /// Where the decoder looks ahead: how much of the last token's text has been sent.
    sent_size: u32,
    run: extern struct { is_open: u32, is_first: u32, is_invalid: u32, held: Held(4) },
    cut_char: Held(4),
    text_steps: [Decoder.held_step_count_max]extern struct { stripped_count: u32, held: Held(Decoder.held_size_max) },
};

pub const Position = struct { first: bool, last: bool = false };

encoder: *Encoder,
decoder: *const Decoder,
state: *State,
flushes: bool,
output: []u8 = &.{},
size: usize = 0,
/// The bytes of the open run of fallback tokens.
run: []u8 = &.{},

/// The text that `ids` add to the stream, in scratch.
pub fn decode(encoder: *Encoder, state: *State, ids: []const u32, flushes: bool) Error![]const u8 {
    const scratch = &encoder.work.scratch;
    try encoder.work.fuel.allow(4 * @as(u64, ids.len));
    encoder.expect(ids.len);
    var decoding: Decoding = .{
        .encoder = encoder,
        .decoder = &encoder.tokenizer.decoder,
        .state = state,
        .flushes = flushes or !has_stream,
    };
    if (decoding.decoder.fallsBack()) {
        decoding.run = (try scratch.alloc(u8, ids.len + 4))[0..state.run.held.get().len];
        @memcpy(decoding.run, state.run.held.get());
    }
    // The other half is for the steps.
    if (scratch.free() / 2 < 4 * ids.len + 64) return scratch.fail(8 * @as(u64, ids.len) + 128);
    decoding.output = try scratch.alloc(u8, scratch.free() / 2);
    try decoding.append(state.cut_char.get());
    try decoding.addAll(ids);
    scratch.keepUpTo(decoding.output.ptr + decoding.size);
    var text: Text = .{ .bytes = try decoding.repair() };
    if (has_steps) for (decoding.decoder.text_steps, 0..) |*step, index| {
        if (has_stream and decoding.decoder.can_stream) {
            try decoding.applyHolding(index, &text);
        } else {
            try step.change(&encoder.work, &text);
        }
    };
    return text.bytes;
}

/// The place for `size` more bytes, which may be overrun by 32.
inline fn reserve(decoding: *Decoding, size: usize) Error![*]u8 {
    if (size + 32 > decoding.output.len - decoding.size) {
        return decoding.encoder.work.scratch.fail(decoding.output.len + 2 * @as(u64, size));
    }
    return decoding.output.ptr + decoding.size;
}

fn append(decoding: *Decoding, string: []const u8) Error!void {
    @memcpy(try decoding.reserve(string.len), string);
    decoding.size += string.len;
}

fn addAll(decoding: *Decoding, ids: []const u32) Error!void {
    var index: usize = 0;
    while (true) : (index += 1) {
        index += decoding.copyMost(ids[index..]);
        if (index == ids.len) break;
        const id = ids[index];
        const tokenizer = decoding.encoder.tokenizer;
        const options = decoding.encoder.options;
        if (!tokenizer.knows(id)) {
            if (options.skip_unknown_ids) continue;
            decoding.encoder.work.detail = index;
            return error.UnknownId;
        }
        const is_added = tokenizer.model.vocabulary.entries[id].is(Entry.added);
        if (options.skip_special_tokens and is_added and
            tokenizer.added.tokens[tokenizer.added.indexOf(id)].flags.special) continue;
        if (has_steps) try decoding.add(id) else try decoding.append(storedText(decoding.encoder, id));
    }
    if (!has_steps) return;
    if (decoding.decoder.looksAhead()) try decoding.sendLast(if (decoding.flushes) .last else .either);
    if (decoding.decoder.fallsBack() and decoding.state.run.is_open != 0) try decoding.sendRun(decoding.flushes);
    if (has_stream) decoding.state.run.held.set(decoding.run);
}

/// The fast path for the model's tokens that no step changes. Returns how many ids it took.
noinline fn copyTokens(decoding: *Decoding, ids: []const u32, comptime checked: bool) usize {
    const vocabulary = &decoding.encoder.model().vocabulary;
    if (vocabulary.isPartial()) return 0;
    const entries, const texts, const output = .{ vocabulary.entries, vocabulary.texts, decoding.output };
    const triggers = decoding.decoder.triggers;
    var size = decoding.size;
    defer decoding.size = size;
    var index: usize = 0;
    while (index < ids.len) : (index += 1) {
        if (bytes.lavish) {
            if (!checked) index += short_tokens.copy(vocabulary, ids[index..], output, &size);
            if (index == ids.len) break;
            if (checked) short_tokens.readAhead(entries, texts, ids[index..]);
        }
        const id = ids[index];
        if (id >= entries.len) return index;
        const entry = entries[id];
        if (entry.place & (Entry.has_text | Entry.added) != Entry.has_text or size + entry.size + 32 > output.len) {
            return index;
        }
        const text: [*]const u8 = @ptrCast(texts + entry.offset());
        if (checked) {
            const block = bytes.load(bytes.Vector, text);
            const found = bytes.bits((block == bytes.splat(triggers[0])) | (block == bytes.splat(triggers[1])));
            if (@min(@ctz(found), bytes.lanes) < entry.size) return index;
            bytes.store(bytes.Vector, output.ptr + size, block);
        } else {
            bytes.copyOver(output.ptr + size, text, entry.size);
        }
        size += entry.size;
    }
    return ids.len;
}

/// The fast path for tokens that the steps have made before. Returns how many ids it took.
noinline fn copyRemembered(decoding: *Decoding, ids: []const u32) usize {
    const cache, const output, const variant = .{ decoding.encoder.cache, decoding.output, decoding.cacheVariant() };
    var size = decoding.size;
    defer decoding.size = size;
    for (ids, 0..) |id, index| {
        const text = cache.decoded(@as(u32, @min(id, limits.no_id)) | variant) orelse return index;
        if (size + 64 > output.len) return index;
        bytes.copy32(output.ptr + size, text.ptr);
        size += text.len;
    }
    return ids.len;
}

/// A special token that is remembered must not reach a call that skips it.
inline fn cacheVariant(decoding: *const Decoding) u32 {
    return @as(u32, @intFromBool(decoding.encoder.options.skip_special_tokens)) << limits.id_bits;
}

/// Takes as many ids as the fast paths can, and returns how many.
inline fn copyMost(decoding: *Decoding, ids: []const u32) usize {
    if (has_steps and !features.fast) return 0;
    if (!has_steps or decoding.decoder.joins_only) return decoding.copyTokens(ids, false);
    // Both serve only the middle of a text.
    if (decoding.state.token_count < 2 or decoding.state.run.is_open != 0) return 0;
    if (!bytes.simd or !decoding.decoder.has_triggers) return decoding.copyRemembered(ids);
    var count: usize = 0;
    while (true) : (count += 1) {
        count += decoding.copyTokens(ids[count..], true);
        if (count == ids.len or decoding.copyRemembered(ids[count..][0..1]) == 0) return count;
    }
}

/// What the decoder gets for a known id. It lasts until the next one is asked for.
pub fn storedText(encoder: *Encoder, id: u32) []const u8 {
    const added = &encoder.tokenizer.added;
    const vocabulary = &encoder.tokenizer.model.vocabulary;
    return if (vocabulary.entries[id].is(Entry.added)) added.output(added.indexOf(id)) else encoder.tokenText(id);
}

pub fn applyAll(work: *Work, steps: []const Step, string: []const u8, position: Position) Error![]const u8 {
    var text: Text = .{ .bytes = string };
    if (has_steps) for (steps) |*step| {
        const applies = switch (step.scope) {
            .all => true,
            .first => position.first,
            .not_first => !position.first,
            .last => position.last,
            .not_last => !position.last,
        };
        // A token may lie at the very end of the file, so the writer must not read ahead of it.
        work.input_end = @intFromPtr(text.bytes.ptr) + text.bytes.len;
        if (applies and step.mayChange(text.bytes)) try step.change(work, &text);
    };
    return text.bytes;
}

/// The byte that a token of the form `<0xHH>` stands for.
pub noinline fn fallbackByte(token: []const u8) ?u8 {
    if (token.len != 6 or !bytes.startsWith(token, "<0x") or token[5] != '>') return null;
    var byte: u8 = 0;
    for (token[3..5]) |digit| {
        const letter = (digit | 0x20) -% 'a';
        byte = byte << 4 | if (digit -% '0' < 10) digit - '0' else if (letter < 6) letter + 10 else return null;
    }
    return byte;
}

fn add(decoding: *Decoding, id: u32) Error!void {
    const decoder = decoding.decoder;
    const state = decoding.state;
    const work = &decoding.encoder.work;
    if (decoder.drops_repeats and state.token_count != 0 and state.last_id == id) return;
    if (decoder.looksAhead()) try decoding.sendLast(.not_last);
    const position: Position = .{ .first = state.token_count == 0 };
    state.token_count = if (position.first) 1 else 2;
    state.last_id = id;
    state.sent_size = 0;
    if (decoder.looksAhead()) return;
    const mark = work.scratch.top;
    defer work.scratch.top = mark;
    const token = try applyAll(work, decoder.token_steps, storedText(decoding.encoder, id), position);
    if (decoder.fallsBack()) {
        if (fallbackByte(token)) |byte| {
            if (state.run.is_open == 0) {
                state.run = .{
                    .is_open = 1,
                    .is_first = @intFromBool(position.first),
                    .is_invalid = 0,
                    .held = state.run.held,
                };
            }
            decoding.run.len += 1;
            decoding.run[decoding.run.len - 1] = byte;
            return;
        }
        if (state.run.is_open != 0) try decoding.sendRun(true);
    }
    const text = try applyAll(work, decoder.run_steps, token, position);
    try decoding.append(text);
    if (features.fast and !position.first and !decoder.drops_repeats) {
        decoding.encoder.cache.rememberDecoded(id | decoding.cacheVariant(), text);
    }
}

/// Sends more of the latest token's text: all of it, or what it has whether or not it turns out to be the last.
fn sendLast(decoding: *Decoding, known: enum { last, not_last, either }) Error!void {
    const state = decoding.state;
    if (state.token_count == 0 or !decoding.encoder.tokenizer.knows(state.last_id)) return;
    const work = &decoding.encoder.work;
    const mark = work.scratch.top;
    defer work.scratch.top = mark;
    const stored = storedText(decoding.encoder, state.last_id);
    const first = state.token_count == 1;
    var text = try applyAll(work, decoding.decoder.token_steps, stored, .{ .first = first, .last = known == .last });
    if (has_stream and known == .either) {
        text.len = bytes.commonPrefix(
            text,
            try applyAll(work, decoding.decoder.token_steps, stored, .{ .first = first, .last = true }),
        );
    }
    try decoding.append(text[@min(state.sent_size, text.len)..]);
    state.sent_size = @intCast(text.len);
}

/// Sends the run of fallback bytes, but for a cut character if the run may go on.
fn sendRun(decoding: *Decoding, ends: bool) Error!void {
    const run = &decoding.state.run;
    const per_invalid_byte = decoding.decoder.byte_fallback.?.kind.byte_fallback.per_invalid_byte;
    var rest = decoding.run;
    while (rest.len != 0) {
        var size = if (run.is_invalid != 0) 0 else utf8.validSize(rest);
        const is_cut = run.is_invalid == 0 and size < rest.len and !ends and utf8.sequence(rest[size..]).state == .cut;
        if (is_cut and size == 0) break;
        if (size < rest.len and !is_cut and !per_invalid_byte) {
            run.is_invalid = 1;
            size = 0;
        }
        const work = &decoding.encoder.work;
        const mark = work.scratch.top;
        defer work.scratch.top = mark;
        const token = if (size == 0) utf8.replacement else rest[0..size];
        try decoding.append(try applyAll(work, decoding.decoder.run_steps, token, .{ .first = run.is_first != 0 }));
        if (size == 0) run.is_first = 0;
        rest = rest[@max(size, 1)..];
    }
    for (rest, decoding.run.ptr) |byte, *place| place.* = byte;
    decoding.run.len = rest.len;
    run.is_open = @intFromBool(!ends);
}

/// The joined tokens as valid UTF-8, but for a character that later ids may complete.
fn repair(decoding: *Decoding) Error![]const u8 {
    var rest: []const u8 = decoding.output[0..decoding.size];
    var valid_size = decoding.encoder.validSize(rest);
    if (has_stream) decoding.state.cut_char.size = 0;
    if (valid_size == rest.len) return rest;
    const scratch = &decoding.encoder.work.scratch;
    decoding.output = try scratch.alloc(u8, scratch.free());
    decoding.size = 0;
    while (true) {
        try decoding.append(rest[0..valid_size]);
        rest = rest[valid_size..];
        if (rest.len == 0) break;
        const bad = utf8.sequence(rest);
        if (bad.state == .cut and !decoding.flushes) {
            decoding.state.cut_char.set(rest);
            break;
        }
        try decoding.append(utf8.replacement);
        rest = rest[bad.size..];
        valid_size = decoding.encoder.validSize(rest);
    }
    scratch.keepUpTo(decoding.output.ptr + decoding.size);
    return decoding.output[0..decoding.size];
}

/// Applies a step to more of the whole text, holding back the end that later text could make it treat differently.
fn applyHolding(decoding: *Decoding, index: usize, more: *Text) Error!void {
    const step = &decoding.decoder.text_steps[index];
    const state = &decoding.state.text_steps[index];
    const work = &decoding.encoder.work;
    var text = if (state.held.size == 0) more.bytes else try work.join(state.held.get(), more.bytes);
    var end: usize = undefined;
    if (step.kind == .strip) {
        const strip = step.kind.strip;
        const stripped = strip.chars.leading(text, any_value, strip.left_max -| state.stripped_count);
        text = text[stripped.size..];
        state.stripped_count = if (text.len == 0) state.stripped_count + stripped.count else strip.left_max;
        end = strip.chars.trailingStart(text, any_value, strip.right_max);
        state.held.set(text[end..]);
        more.bytes = text[0..end];
        return;
    }
    const matcher = &step.kind.replace.matcher;
    var cursor: Matcher.Cursor = null;
    while (!decoding.flushes and try matcher.next(work, text, &cursor) != null) {}
    end = if (decoding.flushes) text.len else @max(cursor orelse 0, text.len -| matcher.literal.len);
    while (!bytes.startsWith(matcher.literal, text[end..])) end += 1;
    state.held.set(text[end..]);
    more.bytes = text[0..end];
    return step.change(work, more);
}
