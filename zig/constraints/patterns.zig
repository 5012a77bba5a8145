//! Reads a regular expression as ECMA-262 does with the `u` flag, but that an escaped sign always stands for itself.

const std = @import("std");
const utf8 = @import("../base/utf8.zig");
const Workshop = @import("Workshop.zig");
const automata = @import("automata.zig");
const limits = @import("limits.zig");
const Error = Workshop.Error;
const State = automata.State;

/// A schema's pattern may match anywhere in a text.
pub const Mode = enum(u32) { search, whole };

pub fn compile(shop: *Workshop, source: []const u8, mode: Mode, result: *automata.Dfa) Error!void {
    var parser: Parser = .{ .shop = shop, .source = "[^]*" };
    if (mode == .search) try parser.alternatives();
    parser.source, parser.at = .{ source, 0 };
    try parser.alternatives();
    if (parser.at != source.len) return shop.refuse(.pattern_syntax);
    if (mode == .whole) try parser.add(.end, 1);
    try parser.add(.found, 0);
    parser.added().accepts = true;
    return automata.determinize(shop, parser.states, 0, result);
}

/// A pattern that is being put together.
pub const Source = struct {
    shop: *Workshop,
    text: []u8 = &.{},

    pub noinline fn add(source: *Source, text: []const u8) Error!void {
        for (text) |byte| try source.shop.push(&source.text, byte);
    }

    /// A text that stands for itself.
    pub noinline fn addLiteral(source: *Source, text: []const u8) Error!void {
        for (text) |*byte| {
            if (byte.* < 0x80 and digitOf(byte.*) >= 36) try source.add("\\");
            try source.add(byte[0..1]);
        }
    }
};

const unbounded = std.math.maxInt(u32);
const end_of_source = automata.point_max + 1;
const no_point = end_of_source + 1;

/// The first and last characters of ranges, in ascending order.
const digits = word_chars[0..1];
const word_chars: []const [2]u16 = &.{ .{ '0', '9' }, .{ 'A', 'Z' }, .{ '_', '_' }, .{ 'a', 'z' } };
const line_ends: []const [2]u16 = &.{ .{ '\n', '\n' }, .{ '\r', '\r' }, .{ 0x2028, 0x2029 } };
const wide_spaces = [_][2]u16{ .{ 0xA0, 0xA0 }, .{ 0x1680, 0x1680 }, .{ 0x2000, 0x200A }, .{ 0x2028, 0x2029 } } ++
    [_][2]u16{ .{ 0x202F, 0x202F }, .{ 0x205F, 0x205F }, .{ 0x3000, 0x3000 } };
/// Validators differ on U+001C to U+001F, U+0085 and U+FEFF, so neither `\s` nor `\S` takes them.
const spaces = [_][2]u16{ .{ '\t', '\r' }, .{ ' ', ' ' } } ++ wide_spaces;
const possible_spaces = [_][2]u16{ .{ '\t', '\r' }, .{ 0x1C, ' ' }, .{ 0x85, 0x85 } } ++ wide_spaces ++ [_][2]u16{.{ 0xFEFF, 0xFEFF }};

