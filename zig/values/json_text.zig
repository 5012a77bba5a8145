//! Writes values as JSON, with no spaces.

const Value = @import("Value.zig");
const Writer = @import("Writer.zig");

/// What stands between a string's quotes.
pub fn escaped(writer: *Writer, text: []const u8) void {
    next: for (text) |char| {
        for ("\"\\\x08\x0C\n\r\t", "\"\\bfnrt") |meaning, letter| if (char == meaning) {
            writer.bytes(&.{ '\\', letter });
            continue :next;
        };
        if (char >= ' ') writer.byte(char) else writer.bytes("\\u00" ++ [_]u8{ '0' + char / 16, "0123456789abcdef"[char % 16] });
    }
}

pub fn string(writer: *Writer, text: []const u8) void {
    writer.byte('"');
    escaped(writer, text);
    writer.byte('"');
}

/// An opaque value is not JSON, nor is a key that is no string, nor a number that is not finite.
pub fn write(writer: *Writer, value: *const Value) error{NotJson}!void {
    switch (value.kind) {
        .none => writer.bytes("null"),
        .false => writer.bytes("false"),
        .true => writer.bytes("true"),
        .string => string(writer, value.text),
        .integer => writer.bytes(value.text),
        .float => if (value.float() - value.float() == 0) writer.bytes(value.text) else return error.NotJson,
        .list, .dict => {
            const is_dict = value.kind == .dict;
            writer.byte(if (is_dict) '{' else '[');
            for (value.items, 0..) |*item, index| {
                const is_key = is_dict and index % 2 == 0;
                if (is_key and item.kind != .string) return error.NotJson;
                if (index != 0) writer.byte(if (is_dict and !is_key) ':' else ',');
                try write(writer, item);
            }
            writer.byte(if (is_dict) '}' else ']');
        },
        else => return error.NotJson,
    }
}
