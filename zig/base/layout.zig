//! A number for the memory layout of a type and of all that it points to, by which two compilations can be shown to
//! agree on it.

const std = @import("std");

pub fn fingerprint(comptime T: type) u64 {
    @setEvalBranchQuota(1_000_000);
    comptime var walk: Walk = .{};
    comptime walk.visit(T, @typeName(T));
    return walk.hash;
}

const Walk = struct {
    seen: []const type = &.{},
    hash: u64 = 0,

    fn add(comptime walk: *Walk, comptime number: u64) void {
        walk.hash = (std.math.rotl(u64, walk.hash, 23) ^ number) *% 0x9E3779B97F4A7C15 +% 1;
    }

    fn visit(comptime walk: *Walk, comptime T: type, comptime path: []const u8) void {
        if (@typeInfo(T) == .@"opaque" or std.mem.findScalar(type, walk.seen, T) != null) return;
        walk.seen = walk.seen ++ [_]type{T};
        walk.add(@sizeOf(T));
        walk.add(@alignOf(T));
        switch (@typeInfo(T)) {
            inline .pointer, .array, .optional => |info| walk.visit(info.child, path),
            inline .@"struct", .@"union" => |info, kind| for (info.field_names, info.field_types) |name, Field| {
                if (kind == .@"struct" and @sizeOf(Field) != 0) walk.add(@bitOffsetOf(T, name));
                walk.visit(Field, path ++ "." ++ name);
            },
            .vector => @compileError(path ++ " is a vector, whose layout depends on the CPU: store it as an array"),
            .error_set, .error_union => @compileError(path ++ " holds an error, whose number each compilation picks"),
            else => {},
        }
    }
};

test "a change behind a pointer changes the fingerprint" {
    const holder = struct {
        fn Of(comptime count: usize) type {
            return struct { next: ?*@This(), tables: []const struct { lanes: [count]u8 } };
        }
    };
    try std.testing.expect(fingerprint(holder.Of(16)) != fingerprint(holder.Of(32)));
    try std.testing.expectEqual(fingerprint(extern struct { a: u32 }), fingerprint(extern struct { b: u32 }));
}
