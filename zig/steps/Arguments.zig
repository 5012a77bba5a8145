//! Reads a step's arguments in order, and loads the tables that they refer to.

const Arguments = @This();
const status = @import("../base/status.zig");
const File = @import("../format/File.zig");
const Numbers = @import("../format/Numbers.zig");
const CharTable = @import("../tables/CharTable.zig");
const Loader = @import("../tables/Loader.zig");
const Matcher = @import("../tables/Matcher.zig");
const Strings = @import("../tables/Strings.zig");
const Error = status.Error;

numbers: Numbers,
loader: *Loader,

pub inline fn next(arguments: *Arguments) u32 {
    return arguments.numbers.next();
}

/// Passes over the next argument if it is 0, the reference to nothing, and returns whether it was.
pub fn skipsNone(arguments: *Arguments) bool {
    const before = arguments.numbers;
    if (arguments.next() == 0) return true;
    arguments.numbers = before;
    return false;
}

/// An enum, a bool or packed flags. A number that is no value of `T` is refused.
pub inline fn take(arguments: *Arguments, comptime T: type) Error!T {
    const number = arguments.next();
    const is_enum = @typeInfo(T) == .@"enum";
    try status.must(if (is_enum) File.isMember(T, number) else number >> @bitSizeOf(T) == 0);
    const bits: @Int(.unsigned, @bitSizeOf(T)) = @intCast(number);
    return if (is_enum) @fromBackingInt(bits) else @bitCast(bits);
}

pub inline fn text(arguments: *Arguments) Error![]const u8 {
    return arguments.loader.text(arguments.next());
}

pub inline fn chars(arguments: *Arguments) Error!*const CharTable {
    return arguments.loader.chars(arguments.next());
}

pub inline fn strings(arguments: *Arguments) Error!*const Strings {
    return arguments.loader.strings(arguments.next());
}

pub fn matcher(arguments: *Arguments, result: *Matcher) Error!void {
    if (try arguments.take(enum { literal, regex }) == .regex) {
        try arguments.loader.file.need(.regex);
        result.literal = "";
        try arguments.loader.automaton(&result.automaton, arguments.next());
    } else {
        result.literal = try arguments.text();
        try status.must(result.literal.len != 0);
    }
}
