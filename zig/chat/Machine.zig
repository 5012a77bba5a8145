//! The state of one render: its memory, its allowances and its first failure.
//!
//! A failure doesn't unwind. It ends the allowances of steps and memory, so every loop stops, and from then on what
//! would have been a new object, or one of the wrong kind, is `empty`. That is a valid string and a valid sequence, so
//! the instruction in hand finishes harmlessly. This takes far less code than passing errors up.

const Machine = @This();
const values = @import("value.zig");
const Heap = @import("Heap.zig");
const Program = @import("Program.zig");
const Problem = @import("problems.zig").Problem;
const Kind = values.Kind;
const Mark = values.Mark;
const Object = values.Object;
const Value = values.Value;

// The limits of docs/safety.md.
pub const stack_count_max = 8192;
pub const depth_max = 256;
pub const steps_base = 1 << 24;
pub const steps_per_byte = 256;
/// Many templates look through all messages for each one.
pub const steps_per_pair = 128;
pub const paired_count_max = 4095;
pub const memory_base = 32 << 20;
pub const memory_per_byte = 64;
/// So that every size is a small integer.
pub const memory_max = Value.small_max;
/// Ordinary renders end within this, and pay nothing for the heap.
const unfreed_base = 1 << 20;
const unfreed_per_byte = 8;

/// A value, or with a key the one that it has or lacks there.
pub const Place = struct { within: Value, key: Value = .free };

pub const Frame = struct { caller: ?*const Frame, base: usize, serial: usize, outer_serial: usize };

/// Where `spelling` writes. Without `bytes` it only measures.
pub const Sink = struct { bytes: ?[*]u8, size: usize, capacity: usize };

problem: Problem,
/// What the problem's message names.
detail: []const u8,
/// Where the problem lies, and what was wanted there.
culprit: Place,
wanted: Kind,
steps_left: usize,
depth: usize,
memory: [*]u8,
used: usize,
capacity: usize,
memory_limit: usize,
/// Past this, the rest of the memory becomes the heap.
unfreed_limit: usize,
heap: Heap,
/// How many of the core's own functions are waiting for a macro. What they hold can't be seen, so nothing is freed.
waiting_count: usize,
top: usize,
frame: ?*const Frame,
frame_count: usize,
output: *Object,
/// How many blocks are being captured, and the size of the prompt before the outermost of them.
capture_count: usize,
uncaptured_size: usize,
/// For each generation block, where it starts in bytes and its length in characters.
generations: *Object,
variables: *Object,
now: Value,
request: Value,
/// The last look-up in a dict or a list, and the last of any kind that found nothing.
last_read: Place,
last_missed: Place,
/// A variable that the template must read, until it has.
unread: Value,
sink: Sink,
empty: Object,
program: Program,
/// Calls a macro. Generators run the program's code, and the interpreter lies above them.
call: *const fn (m: *Machine, macro: Value, count: usize, named: Value) Value,

/// The stack follows the machine, so that the fields keep the small offsets that take the least code.
pub const size_with_stack = @sizeOf(Machine) + stack_count_max * @sizeOf(Value);

pub inline fn stack(m: *Machine) [*]Value {
    return @ptrFromInt(@intFromPtr(m) + @sizeOf(Machine));
}

pub fn init(m: *Machine, memory: []u8, input_size: usize) void {
    @memset(@as(*[@sizeOf(Machine)]u8, @ptrCast(m)), 0);
    m.memory = memory.ptr;
    m.capacity = memory.len;
    m.steps_left = steps_base + steps_per_byte * @as(usize, @min(input_size, 15 << 20));
    m.memory_limit = @min(memory_max, memory_base + memory_per_byte * @as(usize, @min(input_size, 16 << 20)));
    m.unfreed_limit = unfreed_base + unfreed_per_byte * @as(usize, @min(input_size, 64 << 20));
    m.empty = .{ .kind = .string, .mark = .trusted, .len = 0, .data = @intFromPtr(m), .extra = 0 };
    m.output = &m.empty;
    m.detail = "";
    m.variables = &m.empty;
}

pub inline fn ok(m: *const Machine) bool {
    return m.problem == .none;
}

pub noinline fn failNaming(m: *Machine, problem: Problem, detail: []const u8) Value {
    if (m.ok()) {
        m.problem = problem;
        m.detail = detail;
        m.steps_left = 0;
    }
    return m.empty.value();
}

pub noinline fn fail(m: *Machine, problem: Problem) Value {
    return m.failNaming(problem, "");
}

pub noinline fn failAt(m: *Machine, problem: Problem, culprit: Value) Value {
    if (m.ok()) m.culprit = .{ .within = culprit };
    return m.fail(problem);
}

/// Fails as Python does when an operation doesn't take this value.
pub noinline fn refuse(m: *Machine, value: Value, wanted: Kind) Value {
    if (!m.ok()) return m.empty.value();
    const kind = value.kind();
    m.wanted = wanted;
    m.culprit = if (kind == .undefined) m.last_missed else .{ .within = value };
    if (kind == .@"opaque") return m.failNaming(.prints_opaque, value.ref().bytes());
    if (kind != .undefined) return m.failNaming(.wrong_type, kindName(kind));
    const key = m.last_missed.key;
    return m.failNaming(.undefined, if (key.kind() == .string and key.ref().mark != .rope) key.ref().bytes() else "");
}

pub fn refuseOption(m: *Machine, name: []const u8, wanted: Kind) Value {
    if (m.ok()) m.wanted = wanted;
    return m.failNaming(.wrong_option, name);
}

/// Fails where Python would go on, in a way that we don't follow.
pub noinline fn decline(m: *Machine, value: Value) Value {
    return m.failNaming(.unsupported_use, kindName(value.kind()));
}

