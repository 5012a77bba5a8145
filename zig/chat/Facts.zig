//! What the converter has found out about one template by running it: section 32, as docs/chat-format.md lays it out.

const Facts = @This();
const raw = @import("../base/bytes.zig");
const utf8 = @import("../base/utf8.zig");
const Machine = @import("Machine.zig");
const Reader = @import("Reader.zig");
const sections = @import("sections.zig");

const version = 1;

/// As a program's strings, the longest first. All three are empty for a file without the section.
reply_markers: []const u8 = "",
first_bytes: []const u8 = "",
/// A program that gives the variable `messages` in the shape that the template takes.
shaping: []const u8 = "",

/// The JSON that is for the whole file, or nothing.
pub noinline fn features(file: []const u8) []const u8 {
    const section = sections.bytes(file, .chat_facts);
    return if (section.len == 0 or section[0] != version) "" else section[1..][0..utf8.validSize(section[1..])];
}

pub fn read(facts: *Facts, m: *Machine, file: []const u8, template: usize) void {
    facts.* = .{};
    const size = features(file).len;
    if (size == 0) return;
    var reader: Reader = .{ .bytes = sections.bytes(file, .chat_facts) };
    _ = reader.take(m, 1 + size + 1);
    for (0..template + 1) |_| {
        facts.reply_markers = reader.sized(m);
        facts.first_bytes = reader.sized(m);
        facts.shaping = reader.sized(m);
    }
}

/// Whether a file that has no program has the source of one.
pub noinline fn hasTemplates(file: []const u8) bool {
    const metadata = sections.bytes(file, .metadata);
    for (0..metadata.len) |at| if (raw.startsWith(metadata[at..], "\"chat_templates\"")) return true;
    return false;
}
