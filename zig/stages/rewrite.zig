//! The steps that change a text: those of a normalizer, and most of a decoder's.

const features = @import("../features.zig");
const Text = @import("../base/Text.zig");
const Work = @import("../base/Work.zig");
const Writer = @import("../base/Writer.zig");
const byte_chars = @import("../base/byte_chars.zig");
const bytes = @import("../base/bytes.zig");
const utf8 = @import("../base/utf8.zig");
const Matcher = @import("../tables/Matcher.zig");
const Step = @import("../tables/Step.zig");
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
                try work.spend(step.text.len);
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
        .bytes_to_chars => if (has(.byte_chars)) try bytesToChars(&writer),
        .chars_to_bytes => if (has(.byte_chars) and !try charsToBytes(&writer)) return text.*,
        .join_word => if (has(.decoder_steps)) {
            const has_prefix = step.arguments.raw[0] != 0 and bytes.startsWith(text.bytes, step.text);
            if (has_prefix) return text.slice(step.text.len, text.bytes.len);
            try writer.replace(0, 0, " ");
        },
        else => {},
    }
    return writer.finish();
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

fn map(step: *const Step, writer: *Writer) Error!void {
    const text = writer.source.bytes;
    const mapping = step.mapping.*;
    var at: usize = 0;
    while (at < text.len) {
        const char = mapping.at(text, at);
        const start = at;
        at += char.size;
        if (char.value == 0) continue;
        // Each 0xFF in the string stands for the character itself.
        var string = step.strings.get(char.value - 1);
        try writer.keep(start);
        while (true) {
            var size: usize = 0;
            while (size < string.len and string[size] != 0xFF) size += 1;
            try writer.put(string[0..size], start, start, at);
            if (size == string.len) break;
            try writer.put(text[start..at], start, start, at);
            string = string[size + 1 ..];
        }
        writer.done = at;
    }
}

pub fn bytesToChars(writer: *Writer) Error!void {
    var buffer: [4]u8 = undefined;
    for (writer.source.bytes, 0..) |byte, at| {
        const point = byte_chars.toChar(byte);
        if (point >= 0x80) try writer.replace(at, at + 1, utf8.encode(point, &buffer));
    }
}

/// Returns whether every character spells a byte.
pub fn charsToBytes(writer: *Writer) Error!bool {
    const text = writer.source.bytes;
    while (writer.done < text.len) {
        const char = utf8.char(text, writer.done);
        try writer.replace(writer.done, writer.done + char.size, &.{byte_chars.toByte(char.point) orelse return false});
    }
    return true;
}
