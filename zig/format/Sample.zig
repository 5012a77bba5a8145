//! Puts small files together for the unit tests. Everything is allocated from `std.testing.allocator`, until `deinit`.

const Sample = @This();
const std = @import("std");
const Arena = @import("../base/Arena.zig");
const Output = @import("../base/Output.zig");
const Work = @import("../base/Work.zig");
const File = @import("File.zig");

const section_count_max = 16;
const section_size = 4096;
const header_size = 16 + 16 * section_count_max + 48;

memory: std.heap.ArenaAllocator,
data: []u8,
section_count: u16 = 0,
/// The tokens so far, by id.
tokens: std.ArrayList([]const u8) = .empty,

/// With these tokens stored, as the ids from 0 on.
pub fn init(tokens: []const []const u8) !Sample {
    var sample: Sample = .{ .memory = .init(std.testing.allocator), .data = undefined };
    const allocator = sample.memory.allocator();
    sample.data = try allocator.alloc(u8, header_size + section_count_max * section_size);
    try sample.tokens.appendSlice(allocator, tokens);
    const sizes = try allocator.alloc(u32, tokens.len);
    for (sizes, tokens) |*size, token| size.* = @intCast(token.len);
    sample.add(.token_runs, u32, &.{ 0, @intCast(tokens.len) });
    sample.add(.token_sizes, u32, sizes);
    sample.add(.token_bytes, u8, try std.mem.concat(allocator, u8, tokens));
    return sample;
}

pub fn deinit(sample: *Sample) void {
    sample.memory.deinit();
}

pub fn add(sample: *Sample, kind: File.Kind, comptime T: type, numbers: []const T) void {
    const offset: u32 = header_size + @as(u32, sample.section_count) * section_size;
    const section = sample.data[offset..][0..section_size];
    for (numbers, 0..) |number, index| {
        for (std.mem.toBytes(number), 0..) |byte, plane| section[plane * numbers.len + index] = byte;
    }
    const count: u32 = @intCast(numbers.len);
    const descriptor = [4]u32{ @as(u32, @backingInt(kind)) | @sizeOf(T) << 24, count, offset, count * @sizeOf(T) };
    sample.section_count += 1;
    sample.data[16 * sample.section_count ..][0..16].* = @bitCast(descriptor);
}

/// Each merge makes the next id.
pub fn addMerges(sample: *Sample, lefts: []const u32, rights: []const u32) !void {
    const allocator = sample.memory.allocator();
    sample.add(.merge_runs, u32, &.{ @intCast(sample.tokens.items.len), @intCast(lefts.len) });
    sample.add(.merge_lefts, u32, lefts);
    sample.add(.merge_rights, u32, rights);
    for (lefts, rights) |left, right| {
        const parts = [_][]const u8{ sample.tokens.items[left], sample.tokens.items[right] };
        try sample.tokens.append(allocator, try std.mem.concat(allocator, u8, &parts));
    }
}

/// A BPE of `<`, `s`, `>` and `s>`, with the control token `<s>` as id 4, which also starts the template.
pub fn withMarker() !Sample {
    var sample: Sample = try .init(&.{ "<", "s", ">" });
    try sample.addMerges(&.{1}, &.{2});
    sample.add(.added_ids, u32, &.{4});
    sample.add(.added_flags, u32, &.{0b11});
    sample.add(.added_sizes, u32, &.{ 3, 0, 0 });
    sample.add(.added_bytes, u8, "<s>");
    sample.add(.single_template, u32, &.{ 4 + 2, 0, 0, 0 });
    sample.add(.pair_template, u32, &.{ 0, 0, 1, 1 });
    sample.add(.decoder, u32, &.{ 34, 0, 0, 0, 0, 0, 0, 0 });
    return sample;
}

/// Ends the file. One more id follows the tokens, and `unknown_plus_one` is as in the model record.
pub fn finish(sample: *Sample, kind: File.ModelKind, unknown_plus_one: u32) !File {
    var text_size: u32 = 0;
    for (sample.tokens.items) |token| text_size += @intCast(token.len);
    const id_count: u32 = @intCast(sample.tokens.items.len + 1);
    sample.add(.model, u32, &.{ @backingInt(kind), 0, 0, id_count, text_size, 0, 0, unknown_plus_one, 100, 0, 0 });
    sample.data[4..8].* = @bitCast([2]u16{ 1, sample.section_count });
    var file: File = undefined;
    try file.read(sample.data);
    return file;
}

pub fn arena(sample: *Sample, size: u64) !Arena {
    const memory = try sample.memory.allocator().alloc(u8, @intCast(size));
    return .init(memory.ptr, memory.len);
}

/// Ready for `begin`.
pub fn work(sample: *Sample) !Work {
    var result: Work = undefined;
    result.scratch = try sample.arena(1 << 20);
    result.output.stage = try sample.memory.allocator().create(Output.Stage);
    return result;
}
