//! Between JSON and the value tree, for hosts that have no JSON of their own. These need no tokenizer.

const Writer = @import("../../values/Writer.zig");
const json_text = @import("../../values/json_text.zig");
const Call = @import("../Call.zig");
const texts = @import("../texts.zig");
const values = @import("../values.zig");

pub const is_native_only = true;

/// A value. Data: the bytes of its tree, with no JSON in it and its texts in UTF-8.
pub fn read_json(call: *Call) Call.Error!void {
    // The version stands just before the root.
    const root = (try values.read(call)).source;
    const tree = try call.alloc(u8, 1 + root.len);
    @memcpy(tree, root.ptr - 1);
    call.give(u8, tree);
}

/// A value. Data: its JSON, as text.
pub fn write_json(call: *Call) Call.Error!void {
    const value = try values.read(call);
    var writer: Writer = .{ .memory = &.{}, .size = value.source.len + 1 };
    while (!writer.fits()) {
        writer = .{ .memory = try call.alloc(u8, writer.size) };
        json_text.write(&writer, value) catch
            return call.refuse("JSON has no images, NaN, infinities or keys but strings: leave them out", 0, 0);
    }
    return texts.give(call, writer.memory[0..writer.size]);
}
