//! The `.tok` that chat's and the constraints' calls read their sections from.

const features = @import("../features.zig");
const raw = @import("../base/bytes.zig");
const File = @import("../format/File.zig");
const sections = @import("../format/sections.zig");
const Call = @import("Call.zig");
const records = @import("records.zig");
const table = @import("table.zig");

/// The tokenizer's, or the request's buffer if it has one: a host that compiles a template passes a file with that.
pub fn of(call: *Call) Call.Error![]const u8 {
    if (call.request.buffer != null) return call.buffer(u8);
    if (features.is_add_on and call.worker.shared.file.len == 0) try fetch(call);
    return call.worker.shared.file;
}

/// `section` of `of`, which lasts as long as the reply. A module that needs no other copies only that one.
pub inline fn onlySection(call: *Call, kind: u16) Call.Error![]const u8 {
    if (!features.is_masks_only) return section(try of(call), kind);
    var reply: records.Reply = undefined;
    try call.askWith(table.number(.file), 0, @sizeOf(File.Header), &reply);
    const count = raw.load(File.Header, reply.items(u8).ptr).section_count;
    try call.askWith(table.number(.file), @sizeOf(File.Header), @as(u32, count) * @sizeOf(File.Descriptor), &reply);
    for (@as([*]const File.Descriptor, @ptrCast(@alignCast(reply.data)))[0..count]) |found| if (found.kind == kind) {
        try call.askWith(table.number(.file), found.offset, found.size, &reply);
        return reply.items(u8);
    };
    return "";
}

/// The bytes of a section, or none. The file need not have been opened.
pub const section = sections.bytes;

/// An add-on module has a memory of its own. It copies all but the vocabulary, whose pages it leaves untouched.
fn fetch(call: *Call) Call.Error!void {
    var reply: records.Reply = undefined;
    try call.askWith(table.number(.file), 0, @sizeOf(File.Header), &reply);
    const header = raw.load(File.Header, reply.items(u8).ptr);
    const file = (call.worker.shared.blocks.add(header.file_size) orelse return error.OutOfMemory).bytes();
    try copy(call, file, 0, @sizeOf(File.Header) + @as(u32, header.section_count) * @sizeOf(File.Descriptor));
    for (sections.descriptors(file[0..header.file_size])) |found| {
        const is_vocabulary = found.kind < @backingInt(File.Kind.added_ids) or found.kind == @backingInt(File.Kind.sorted_sizes);
        if (!is_vocabulary) try copy(call, file, found.offset, found.size);
    }
    call.worker.shared.file = file[0..header.file_size];
}

fn copy(call: *Call, file: [*]u8, offset: u32, size: u32) Call.Error!void {
    var reply: records.Reply = undefined;
    try call.askWith(table.number(.file), offset, size, &reply);
    @memcpy(file + offset, reply.items(u8));
}
