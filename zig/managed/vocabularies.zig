//! The vocabulary that matchers share, from what the tokenizer tells.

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
    const object = Object.of(vocabulary);
    var reply: records.Reply = undefined;
    try call.askWith(table.number(.get), @backingInt(Key.vocab_size), 0, &reply);
    const count: u32 = @intCast(reply.count);
    const starts = try object.alloc(u32, count + 1);
    const lengths = try object.alloc(u8, 32 * Vocabulary.wordCount(count));
    @memset(lengths[0..count], 1);
    @memset(lengths[count..], 0);
    var text = try object.alloc(u8, 7 * count + 256);
    starts[0] = 0;
    var first: u32 = 0;
    while (first < count) {
        const place = call.worker.region.mark();
        defer call.worker.region.rewind(&place);
        // A gap in the vocabulary is an error if it is asked for alone.
        if (first + 1 == count) first -|= 1;
        try call.askWith(table.number(.token_bytes), first, @min(batch_size, count - first), &reply);
        const size = starts[first];
        if (reply.count > text.len - size) {
            const larger = try object.alloc(u8, 2 *| (size + reply.count));
            @memcpy(larger.ptr, text[0..size]);
            object.free(text.ptr);
            text = larger;
        }
        @memcpy(text.ptr + size, reply.items(u8));
        for (reply.givenWords()) |end| {
            first += 1;
            starts[first] = size + end;
        }
    }
    for ([_]Ids{ .special, .control, .stop }) |kind| {
        try call.askWith(table.number(.token_ids), @backingInt(kind), 0, &reply);
        if (kind != .stop) for (reply.items(u32)) |id| {
            lengths[id] = 0;
        };
    }
    const stop_ids = try object.alloc(u32, reply.count);
    @memcpy(stop_ids, reply.items(u32));
    vocabulary.* = .{ .text = text[0..starts[count]], .starts = starts, .lengths = lengths, .stop_ids = stop_ids };
    try vocabulary.build(object.allocator());
    // Any token that starts with a space shows what decoding does with that.
    var id: u32 = 0;
    while (id < count) : (id += 1) {
        const token = vocabulary.bytesOf(id);
        if (!vocabulary.isText(id) or token.len < 2 or token[0] != ' ' or token[1] -% 'a' >= 26) continue;
        try call.ask(&.{ .call = table.number(.decode), .ids = (&id)[0..1], .id_count = 1 }, &reply);
        vocabulary.strips_space = reply.count < token.len;
        return;
    }
}
