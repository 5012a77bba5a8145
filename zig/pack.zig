//! A build step: `pack IN OUT` rewrites a stripped WASM module so that it compresses about 4% better. It changes the
//! order of functions and of their locals, and how a few things are spelled, so the module does what it did.

const std = @import("std");
const Module = @import("packing/Module.zig");
const ordering = @import("packing/ordering.zig");

pub fn main(init: std.process.Init) !void {
    const arena = init.arena.allocator();
    const paths = try init.minimal.args.toSlice(arena);
    const folder = std.Io.Dir.cwd();
    const module: Module = try .read(arena, try folder.readFileAlloc(init.io, paths[1], arena, .unlimited));
    for (module.functions) |*function| {
        try function.dropFirstZeros(arena);
        try function.sortLocals(arena);
        function.restoreIfs();
    }
    const order = try ordering.bySimilarity(arena, module.functions);
    try folder.writeFile(init.io, .{ .sub_path = paths[2], .data = try module.write(arena, order) });
}