const Parser = struct {
    shop: *Workshop,
    source: []const u8,
    at: usize = 0,
    states: []State = &.{},
    /// Of the class that is being read.
    ranges: [][2]u32 = &.{},
    is_negated: bool = false,
    /// What `item` read: a character, or `no_point` for a class.
    point: u32 = 0,

    noinline fn take(parser: *Parser) u32 {
        if (parser.at == parser.source.len) return end_of_source;
        const char = utf8.char(parser.source, parser.at);
        parser.at += char.size;
        return char.point;
    }

    noinline fn sees(parser: *const Parser, byte: u8) bool {
        return parser.at < parser.source.len and parser.source[parser.at] == byte;
    }

    noinline fn eats(parser: *Parser, byte: u8) bool {
        const found = parser.sees(byte);
        parser.at += @intFromBool(found);
        return found;
    }

    /// Up to `count_max` digits, or `unbounded` if there are fewer than `count_min`.
    noinline fn number(parser: *Parser, base: u32, count_min: usize, count_max: usize) u32 {
        var value: u32 = 0;
        var count: usize = 0;
        while (count < count_max and parser.at < parser.source.len) : (count += 1) {
            const digit = digitOf(parser.source[parser.at]);
            if (digit >= base) break;
            value = @min(value * base + digit, no_point);
            parser.at += 1;
        }
        return if (count < count_min) unbounded else value;
    }

    noinline fn add(parser: *Parser, kind: @FieldType(State, "kind"), jump: i32) Error!void {
        if (parser.states.len == limits.states_max) return parser.shop.refuse(.too_large);
        return parser.shop.push(&parser.states, .{ .kind = kind, .jump = jump });
    }

    inline fn added(parser: *const Parser) *State {
        return @ptrFromInt(parser.shop.fresh);
    }

    /// Makes the state at `index` jump to the next one that will be added.
    noinline fn link(parser: *Parser, index: usize, kind: @FieldType(State, "kind")) void {
        parser.states[index].kind, parser.states[index].jump = .{ kind, automata.distance(index, parser.states.len) };
    }

    fn alternatives(parser: *Parser) Error!void {
        try parser.shop.enter();
        var last_exit: ?usize = null;
        while (true) {
            const entry = parser.states.len;
            try parser.add(.jump, 1);
            while (parser.at < parser.source.len and !parser.sees('|') and !parser.sees(')')) try parser.term();
            if (last_exit) |exit| parser.link(exit, .jump);
            if (!parser.eats('|')) return parser.shop.leave();
            last_exit = parser.states.len;
            try parser.add(.jump, 1);
            parser.link(entry, .fork);
        }
    }

    fn term(parser: *Parser) Error!void {
        const start = parser.states.len;
        try parser.atom();
        const after_atom = parser.at;
        var min: u32 = 0;
        var max: u32 = unbounded;
        switch (parser.take()) {
            '*' => {},
            '+' => min = 1,
            '?' => max = 1,
            else => |sign| {
                // Reading on after any other sign would make a run of digits quadratic.
                parser.at = if (sign == '{') parser.at else parser.source.len;
                min = parser.number(10, 1, unbounded);
                const has_comma = parser.eats(',');
                max = if (has_comma) parser.number(10, 1, unbounded) else min;
                if (!parser.eats('}') or (min == unbounded and !has_comma)) {
                    parser.at = after_atom;
                    return;
                }
                // `{,n}` is a count in some dialects and text in others.
                if (min > max or min == unbounded) return parser.shop.refuse(.pattern_syntax);
            },
        }
        _ = parser.eats('?');
        var once = parser.states[start..];
        try parser.shop.unshare(&once);
        parser.states.len = start;
        const count = if (max == unbounded) @max(min, 1) else max;
        for (0..count) |index| {
            // An optional copy skips all the later ones too, which keeps the sets of states small.
            const left = (count - index) *| (once.len + 1);
            if (index >= min) try parser.add(.fork, @intCast(@min(left, limits.states_max) + @intFromBool(max == unbounded)));
            try parser.shop.spend(once.len + 1);
            for (once) |state| {
                try parser.add(.jump, 1);
                parser.added().* = state;
            }
        }
        if (max == unbounded) try parser.add(.fork, automata.distance(once.len, 0));
    }

    fn atom(parser: *Parser) Error!void {
        const shop = parser.shop;
        const before = parser.at;
        parser.is_negated = false;
        switch (parser.take()) {
            '^' => return parser.add(.start, 1),
            '$' => return parser.add(.end, 1),
            '*', '+', '?' => return shop.refuse(.pattern_syntax),
            '(' => {
                if (parser.eats('?') and !parser.eats(':')) {
                    _ = parser.eats('P');
                    if (!parser.eats('<') or parser.sees('=') or parser.sees('!')) return shop.refuse(.pattern_feature);
                    while (parser.at < parser.source.len and parser.take() != '>') {}
                }
                try parser.alternatives();
                return if (!parser.eats(')')) shop.refuse(.pattern_syntax);
            },
            '.' => try parser.addRanges(line_ends, true),
            '[' => {
                parser.is_negated = parser.eats('^');
                while (!parser.eats(']')) try parser.classItem();
            },
            else => {
                parser.at = before;
                try parser.item(false);
            },
        }
        return parser.addClass(parser.is_negated);
    }

    fn classItem(parser: *Parser) Error!void {
        try parser.item(true);
        const first = parser.point;
        if (first == no_point or !parser.eats('-')) return;
        if (!parser.sees(']')) try parser.item(true) else parser.point = no_point;
        if (parser.point < first) return parser.shop.refuse(.pattern_syntax);
        // Beside a class or the bracket, a hyphen is itself.
        return if (parser.point == no_point) parser.addRange('-', '-') else parser.addRange(first, parser.point);
    }

    /// Adds the ranges of a character, or of a class such as `\d`.
    fn item(parser: *Parser, is_in_class: bool) Error!void {
        var point = parser.take();
        if (point == '\\') {
            point = parser.take();
            const is_upper = point < 'a';
            switch (point) {
                'd', 'D', 'w', 'W', 's', 'S' => {
                    parser.point = no_point;
                    const some_spaces: []const [2]u16 = if (is_upper != parser.is_negated) &possible_spaces else &spaces;
                    const lower = point | 0x20;
                    return parser.addRanges(if (lower == 'd') digits else if (lower == 'w') word_chars else some_spaces, is_upper);
                },
                't' => point = '\t',
                'n' => point = '\n',
                'v' => point = 0x0B,
                'f' => point = 0x0C,
                'r' => point = '\r',
                'x' => point = parser.number(16, 2, 2),
                'u' => point = parser.unicodeEscape(),
                else => if (point == 'b' and is_in_class) {
                    point = 8;
                } else if (point == '0' and parser.number(10, 1, 1) == unbounded) {
                    point = 0;
                } else if (point < 0x80 and digitOf(@intCast(point)) < 36) return parser.shop.refuse(.pattern_feature),
            }
        }
        if (point > automata.point_max) return parser.shop.refuse(.pattern_syntax);
        parser.point = point;
        return parser.addRange(point, point);
    }

    fn unicodeEscape(parser: *Parser) u32 {
        if (parser.eats('{')) {
            const point = parser.number(16, 1, unbounded);
            return if (parser.eats('}')) point else unbounded;
        }
        const high = parser.number(16, 4, 4);
        const after_high = parser.at;
        if (high >> 10 == 0xD800 >> 10 and parser.eats('\\') and parser.eats('u')) {
            const low = parser.number(16, 4, 4);
            if (low >> 10 == 0xDC00 >> 10) return joinSurrogates(high, low);
        }
        parser.at = after_high;
        return high;
    }

    noinline fn addRange(parser: *Parser, first: u32, last: u32) Error!void {
        return parser.shop.push(&parser.ranges, .{ first, last });
    }

    noinline fn addRanges(parser: *Parser, bounds: []const [2]u16, is_outside: bool) Error!void {
        var next: u32 = 0;
        for (bounds) |range| {
            try if (is_outside) parser.addRange(next, range[0] - 1) else parser.addRange(range[0], range[1]);
            next = @as(u32, range[1]) + 1;
        }
        if (is_outside) try parser.addRange(next, automata.point_max);
    }

    fn addClass(parser: *Parser, is_negated: bool) Error!void {
        var edges: []automata.Edge = &.{};
        var first: u32 = 0;
        while (first <= automata.point_max) {
            var last: u32 = automata.point_max;
            var is_inside = false;
            for (parser.ranges) |range| {
                if (range[1] < first) continue;
                is_inside |= range[0] <= first;
                last = @min(last, if (range[0] <= first) range[1] else range[0] - 1);
            }
            try parser.shop.spend(parser.ranges.len);
            try automata.addEdge(parser.shop, &edges, last, if (is_inside != is_negated) 1 else automata.no_jump);
            first = last + 1;
        }
        parser.ranges.len = 0;
        try parser.add(.char, 1);
        parser.added().edges = edges.ptr;
    }
};

/// The value of a digit or a letter, in base 36; for other bytes, more.
pub noinline fn digitOf(byte: u32) u32 {
    if (byte -% '0' < 10) return byte - '0';
    return if ((byte | 0x20) -% 'a' < 26) (byte | 0x20) - 'a' + 10 else 36;
}

pub inline fn joinSurrogates(high: u32, low: u32) u32 {
    return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}