pub fn kindName(kind: Kind) []const u8 {
    return @import("words.zig").at("Undefined None bool method int float int str list tuple range dict_keys " ++
        "dict_values dict_items dict Namespace macro generator loop object", @backingInt(kind));
}

pub fn allowForPairs(m: *Machine, message_count: usize) void {
    const count: usize = @min(message_count, paired_count_max);
    if (m.ok()) m.steps_left +|= steps_per_pair * count * count;
}

pub noinline fn spend(m: *Machine, steps: usize) bool {
    if (m.steps_left > steps) {
        m.steps_left -= steps;
        return true;
    }
    _ = m.fail(.limit_steps);
    return false;
}

/// For reading or copying `size` bytes.
pub inline fn spendOnBytes(m: *Machine, size: usize) bool {
    return m.spend(1 + size / 4);
}

/// Guards a recursive call. If it is true, `leave` must follow.
pub noinline fn enter(m: *Machine) bool {
    if (m.depth == depth_max) _ = m.fail(.limit_depth);
    if (!m.spend(1)) return false;
    m.depth += 1;
    return true;
}

pub inline fn leave(m: *Machine) void {
    m.depth -= 1;
}

/// After `Problem.needs_memory`, `used` is at least what would have been enough so far.
pub noinline fn allocate(m: *Machine, count: usize, item_size: usize) ?[*]align(@alignOf(usize)) u8 {
    if (count >= (m.memory_limit -| m.used) / item_size) _ = m.fail(.limit_memory);
    if (!m.ok()) return null;
    const size = (count * item_size + @alignOf(usize) - 1) & ~@as(usize, @alignOf(usize) - 1);
    if (m.heap.cells == 0) {
        m.used += size;
        if (m.used <= m.capacity) return @alignCast(m.memory + m.used - size);
    } else {
        const cell_count = 1 + (size -| 1) / Heap.cell_size;
        if (m.heap.take(cell_count)) |start| return if (m.spend(cell_count / 4)) @ptrFromInt(start) else null;
        if (m.capacity >= m.memory_limit) _ = m.fail(.limit_memory);
        // Such a render is slow, so it should not be repeated often.
        m.used = @min(m.memory_limit, m.capacity *| 4);
    }
    _ = m.fail(.needs_memory);
    return null;
}

/// Between two rounds of a loop, where all that the program holds is in the machine or older than the heap.
pub inline fn collect(m: *Machine) void {
    if (m.used < m.unfreed_limit or m.waiting_count != 0) return;
    if (m.heap.cells == 0) m.heap.init(@intFromPtr(m.memory) + m.used, @min(m.capacity, m.memory_limit) -| m.used);
    m.heap.collect(@intFromPtr(m));
}

pub inline fn array(m: *Machine, comptime T: type, count: usize) ?[*]T {
    return @ptrCast(m.allocate(count, @sizeOf(T)));
}

pub noinline fn new(m: *Machine, kind: Kind, mark: Mark, len: usize, data: usize, extra: usize) *Object {
    const object = &(m.array(Object, 1) orelse return &m.empty)[0];
    object.* = .{ .kind = kind, .mark = mark, .len = @intCast(len), .data = data, .extra = extra };
    return object;
}

/// The same content as another kind, and not `safe`.
pub noinline fn retag(m: *Machine, object: *const Object, kind: Kind) *Object {
    return m.new(kind, object.mark, object.len, object.data, object.extra);
}

/// An object whose data is a copy of `content`.
pub inline fn newRecord(m: *Machine, kind: Kind, content: anytype) Value {
    const place = m.array(@TypeOf(content), 1) orelse return m.empty.value();
    place[0] = content;
    return m.new(kind, .trusted, 0, @intFromPtr(place), 0).value();
}

pub noinline fn newNumber(m: *Machine, kind: Kind, bits: u64) Value {
    const place = m.allocate(1, 8) orelse return .small(0);
    place[0..8].* = @bitCast(bits);
    return m.new(kind, .untrusted, 0, @intFromPtr(place), @intFromPtr(place)).value();
}

pub noinline fn newInteger(m: *Machine, number: i64) Value {
    if (number >= -Value.small_max and number <= Value.small_max) return .small(@intCast(number));
    return m.newNumber(.integer, @bitCast(number));
}

/// The value's object, if it is of one of these kinds, all of which have objects.
pub noinline fn expect(m: *Machine, value: Value, set: values.Kinds) *Object {
    return m.require(value, set).ref();
}

pub noinline fn require(m: *Machine, value: Value, set: values.Kinds) Value {
    // The message names the first kind that is not a constant.
    const named = set & ~values.kinds(&.{ .undefined, .none, .boolean }) | Kind.@"opaque".bit();
    return if (value.is(set)) value else m.refuse(value, @fromBackingInt(@as(u8, @ctz(named))));
}

/// An index or a count, held within the small integers.
pub noinline fn expectIndex(m: *Machine, value: Value) isize {
    if (value.is(values.integers)) return @intCast(@max(-Value.small_max, @min(Value.small_max, value.integer())));
    _ = m.refuse(value, .integer);
    return 0;
}

pub noinline fn push(m: *Machine, value: Value) void {
    if (m.top == stack_count_max) {
        _ = m.fail(.limit_depth);
        return;
    }
    m.stack()[m.top] = value;
    m.top += 1;
}

/// Takes values off the stack. They stay readable until the next push.
pub inline fn take(m: *Machine, count: usize) ?[*]Value {
    if (count > m.top) {
        _ = m.fail(.malformed);
        return null;
    }
    m.top -= count;
    return m.stack() + m.top;
}
