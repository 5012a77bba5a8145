//! The states of the machine. Equal frames are stored once, so a state is a number, and what follows it can be remembered.
//! A frame refers only to frames before it.

const Frames = @This();
const std = @import("std");
const Lender = @import("../base/Lender.zig");
const limits = @import("limits.zig");

pub const Id = u32;
/// The state in which nothing is allowed, and the empty list.
pub const dead: Id = 0;
/// Stands for the text of a key that was not kept.
pub const forgotten: Id = 1;

/// A byte, `stop`, or `marker` plus the id of a control token.
pub const Symbol = u32;
pub const stop: Symbol = 256;
pub const marker: Symbol = 257;

pub const Kind = enum(u8) {
    // Cells of lists, which `link` continues.
    /// The character `a`.
    char,
    /// A key: the member `a - 1`, or else the text `then`.
    key,

    // States, which take symbols.
    /// `then` or `link`.
    either,
    /// The symbol `a`; or without `then`, any number of them.
    symbol,
    /// The `a` bytes at `rule`.
    text,
    /// Up to `a` bytes of whitespace, before the state `then`.
    space,
    /// The state `then`, after a space that decoding will drop, or without one.
    stripped,
    /// `a` bytes that continue a character.
    tail,
    string,
    number,

    // What comes next, which `Machine.open` makes a state when it is needed.
    /// `then`, after up to `a` bytes of whitespace.
    spaced,
    /// The `a` bytes at `rule`, as a string spells them.
    literal,
    /// A value of the node `rule`.
    value,
    /// The rest of an array or an object.
    container,
    /// The value of the key that was just read.
    member,
    /// A place in a reply's syntax.
    place,
};

pub const Dialect = enum(u8) { json, python, bare, raw };

/// What the fields mean depends on the kind. `then`, `link` and `text` are frames.
pub const Frame = extern struct {
    kind: Kind,
    phase: u8 = 0,
    /// How deep values may still nest.
    room: u8 = 0,
    /// A `Dialect`; or for strings, the quote that ends them, or 0.
    style: u8 = 0,
    then: Id = dead,
    link: Id = dead,
    text: Id = dead,
    a: u32 align(8) = 0,
    b: u32 = 0,
    c: u32 = 0,
    d: u32 = 0,
    rule: u64 = 0,

    pub inline fn ruleAs(frame: *const Frame, comptime Pointer: type) Pointer {
        return @as(*const Pointer, @ptrCast(&frame.rule)).*;
    }

    /// A call is smaller than a copy in place.
    pub noinline fn copyTo(frame: *const Frame, copy: *Frame) void {
        copy.* = frame.*;
    }

    inline fn words(frame: *const Frame) *const [5]u64 {
        return @ptrCast(frame);
    }
};

/// A frame's first four fields.
pub const Head = packed struct(u32) { kind: Kind, phase: u8 = 0, room: u8 = 0, style: u8 = 0 };

pub const Entry = extern struct {
    frame: Frame,
    /// `bit` of each byte that a state may take, and perhaps of others.
    first: u64,
    /// The state that the frame stands for, plus 1; or 0 if it has not been opened.
    opened: Id,
    next_in_bucket: Id,
    /// How many readings a state holds.
    weight: u32,
};

pub const Transition = extern struct { key: u32, next: Id };

pub inline fn bit(symbol: Symbol) u64 {
    return @as(u64, 1) << @truncate(symbol);
}

const capacity_min = 1 << 8;
const transitions_per_frame = 4;
const words_per_frame = (@sizeOf(Entry) + @sizeOf(Id) + transitions_per_frame * @sizeOf(Transition)) / 4;

entries: [*]Entry = undefined,
memory: Lender,
buckets: [*]Id = undefined,
/// Where a state and a byte lead. An entry may be overwritten at any time.
transitions: [*]Transition = undefined,
count: u32 = 2,
capacity: u32 = 0,
/// Once memory has run out, new frames are `dead`, and what was worked out is wrong until the next `collect`.
has_failed: bool = false,

pub inline fn at(frames: *const Frames, id: Id) *Entry {
    return &frames.entries[id];
}

pub inline fn transition(frames: *const Frames, state: Id, byte: u32) *Transition {
    return &frames.transitions[(state *% 167 +% byte) & (frames.capacity * transitions_per_frame - 1)];
}

