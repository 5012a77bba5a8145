//! The list of all ids in the order that `id_swaps` gives them. Sections name a token by its place in that list where
//! that packs better than its id.

const File = @import("File.zig");
const must = @import("../base/status.zig").must;

/// Fills `ids`, which has room for every id. Swaps can only make a permutation, so no id stands twice.
pub noinline fn fill(file: *const File, ids: [*]u32) error{Malformed}!void {
    const count = file.model.id_count;
    var swaps = file.numbers(.id_swaps);
    try must(swaps.count <= count);
    for (ids[0..count], 0..) |*id, place| id.* = @intCast(place);
    while (swaps.left() != 0) {
        var distances: [128]u32 = undefined;
        const first = swaps.index;
        swaps.fill(&distances);
        for (first..swaps.index, 0..) |place, index| {
            try must(distances[index] < count - place);
            const other = &ids[place + distances[index]];
            const id = other.*;
            other.* = ids[place];
            ids[place] = id;
        }
    }
}
