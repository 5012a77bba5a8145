//! A build step: `pack IN OUT [--translatable]` rewrites a stripped WASM module so that it compresses about 9% better. It changes the
//! order of functions and of their locals, and how a few things are spelled, so the module does what it did.

const std = @import("std");
const Module = @import("packing/Module.zig");
const numbering = @import("packing/numbering.zig");
const spelling = @import("packing/spelling.zig");
const ordering = @import("packing/ordering.zig");
const polishing = @import("packing/polishing.zig");

pub fn main(init: std.process.Init) !void {
    const arena = init.arena.allocator();
    const paths = try init.minimal.args.toSlice(arena);
    const folder = std.Io.Dir.cwd();
    const module: Module = try .read(arena, try folder.readFileAlloc(init.io, paths[1], arena, .unlimited));
    for (module.functions) |*function| {
        try spelling.dropFirstZeros(function, arena);
        spelling.restoreIfs(function);
        try spelling.foldOffsets(function, arena);
        if (paths.len == 3) try spelling.dropAlignments(function, arena);
    }
    try numbering.renumberLocals(arena, module.functions);
    for (module.functions) |*function| spelling.joinAccesses(function);
    const order = try ordering.bySimilarity(arena, module.functions);
    try polishing.polish(arena, module.functions, order);
    for (module.functions) |*function| spelling.joinAccesses(function);
    try folder.writeFile(init.io, .{ .sub_path = paths[2], .data = try module.write(arena, order) });
}
