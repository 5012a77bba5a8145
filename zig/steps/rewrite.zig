//! The steps that change a text: those of a normalizer, and most of a decoder's.

const features = @import("../features.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const Writer = @import("../base/Writer.zig");
const byte_chars = @import("../base/byte_chars.zig");
const bytes = @import("../base/bytes.zig");
const utf8 = @import("../base/utf8.zig");
const Matcher = @import("../tables/Matcher.zig");
const Step = @import("Step.zig");
const charsmap = @import("rewrite/charsmap.zig");
const unicode_form = @import("rewrite/unicode_form.zig");
const has = features.has;
const Error = Writer.Error;

/// The result is `text` itself, a part of it, or a new text in scratch.
pub fn apply(step: *const Step, work: *Work, text: *const Text) Error!Text {
    var writer: Writer = .init(work, text);
    switch (step.operation) {
        .replace => if (has(.replace)) {
            var cursor: Matcher.Cursor = null;
            while (try step.matcher.next(work, text.bytes, &cursor)) |match| {
                try writer.replace(match.start, match.end, step.text);
                try work.fuel.spend(step.text.len);
            }
        },
        .prepend => if (has(.prepend)) try prepend(step, &writer),
        .strip => if (has(.strip)) {
            const start = step.chars.leading(text.bytes, any_value, step.arguments.strip.left_max).size;
            const rest = text.bytes[start..];
            return text.slice(start, start + step.chars.trailingStart(rest, any_value, step.arguments.strip.right_max));
        },
        .map => if (has(.char_map)) try map(step, &writer),
        .unicode_form => if (has(.unicode_forms)) try unicode_form.apply(step, &writer),
        .charsmap => if (has(.charsmap)) try charsmap.apply(step, &writer),
        .bytes_to_chars => if (has(.byte_chars)) try bytesToChars(&writer, false),
        .chars_to_bytes => if (has(.byte_chars) and !try charsToBytes(&writer, false)) return text.*,
        .join_word => if (has(.decoder_steps)) {
            const has_prefix = step.arguments.raw[0] != 0 and bytes.startsWith(text.bytes, step.text);
            if (has_prefix) return text.slice(step.text.len, text.bytes.len);
            try writer.replace(0, 0, " ");
        },
        else => {},
    }
    return writer.finish();
}

/// The steps of a normalizer in turn, which stop at an empty text.
pub noinline fn applyAll(steps: []const Step, work: *Work, raw: *const Text) Error!Text {
    var text = raw.*;
    for (steps) |*step| {
        if (text.bytes.len == 0) break;
        const before = text;
        text = try apply(step, work, &before);
    }
    return text;
}

pub const any_value = 0xFFFF;

fn prepend(step: *const Step, writer: *Writer) Error!void {
    const text = writer.source.bytes;
    const flags = step.arguments.prepend.flags;
    if (flags.at_origin and writer.source.origin_size == 0) return;
    const place = if (flags.behind) text[text.len -| step.text.len..] else text;
    if (flags.if_absent and bytes.startsWith(place, step.text)) return;
    if (flags.behind) try writer.replace(text.len, text.len, step.text) else try writer.put(step.text, 0, 0, 1);
}

noinline fn map(step: *const Step, writer: *Writer) Error!void {
    const text = writer.source.bytes;
    while (true) {
        const start = step.mapping.find(text, writer.done, any_value);
        if (start == text.len) return;
        try writer.keep(start);
        const is_plain = features.fast and writer.source.tracked() == null and start >= writer.source.origin_size;
        if (is_plain) try mapRun(step, writer);
        if (writer.done == start) try mapChar(step, writer);
    }
}

/// Each 0xFF in a string stands for the character itself.
fn mapChar(step: *const Step, writer: *Writer) Error!void {
    const text = writer.source.bytes;
    const start = writer.done;
    const char = step.mapping.lookUp(text, start);
    const end = start + char.size;
    for (step.strings.get(char.value - 1)) |*byte| {
        try writer.put(if (byte.* == 0xFF) text[start..end] else byte[0..1], start, start, end);
    }
    writer.done = end;
}

/// `mapChar` for as long as characters change, where no offsets are kept. It leaves the last bytes of the text.
inline fn mapRun(step: *const Step, writer: *Writer) Error!void {
    const text = writer.source.bytes;
    while (writer.done + 4 <= text.len) {
        const char = step.mapping.at(text, writer.done);
        if (char.value == 0) return;
        const string = step.strings.get(char.value - 1);
        const to = try writer.reserve(4 * string.len);
        const itself = bytes.load(u32, text.ptr + writer.done);
        var size: usize = 0;
        for (string) |byte| {
            bytes.store(u32, to + size, if (byte == 0xFF) itself else byte);
            size += if (byte == 0xFF) char.size else 1;
        }
        writer.size += size;
        writer.done += char.size;
    }
}

/// Spells each byte as GPT-2's character for it, or as Latin-1's.
pub fn bytesToChars(writer: *Writer, latin1: bool) Error!void {
    var buffer: [4]u8 = undefined;
    for (writer.source.bytes, 0..) |byte, at| {
        const point = if (latin1) byte else byte_chars.toChar(byte);
        if (point >= 0x80) try writer.replace(at, at + 1, utf8.encode(point, &buffer));
    }
}

/// Returns whether every character spells a byte.
pub fn charsToBytes(writer: *Writer, latin1: bool) Error!bool {
    const text = writer.source.bytes;
    while (writer.done < text.len) {
        const char = utf8.char(text, writer.done);
        if (latin1 and char.point > 0xFF) return false;
        const byte: u8 = if (latin1) @intCast(char.point) else byte_chars.toByte(char.point) orelse return false;
        try writer.replace(writer.done, writer.done + char.size, &.{byte});
    }
    return true;
}
