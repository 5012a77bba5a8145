//! Which turn a conversation that is too long starts at.
//!
//! A model reuses only what comes before the first change, so the start should move seldom, and then far.

const Turn = @import("prompt.zig").Turn;

/// A step is this many fifths of what the system message and the tools leave of the budget.
const step_fifths = 2;
/// Fewer ids in common may be chance. More are not looked at, which keeps the search linear.
const match_size_min = 5;
const match_size_max = 1024;

pub noinline fn commonPrefix(first: []const u32, second: []const u32) usize {
    var size: usize = 0;
    while (size < @min(first.len, second.len) and first[size] == second[size]) size += 1;
    return size;
}

/// The first turn to keep, for `excess` ids to go. Here a turn's `start` counts ids.
///
/// Steps are counted from the conversation's start, so the answer stays the same while more turns are added, until it no
/// longer fits. The last turn is always kept.
pub fn byStep(turns: []const Turn, excess: usize, max_tokens: usize) usize {
    const head = turns[0].start;
    const step = 1 + (max_tokens -| head) / 5 * step_fifths;
    const enough = head + excess;
    const goal = head + (excess + step - 1) / step * step;
    var first: usize = 0;
    while (first + 1 < turns.len and (turns[first].start < enough or turns[first + 1].start <= goal)) first += 1;
    return first;
}

/// What a cache lacks of the whole conversation.
pub const Gap = struct {
    /// In ids; 0 if none was found.
    size: usize = 0,
    /// How many ids the cache has in common with a prompt that has the same gap, at least.
    common: usize = 0,

    /// Looks for the place in `whole` at which `cached` goes on, after the two have parted.
    pub fn find(whole: []const u32, cached: []const u32) Gap {
        const parting = commonPrefix(whole, cached);
        const rest = cached[parting..@min(cached.len, parting + match_size_max)];
        var gap: Gap = .{};
        var longest: usize = match_size_min - 1;
        for (parting..whole.len) |at| {
            if (longest >= rest.len or whole[at] != rest[0]) continue;
            const size = commonPrefix(whole[at..], rest);
            if (size <= longest) continue;
            longest = size;
            gap = .{ .size = at - parting, .common = parting + size };
        }
        return gap;
    }

    /// The turn that the gap ends nearest to. Cutting the text at each turn to measure it gave `surplus` more ids in all.
    pub fn turnAfter(gap: Gap, turns: []const Turn, surplus: usize) usize {
        var first: usize = 0;
        while (first + 1 < turns.len) : (first += 1) {
            const middle = (turns[first].start + turns[first + 1].start) / 2;
            if (middle >= turns[0].start + gap.size + surplus * first / turns.len) break;
        }
        return first;
    }
};

test "the start stays until it no longer fits, and then moves by a step" {
    var turns: [40]Turn = undefined;
    for (&turns, 0..) |*turn, index| turn.* = .{ .message = 0, .start = @intCast(20 + 10 * index) };
    for ([_]usize{ 1, 40, 41, 82, 999 }, [_]usize{ 4, 4, 5, 9, 39 }) |excess, first| {
        try @import("std").testing.expectEqual(first, byStep(&turns, excess, 120));
    }
}
