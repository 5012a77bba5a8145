//! Finds a control token that the template builds from an untrusted role, as in `'<|' + role + '|>'`. It would be
//! encoded as plain text, and the model would see no turn there.

const Machine = @import("Machine.zig");
const Reader = @import("Reader.zig");
const sections = @import("sections.zig");
const sequences = @import("sequences.zig");
const strings = @import("strings.zig");
const values = @import("value.zig");
const Object = values.Object;

const control_flag = 2;

pub const Checker = struct {
    controls: *Object,
    size_max: usize,
    starts_control: [256]bool,

    pub fn init(checker: *Checker, m: *Machine, file: []const u8) void {
        checker.* = .{ .controls = sequences.new(m, .list), .size_max = 0, .starts_control = @splat(false) };
        var flags = sections.numbers(file, .added_flags);
        var sizes = sections.numbers(file, .added_sizes);
        var reader: Reader = .{ .bytes = sections.bytes(file, .added_bytes) };
        for (0..flags.count) |_| {
            const name = reader.take(m, sizes.next());
            _ = reader.take(m, sizes.next() +| sizes.next());
            if (flags.next() & control_flag == 0 or name.len == 0) continue;
            sequences.append(m, checker.controls, strings.literal(m, name).value());
            checker.size_max = @max(checker.size_max, name.len);
            checker.starts_control[name[0]] = true;
        }
    }

    /// Fails if a control token of only a role and trusted text lies across `edge`, where the two meet.
    pub fn check(checker: *const Checker, m: *Machine, text: *const Object, edge: usize) void {
        var end = edge;
        while (end < text.len and end - edge < checker.size_max and text.markAt(end).source() != .untrusted) end += 1;
        var start = edge;
        while (start > 0 and edge - start < checker.size_max and text.markAt(start - 1).source() != .untrusted) {
            start -= 1;
            if (!checker.starts_control[text.bytes()[start]]) continue;
            if (!m.spend(checker.controls.len / 8)) return;
            for (checker.controls.slots()[0..checker.controls.len]) |control| {
                const name = control.ref().bytes();
                if (start + name.len <= edge or start + name.len > end) continue;
                // Most differ in one of these two bytes, which costs no step.
                if (name[name.len - 1] != text.bytes()[start + name.len - 1]) continue;
                if (name[edge - start] != text.bytes()[edge]) continue;
                if (strings.standsAt(m, text, start, name)) _ = m.failNaming(.broken_marker, name);
            }
        }
        _ = m.spendOnBytes(end - start);
    }
};
