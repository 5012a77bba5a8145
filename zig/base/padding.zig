//! Slices after whose end `size` more bytes may be read, as vector code does. What is read there means nothing.
//!
//! Their elements have a type of their own, so a plain slice can't be passed for one. Only the functions here make
//! them, and a part of one is one too.

const assert = @import("std").debug.assert;
const Arena = @import("Arena.zig");
const Text = @import("Text.zig");
const features = @import("../features.zig");
const vectors = @import("bytes.zig");

pub const size = Arena.overread;

pub fn Item(comptime T: type) type {
    return enum(T) { _ };
}

pub const Byte = Item(u8);
pub const Bytes = []const Byte;
pub const Words = []const Item(u32);

pub inline fn plain(padded: Bytes) []const u8 {
    return @ptrCast(padded);
}

pub fn equal(first: Bytes, second: Bytes) bool {
    const a, const b = .{ plain(first), plain(second) };
    if (a.len != b.len) return false;
    if (!features.fast or !vectors.simd or a.len >= vectors.lanes) return vectors.startsWith(a, b);
    return @ctz(vectors.bits(vectors.load(vectors.Vector, a.ptr) != vectors.load(vectors.Vector, b.ptr))) >= a.len;
}

/// Writes up to `size` bytes too many. It goes in such long steps because it is the loop's last turn that costs.
pub fn copy(to: [*]u8, from: Bytes) void {
    var done: usize = 0;
    while (true) {
        inline for (0..size / 32) |part| vectors.copy32(to + done + 32 * part, plain(from).ptr + done + 32 * part);
        done += size;
        if (done >= from.len) break;
    }
}

/// `items`, in a buffer that goes on far enough after them.
pub inline fn within(comptime T: type, buffer: []const T, items: []const T) []const Item(T) {
    assert(@intFromPtr(items.ptr) >= @intFromPtr(buffer.ptr));
    assert(@intFromPtr(items.ptr + items.len) + size <= @intFromPtr(buffer.ptr + buffer.len));
    return @ptrCast(items);
}

/// `items`, which `arena` has handed out.
pub inline fn inArena(comptime T: type, arena: *const Arena, items: []const T) []const Item(T) {
    assert(@intFromPtr(items.ptr) >= arena.start and @intFromPtr(items.ptr + items.len) <= arena.end);
    return @ptrCast(items);
}

/// A text whose bytes are padded.
pub const Piece = struct {
    text: Text,

    /// `text`, which is in an arena or ends far enough before `limit`, where the memory that holds it ends.
    pub inline fn before(limit: usize, text: Text) Piece {
        assert(clears(limit, text.bytes));
        return .{ .text = text };
    }

    /// `text` with a padded copy of its bytes in their place.
    pub inline fn of(padded: Bytes, text: Text) Piece {
        var piece: Piece = .{ .text = text };
        piece.text.bytes = plain(padded);
        return piece;
    }

    pub inline fn untracked(padded: Bytes) Piece {
        return .{ .text = .{ .bytes = plain(padded) } };
    }

    pub inline fn bytes(piece: *const Piece) Bytes {
        return @ptrCast(piece.text.bytes);
    }

    pub inline fn slice(piece: *const Piece, start: usize, end: usize) Piece {
        return .{ .text = piece.text.slice(start, end) };
    }
};

/// Whether reading ahead of `text` stays clear of `limit`.
pub inline fn clears(limit: usize, text: []const u8) bool {
    return limit -% (@intFromPtr(text.ptr) + text.len) >= size;
}
