//! The `.tok` that chat's and the constraints' calls read their sections from.

const features = @import("../features.zig");
const raw = @import("../base/bytes.zig");
const File = @import("../format/File.zig");
const Call = @import("Call.zig");
const records = @import("records.zig");
const table = @import("table.zig");

/// The tokenizer's, or the request's buffer if it has one: a host that compiles a template passes a file with that.
pub fn of(call: *Call) Call.Error![]const u8 {
    if (call.request.buffer != null) return call.buffer(u8);
    if (features.is_add_on and call.worker.shared.file.len == 0) try fetch(call);
    return call.worker.shared.file;
}

/// The bytes of a section, or none. The file need not have been opened.
pub fn section(file: []const u8, kind: u16) []const u8 {
    for (descriptors(file)) |found| {
        const is_inside = found.offset <= file.len and found.size <= file.len - found.offset;
        if (found.kind == kind and is_inside) return file[found.offset..][0..found.size];
    }
    return "";
}

fn descriptors(file: []const u8) []align(1) const File.Descriptor {
    if (file.len < @sizeOf(File.Header)) return &.{};
    const room = (file.len - @sizeOf(File.Header)) / @sizeOf(File.Descriptor);
    const first: [*]align(1) const File.Descriptor = @ptrCast(file.ptr + @sizeOf(File.Header));
    return first[0..@min(room, raw.load(File.Header, file.ptr).section_count)];
}

/// An add-on module has a memory of its own. It copies all but the vocabulary, whose pages it leaves untouched.
fn fetch(call: *Call) Call.Error!void {
    var reply: records.Reply = undefined;
    try askFor(call, 0, @sizeOf(File.Header), &reply);
    const header = raw.load(File.Header, reply.items(u8).ptr);
    const file = (call.worker.shared.blocks.add(header.file_size) orelse return error.OutOfMemory).bytes();
    try copy(call, file, 0, @sizeOf(File.Header) + @as(u32, header.section_count) * @sizeOf(File.Descriptor));
    for (descriptors(file[0..header.file_size])) |found| {
        const is_vocabulary = found.kind < @backingInt(File.Kind.added_ids) or found.kind == @backingInt(File.Kind.sorted_sizes);
        if (!is_vocabulary) try copy(call, file, found.offset, found.size);
    }
    call.worker.shared.file = file[0..header.file_size];
}

fn askFor(call: *Call, offset: u32, size: u32, reply: *records.Reply) Call.Error!void {
    return call.ask(&.{ .call = table.number(.file), .words = &[_]u32{ offset, size }, .word_count = 2 }, reply);
}

fn copy(call: *Call, file: [*]u8, offset: u32, size: u32) Call.Error!void {
    var reply: records.Reply = undefined;
    try askFor(call, offset, size, &reply);
    @memcpy(file + offset, reply.items(u8));
}
