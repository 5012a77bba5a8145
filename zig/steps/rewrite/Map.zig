//! Replaces single characters by strings.

const Map = @This();
const features = @import("../../features.zig");
const Writer = @import("../../base/Writer.zig");
const bytes = @import("../../base/bytes.zig");
const status = @import("../../base/status.zig");
const CharTable = @import("../../tables/CharTable.zig");
const Strings = @import("../../tables/Strings.zig");
const Arguments = @import("../Arguments.zig");

pub const feature = .char_map;
pub const lists = .{ .normalizer, .pre_tokenizer };

/// In a string, this byte stands for the character itself.
const itself_mark = 0xFF;

/// For each character, the index of its string plus one, or 0.
chars: *const CharTable,
strings: *const Strings,

pub fn load(step: *Map, arguments: *Arguments) status.Error!void {
    step.chars = try arguments.chars();
    step.strings = try arguments.strings();
    try status.must(step.chars.value_max <= step.strings.count());
}

pub noinline fn apply(step: *const Map, writer: *Writer) Writer.Error!void {
    const text = writer.source.bytes;
    while (true) {
        const start = step.chars.find(text, writer.done, CharTable.any_value);
        if (start == text.len) return;
        try writer.keep(start);
        const is_plain = features.fast and writer.source.tracked() == null and start >= writer.source.origin_size;
        if (is_plain) try mapRun(step, writer);
        if (writer.done == start) try mapChar(step, writer);
    }
}

fn mapChar(step: *const Map, writer: *Writer) Writer.Error!void {
    const text = writer.source.bytes;
    const start = writer.done;
    const char = step.chars.lookUp(text, start);
    const end = start + char.size;
    for (step.strings.get(char.value - 1)) |*byte| {
        try writer.put(if (byte.* == itself_mark) text[start..end] else byte[0..1], start, start, end);
    }
    writer.done = end;
}

/// `mapChar` for as long as characters change, where no offsets are kept. It leaves the last bytes of the text.
inline fn mapRun(step: *const Map, writer: *Writer) Writer.Error!void {
    const text = writer.source.bytes;
    while (writer.done + 4 <= text.len) {
        const char = step.chars.at(text, writer.done);
        if (char.value == 0) return;
        const string = step.strings.get(char.value - 1);
        const to = try writer.reserve(4 * string.len);
        const itself = bytes.load(u32, text.ptr + writer.done);
        var size: usize = 0;
        for (string) |byte| {
            bytes.store(u32, to + size, if (byte == itself_mark) itself else byte);
            size += if (byte == itself_mark) char.size else 1;
        }
        writer.size += size;
        writer.done += char.size;
    }
}
