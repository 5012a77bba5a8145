//! A text's way from an encoder to its ids.

const std = @import("std");
const Sample = @import("../format/Sample.zig");
const Encoder = @import("Encoder.zig");
const Tokenizer = @import("Tokenizer.zig");
const expectEqualSlices = std.testing.expectEqualSlices;

/// In no more memory than the two say that they need.
pub fn encoderOf(sample: *Sample) !*Encoder {
    var file = try sample.finish(.bpe, 0);
    var arena = try sample.arena(Tokenizer.memorySize(&file));
    return .init(try Tokenizer.open(&file, &arena), try sample.arena(Encoder.size_min));
}

fn encode(encoder: *Encoder, text: []const u8, options: Encoder.Options, ids: []u32) !?[]const u32 {
    try encoder.beginInAnyForm(text, options);
    encoder.work.output.sendTo(ids);
    try encoder.encodeInTemplate(&.{try encoder.inputText(text, 0)});
    return encoder.work.output.since(0);
}

test "flags leave out the template, split special tokens and name the text's form" {
    var sample: Sample = try .withMarker();
    defer sample.deinit();
    const encoder = try encoderOf(&sample);
    var ids: [8]u32 = undefined;
    try expectEqualSlices(u32, &.{ 4, 3, 4, 1 }, (try encode(encoder, "s><s>s", .{}, &ids)).?);
    try expectEqualSlices(u32, &.{4}, (try encode(encoder, "<s>", .{ .no_special_tokens = true }, &ids)).?);
    try expectEqualSlices(u32, &.{ 4, 0, 3 }, (try encode(encoder, "<s>", .{ .split_special_tokens = true }, &ids)).?);
    try expectEqualSlices(u32, &.{ 4, 3 }, (try encode(encoder, "s\x00>\x00", .{ .text_utf16 = true }, &ids)).?);
}

test "a failure says where or how much" {
    var sample: Sample = try .withMarker();
    defer sample.deinit();
    const encoder = try encoderOf(&sample);
    var ids: [2]u32 = undefined;
    try std.testing.expectEqual(null, try encode(encoder, "sssss", .{}, &ids));
    try std.testing.expectEqual(6, encoder.work.output.count());
    try std.testing.expectError(error.InvalidUtf8, encode(encoder, "ss\xFF", .{}, &ids));
    try std.testing.expectEqual(2, encoder.work.detail);
    try std.testing.expectError(error.BadArgument, encode(encoder, "s", .{ .unused = 1 }, &ids));
}
