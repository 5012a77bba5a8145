//! A WASM module that imports only functions, with its functions taken out so that they can be put in another order.

const Module = @This();
const std = @import("std");
const Function = @import("Function.zig");
const Allocator = std.mem.Allocator;
const Reader = std.Io.Reader;
const Writer = std.Io.Writer;

const Section = struct { id: std.wasm.Section, content: []const u8 };
const header = std.wasm.magic ++ std.wasm.version;

sections: []const Section,
/// The imports are numbered before `functions`.
import_count: u32,
functions: []Function,

pub fn read(arena: Allocator, bytes: []const u8) !Module {
    var reader: Reader = .fixed(bytes[header.len..]);
    var sections: std.ArrayList(Section) = .empty;
    var functions: std.ArrayList(Function) = .empty;
    var parameters: std.ArrayList([]const u8) = .empty;
    var type_indexes: std.ArrayList(u32) = .empty;
    var import_count: u32 = 0;
    while (reader.bufferedLen() != 0) {
        const section: Section = .{ .id = @fromBackingInt(try reader.takeByte()), .content = try takeSized(&reader) };
        try sections.append(arena, section);
        var items: Reader = .fixed(section.content);
        for (0..try items.takeLeb128(u32)) |index| switch (section.id) {
            .type => {
                _ = try items.takeByte();
                try parameters.append(arena, try takeSized(&items));
                _ = try takeSized(&items);
            },
            .import => import_count += 1,
            .function => try type_indexes.append(arena, try items.takeLeb128(u32)),
            .code => {
                const type_index = type_indexes.items[index];
                const body = try takeSized(&items);
                try functions.append(arena, try .read(arena, body, type_index, parameters.items[type_index]));
            },
            .table, .memory, .global, .@"export", .element, .data, .data_count => break,
            else => return error.UnknownSection,
        };
    }
    return .{ .sections = sections.items, .import_count = import_count, .functions = functions.items };
}

fn takeSized(reader: *Reader) ![]const u8 {
    return reader.take(try reader.takeLeb128(u32));
}

fn writeSized(writer: *Writer, bytes: []const u8) !void {
    try writer.writeLeb128(bytes.len);
    try writer.writeAll(bytes);
}

/// `order` has the functions' present numbers.
pub fn write(module: Module, arena: Allocator, order: []const u32) ![]const u8 {
    const new_indexes = try arena.alloc(u32, module.import_count + order.len);
    for (0..module.import_count) |index| new_indexes[index] = @intCast(index);
    for (order, module.import_count..) |old, new| new_indexes[module.import_count + old] = @intCast(new);
    var output: Writer.Allocating = .init(arena);
    try output.writer.writeAll(&header);
    for (module.sections) |section| {
        var content: Writer.Allocating = .init(arena);
        const writer = &content.writer;
        var items: Reader = .fixed(section.content);
        const count = try items.takeLeb128(u32);
        try writer.writeLeb128(count);
        for (0..count) |index| switch (section.id) {
            .function => try writer.writeLeb128(module.functions[order[index]].type_index),
            .code => try writeSized(writer, try module.functions[order[index]].write(arena, new_indexes)),
            .@"export" => {
                try writeSized(writer, try takeSized(&items));
                const kind: std.wasm.ExternalKind = @fromBackingInt(try items.takeByte());
                const exported = try items.takeLeb128(u32);
                try writer.writeByte(@backingInt(kind));
                try writer.writeLeb128(if (kind == .function) new_indexes[exported] else exported);
            },
            .element => {
                // The linker writes one kind: the functions whose address is taken, from place 1 of the table on.
                const start = "\x00\x41\x01\x0B";
                if (!std.mem.eql(u8, try items.take(start.len), start)) return error.UnknownSection;
                const size = try items.takeLeb128(u32);
                try writer.writeAll(start);
                try writer.writeLeb128(size);
                for (0..size) |_| try writer.writeLeb128(new_indexes[try items.takeLeb128(u32)]);
            },
            else => break try writer.writeAll(items.buffered()),
        };
        try output.writer.writeByte(@backingInt(section.id));
        try writeSized(&output.writer, content.written());
    }
    return output.written();
}
