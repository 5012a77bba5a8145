//! Maps sequences of code points to numbers. Node 0 is the root.

const Trie = @This();
const must = @import("../base/status.zig").must;

pub const key_chars_max = 64;

edge_ends: []const u32,
labels: []const u32,
targets: []const u32,
values: []const u32,

pub fn validate(trie: *const Trie, value_max: usize) error{Malformed}!void {
    const node_count = trie.edge_ends.len;
    try must(node_count != 0 and trie.values.len == node_count and trie.targets.len == trie.labels.len);
    var previous: u32 = 0;
    for (trie.edge_ends, trie.values) |end, value| {
        try must(end >= previous and end <= trie.labels.len and value <= value_max);
        previous = end;
    }
    for (trie.targets) |target| try must(target < node_count);
}

pub fn child(trie: *const Trie, node: u32, label: u32) ?u32 {
    var low = if (node == 0) 0 else trie.edge_ends[node - 1];
    var high = trie.edge_ends[node];
    while (low < high) {
        const middle = (low + high) / 2;
        if (trie.labels[middle] == label) return trie.targets[middle];
        if (trie.labels[middle] < label) low = middle + 1 else high = middle;
    }
    return null;
}
