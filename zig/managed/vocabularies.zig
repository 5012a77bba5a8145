//! The vocabulary that matchers share, from what the tokenizer tells.

const std = @import("std");
const Vocabulary = @import("../constraints/Vocabulary.zig");
const Key = @import("../abi/opening.zig").Key;
const Ids = @import("../abi/decoding.zig").Ids;
const Call = @import("Call.zig");
const Object = @import("Object.zig");
const records = @import("records.zig");
const table = @import("table.zig");

/// The bytes are asked for in batches, so that the call's own memory stays small.
const batch_size = 4096;

pub fn of(call: *Call) Call.Error!*const Vocabulary {
    return call.shared(Vocabulary, .masks, build);
}

fn build(call: *Call, vocabulary: *Vocabulary) Call.Error!void {
    const memory = Object.lenderOf(vocabulary);
    @memset(std.mem.asBytes(vocabulary), 0);
    var reply: records.Reply = undefined;
    try call.askWith(table.number(.get), @backingInt(Key.vocab_size), 0, &reply);
    const count: u32 = @intCast(reply.count);
    const word_count = (count + 31) / 32;
    const starts = memory.take(count + 1 + 8 * word_count) orelse return error.OutOfMemory;
    const lengths: [*]u8 = @ptrCast(starts + count + 1);
    @memset(lengths[0 .. 32 * word_count], 0);
    @memset(lengths[0..count], 1);
    vocabulary.size, vocabulary.word_count, vocabulary.starts, vocabulary.lengths = .{ count, word_count, starts, lengths };
    for ([_]Ids{ .special, .control, .stop }) |kind| {
        try call.askWith(table.number(.token_ids), @backingInt(kind), 0, &reply);
        if (kind != .stop) for (reply.items(u32)) |id| {
            lengths[id] = 0;
        };
    }
    const stop_ids = memory.take(reply.count + 1) orelse return error.OutOfMemory;
    @memcpy(stop_ids, reply.items(u32));
    vocabulary.stop_ids = stop_ids[0..reply.count];
    var end = count;
    while (end != 0 and lengths[end - 1] == 0) end -= 1;
    vocabulary.text_id_end = end;
    starts[0] = 0;
    // The first round learns how much text there is.
    for ([_]bool{ false, true }) |has_room| {
        if (has_room) vocabulary.text = @ptrCast(memory.take(starts[end] / 4 + 1) orelse return error.OutOfMemory);
        var first: u32 = 0;
        while (first < end) {
            const place = call.worker.region.mark();
            // A gap in the vocabulary is an error if it is asked for alone.
            if (first + 1 == end) first -|= 1;
            try call.askWith(table.number(.token_bytes), first, @min(batch_size, end - first), &reply);
            const size = starts[first];
            if (has_room) @memcpy(vocabulary.text + size, reply.items(u8));
            for (reply.givenWords()) |token_end| {
                first += 1;
                starts[first] = size + token_end;
            }
            call.worker.region.rewind(&place);
        }
    }
    if (!vocabulary.build(&memory)) return error.OutOfMemory;
    // Any token that starts with a space shows what decoding does with that.
    var id: u32 = 0;
    while (id < count) : (id += 1) {
        const token = vocabulary.textOf(id);
        if (token.len < 2 or token[0] != ' ' or token[1] -% 'a' >= 26) continue;
        try call.askWith(table.number(.decode), id, 0, &reply);
        vocabulary.strips_space = reply.count < token.len;
        return;
    }
}
