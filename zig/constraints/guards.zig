//! What free text may not hold, because the reply parser would take it for an edge. An edge with a marker needs no guard:
//! text can't spell one.

const Syntax = @import("../reply/Syntax.zig");
const Compiler = @import("Compiler.zig");
const Reply = @import("Reply.zig");
const Shape = @import("Shape.zig");
const Workshop = @import("Workshop.zig");
const patterns = @import("patterns.zig");
const Error = Workshop.Error;
const item = Syntax.item;

pub const word = "[\\w.$@\\x80-\\u{10FFFF}-]";
/// A value's edge that begins with so much text begins with a tag, and the value ends there.
const tag_size_min = 5;

pub const Guarded = enum(u32) { content, reasoning, answer, values, escapes };

/// Narrows a string to the texts that hold no such edge; or for `escapes`, that hold one.
pub noinline fn meet(compiler: *Compiler, shape: *Shape, reply: *const Reply, guarded: Guarded) Error!void {
    const syntax = &reply.syntax;
    var source: patterns.Source = .{ .shop = &compiler.shop };
    var edges = syntax.edges;
    while (Syntax.nextEdge(&edges)) |edge| {
        const kind = syntax.kinds[edge.from];
        const is_value = kind == .string or kind == .typed or edge.actions.quote;
        // Content begins where no edge of the start does.
        const is_first = guarded == .content and edge.from == Syntax.start;
        if (!is_first and !switch (guarded) {
            .content, .answer => kind == .content,
            .reasoning => kind == .reasoning,
            .values => is_value,
            .escapes => edge.put != 0,
        }) continue;
        const start = source.text.len;
        try source.add(if (is_first) "|^" else "|");
        if (guarded == .values and edge.put != 0) {
            // A backslash at the end would escape the closing quote.
            try source.add("\\\\$");
            continue;
        }
        var text_size: usize = 0;
        for (edge.items()) |*place| {
            const code = place.*;
            if (is_value and text_size >= tag_size_min and code >= item.end) break;
            if (code == item.marker or code == item.end) {
                text_size = 0;
                break;
            }
            text_size += @intFromBool(!Reply.isSpace(code) and code != item.peek);
            if (code < item.end) {
                try source.addLiteral(place[0..1]);
                if (Reply.isSpace(code)) try source.add("?");
            } else if (code == item.tool) {
                try source.add("([]");
                for (reply.tools) |tool| {
                    try source.add("|");
                    try source.addLiteral(tool.name);
                }
                try source.add(")");
            } else if (code != item.peek) try source.add(if (code >= item.lines) "[ \t\r\n]*" else word ++ "+");
        }
        if (text_size == 0) source.text.len = start;
    }
    if (source.text.len != 0) try compiler.meetPattern(&shape.dfa, source.text[1..], .search, guarded == .escapes);
}
