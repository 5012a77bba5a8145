//! The states of the machine. Equal frames are stored once, so a state is a number, and what follows it can be remembered.
//! A frame refers only to frames before it.

const Frames = @This();
const std = @import("std");
const blocks = @import("blocks.zig");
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
    /// A key: the member `a - 1`, or else `text`.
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
    rule: u64 = 0,
    then: Id = dead,
    link: Id = dead,
    text: Id = dead,
    kind: Kind,
    phase: u8 = 0,
    /// How deep values may still nest.
    room: u8 = 0,
    /// A `Dialect`; or for strings, the quote that ends them, or 0.
    style: u8 = 0,
    a: u32 = 0,
    b: u32 = 0,
    c: u32 = 0,
    d: u32 = 0,

    pub inline fn ruleAs(frame: *const Frame, comptime Pointer: type) Pointer {
        return @ptrFromInt(@as(usize, @intCast(frame.rule)));
    }

    inline fn words(frame: *const Frame) *const [5]u64 {
        return @ptrCast(frame);
    }
};

pub const Entry = extern struct {
    frame: Frame,
    /// `bit` of each byte that a state may take, and perhaps of others.
    first: u64,
    /// The state that the frame stands for, plus 1; or 0 if it has not been opened.
    opened: Id,
    next_in_bucket: Id,
    /// How many readings a state holds.
    weight: u32,
    /// The frame's number after a collection.
    moved: Id,
};

pub const Transition = extern struct { key: u32, next: Id };

pub inline fn bit(symbol: Symbol) u64 {
    return @as(u64, 1) << @truncate(symbol);
}

const capacity_min = 1 << 10;
const transitions_per_frame = 4;
const words_per_frame = (@sizeOf(Entry) + @sizeOf(Id) + transitions_per_frame * @sizeOf(Transition)) / 4;

allocator: std.mem.Allocator,
entries: [*]Entry = undefined,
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

inline fn bucketOf(frames: *const Frames, frame: *const Frame) *Id {
    var hash: u64 = 0;
    inline for (frame.words()) |word| hash = (std.math.rotl(u64, hash, 23) ^ word) *% 0x9E3779B97F4A7C15;
    return &frames.buckets[@as(u32, @intCast(hash >> 40)) & (frames.capacity - 1)];
}

/// The number of a frame. Pointers to entries don't outlast this.
pub noinline fn intern(frames: *Frames, frame: *const Frame, first: u64) Id {
    if (frames.count >= frames.capacity and !frames.grow()) return dead;
    const bucket = frames.bucketOf(frame);
    var id = bucket.*;
    while (id != dead) : (id = frames.at(id).next_in_bucket) {
        var difference: u64 = 0;
        inline for (frame.words(), frames.at(id).frame.words()) |own, other| difference |= own ^ other;
        if (difference == 0) return id;
    }
    id = frames.count;
    frames.count += 1;
    frames.at(id).* = .{ .frame = frame.*, .first = first, .opened = 0, .next_in_bucket = bucket.*, .weight = 1, .moved = 0 };
    bucket.* = id;
    return id;
}

pub noinline fn grow(frames: *Frames) bool {
    const capacity = @max(frames.capacity * 4, capacity_min);
    frames.has_failed |= capacity > limits.frames_max;
    if (frames.has_failed) return false;
    const block = blocks.take(frames.allocator, capacity * words_per_frame) catch {
        frames.has_failed = true;
        return false;
    };
    const entries: [*]Entry = @ptrCast(@alignCast(block));
    if (frames.capacity == 0) {
        @memset(block[0 .. 2 * @sizeOf(Entry) / 4], 0);
    } else {
        @memcpy(entries, frames.entries[0..frames.count]);
        blocks.give(frames.allocator, @ptrCast(frames.entries), frames.capacity * words_per_frame);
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
pub fn collect(frames: *Frames, roots: []Id) void {
    const entries = frames.entries[0..frames.count];
    for (entries) |*entry| entry.moved = 0;
    for (roots) |root| entries[root].moved = 1;
    for (0..entries.len) |back| {
        const entry = &entries[entries.len - 1 - back];
        if (entry.moved != 0) for (linksOf(entry)) |link| {
            entries[link].moved = 1;
        };
    }
    entries[dead].moved = dead;
    entries[forgotten].moved = forgotten;
    frames.count = 2;
    // An entry's `moved` stays in its old place, which is why the fields are copied one by one.
    for (entries[2..]) |*entry| if (entry.moved != 0) {
        entry.moved = frames.count;
        for (linksOf(entry)) |*link| link.* = entries[link.*].moved;
        const kept = &entries[frames.count];
        kept.frame, kept.first, kept.weight, kept.opened = .{ entry.frame, entry.first, entry.weight, 0 };
        frames.count += 1;
    };
    for (roots) |*root| root.* = entries[root.*].moved;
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