fn bucketOf(frames: *const Frames, frame: *const Frame) *Id {
    var hash: u64 = 0;
    for (frame.words()) |word| hash = (std.math.rotl(u64, hash, 23) ^ word) *% 0x9E3779B97F4A7C15;
    return &frames.buckets[@as(u32, @intCast(hash >> 40)) & (frames.capacity - 1)];
}

/// The number of a frame. Pointers to entries don't outlast this.
pub noinline fn intern(frames: *Frames, frame: *const Frame) Id {
    if (frames.count >= frames.capacity and !frames.grow()) return dead;
    const bucket = frames.bucketOf(frame);
    var id = bucket.*;
    while (id != dead) : (id = frames.at(id).next_in_bucket) {
        var difference: u64 = 0;
        for (frame.words(), frames.at(id).frame.words()) |own, other| difference |= own ^ other;
        if (difference == 0) return id;
    }
    id = frames.count;
    frames.count += 1;
    const entry, const then, const link = .{ frames.at(id), frames.at(frame.then), frames.at(frame.link) };
    frame.copyTo(&entry.frame);
    entry.opened, entry.next_in_bucket = .{ 0, bucket.* };
    entry.first, entry.weight = switch (frame.kind) {
        .either => .{ then.first | link.first, then.weight +| link.weight },
        .space => .{ then.first | comptime bits(" \n\t\r"), then.weight },
        .symbol => .{ bit(frame.a), 1 },
        .text => .{ bit(frame.ruleAs([*]const u8)[0]), 1 },
        .number => .{ comptime bits("0123456789+-.eE"), 1 },
        else => .{ ~@as(u64, 0), 1 },
    };
    bucket.* = id;
    return id;
}

fn bits(bytes: []const u8) u64 {
    var all: u64 = 0;
    for (bytes) |byte| all |= bit(byte);
    return all;
}

pub noinline fn grow(frames: *Frames) bool {
    const capacity = @max(frames.capacity * 4, capacity_min);
    const room = if (frames.has_failed or capacity > limits.frames_max) null else frames.memory.take(capacity * words_per_frame);
    frames.has_failed = room == null;
    const entries: [*]Entry = @ptrCast(@alignCast(room orelse return false));
    const size = frames.count * @sizeOf(Entry);
    const bytes = @as([*]u8, @ptrCast(entries))[0..size];
    if (frames.capacity == 0) {
        @memset(bytes, 0);
    } else {
        @memcpy(bytes, @as([*]u8, @ptrCast(frames.entries)));
        frames.memory.give(frames.entries);
    }
    frames.entries = entries;
    frames.capacity = capacity;
    frames.buckets = @ptrCast(entries + capacity);
    frames.transitions = @ptrCast(frames.buckets + capacity);
    frames.index();
    return true;
}

noinline fn index(frames: *Frames) void {
    @memset(frames.buckets[0 .. frames.capacity * (1 + 2 * transitions_per_frame)], 0);
    for (2..frames.count) |id| {
        const entry = &frames.entries[id];
        const bucket = frames.bucketOf(&entry.frame);
        entry.next_in_bucket = bucket.*;
        bucket.* = @intCast(id);
    }
}

/// Keeps only the frames that `roots` lead to, and gives each root its new number.
pub fn collect(frames: *Frames, roots: *[2]Id) void {
    const entries = frames.entries[0..frames.count];
    // The buckets are made anew, so meanwhile they hold each frame's new number, or 0.
    const moved = frames.buckets[0..entries.len];
    @memset(moved, 0);
    for (roots) |root| moved[root] = 1;
    var id = entries.len;
    while (id != 0) {
        id -= 1;
        if (moved[id] != 0) for (linksOf(&entries[id])) |link| {
            moved[link] = 1;
        };
    }
    moved[dead], moved[forgotten] = .{ dead, forgotten };
    frames.count = 2;
    for (entries[2..], moved[2..]) |*entry, *number| if (number.* != 0) {
        number.* = frames.count;
        for (linksOf(entry)) |*link| link.* = moved[link.*];
        entry.opened = 0;
        entries[frames.count] = entry.*;
        frames.count += 1;
    };
    for (roots) |*root| root.* = moved[root.*];
    frames.has_failed = false;
    frames.index();
}

inline fn linksOf(entry: *Entry) *[3]Id {
    return @ptrCast(&entry.frame.then);
}

comptime {
    std.debug.assert(@sizeOf(Entry) == 64);
    std.debug.assert(@offsetOf(Frame, "text") == @offsetOf(Frame, "then") + 8);
}
