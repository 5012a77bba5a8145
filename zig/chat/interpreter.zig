//! Runs a function's code on the machine's stack. A function's slots are the first values of its frame.

const utf8 = @import("../base/utf8.zig");
const Json = @import("../values/Json.zig");
const Writer = @import("../values/Writer.zig");
const Machine = @import("Machine.zig");
const Program = @import("Program.zig");
const Reader = @import("Reader.zig");
const arithmetic = @import("arithmetic.zig");
const comparing = @import("comparing.zig");
const cursors = @import("cursors.zig");
const instructions = @import("instructions.zig");
const loading = @import("loading.zig");
const mappings = @import("mappings.zig");
const sequences = @import("sequences.zig");
const sorting = @import("sorting.zig");
const spelling = @import("spelling.zig");
const strings = @import("strings.zig");
const subscripts = @import("subscripts.zig");
const tree = @import("tree.zig");
const values = @import("value.zig");
const words = @import("words.zig");
const Op = instructions.Op;
const Value = values.Value;

const Signature = packed struct(u32) { takes_named: bool, takes_further: bool, required_count: u30 };

const Closure = struct {
    function: u32,
    signature: Signature,
    /// The parameters' names, with spaces between them, and then `caller` if the macro takes one.
    names: Value,
    /// Of the frame that made it.
    serial: usize,
};

/// After a macro's parameters come slots for `caller`, `kwargs` and `varargs`.
const special_slot_count = 3;
/// In the operand of `is`: a string that is safe.
const safe_bit = 1 << 20;
const constants = [_]u8{
    @backingInt(Value.undefined), @backingInt(Value.none),    @backingInt(Value.false),
    @backingInt(Value.true),      @backingInt(Value.missing), @backingInt(Value.method),
};

noinline fn functionAt(m: *Machine, index: usize) ?*const Program.Function {
    if (index < m.program.functions.len) return &m.program.functions[index];
    _ = m.fail(.malformed);
    return null;
}

noinline fn textAt(m: *Machine, index: usize) Value {
    return if (index < m.program.texts.len) m.program.texts.slots()[index] else m.fail(.malformed);
}

/// Calls a function whose arguments are all on the stack.
pub noinline fn invoke(m: *Machine, index: usize) Value {
    const function = functionAt(m, index) orelse return .none;
    if (function.parameter_count > m.top) return m.fail(.malformed);
    return run(m, function, m.top - function.parameter_count, 0);
}

/// Calls a macro as Jinja does, with `count` arguments on the stack, and a dict of named ones or none.
pub noinline fn call(m: *Machine, callee: Value, count: usize, named: Value) Value {
    if (callee.is(values.kinds(&.{ .method, .loop }))) return m.decline(callee);
    const macro = m.expect(callee, values.kinds(&.{.macro}));
    if (!m.ok()) return .none;
    const closure = macro.record(Closure);
    const function = functionAt(m, closure.function) orelse return .none;
    const arguments = m.take(count) orelse return .none;
    const base = m.top;
    const parameter_count = function.parameter_count;
    const given = @min(count, parameter_count);
    const wrong = "arguments for a macro";
    if (count > given and !closure.signature.takes_further) return m.failNaming(.bad_value, wrong);
    const further = if (closure.signature.takes_further) sequences.of(m, .tuple, arguments[given..count]) else .none;
    const rest = if (closure.signature.takes_named) sequences.new(m, .dict) else &m.empty;
    m.top += given;
    for (given..parameter_count + special_slot_count) |slot| {
        if (!m.spend(1)) break;
        m.push(if (slot >= closure.signature.required_count and slot < parameter_count) .missing else .undefined);
    }
    if (!m.ok()) return .none;
    arguments[parameter_count + 1] = rest.value();
    arguments[parameter_count + 2] = further;
    if (named != .none) {
        const dict = m.expect(named, values.kinds(&.{.dict}));
        const names = strings.flat(m, closure.names).bytes();
        for (0..dict.len) |index| {
            if (!m.spendOnBytes(names.len)) break;
            const slot = words.find(names, strings.flat(m, dict.at(index)).bytes());
            if (slot >= given and slot <= parameter_count) {
                arguments[slot] = dict.valueAt(index).*;
            } else if (closure.signature.takes_named) {
                mappings.put(m, rest, dict.at(index), dict.valueAt(index).*);
            } else return m.failNaming(.bad_value, wrong);
        }
    }
    return run(m, function, base, closure.serial);
}

noinline fn slotAt(m: *Machine, frame: *const Machine.Frame, slot: usize) *Value {
    if (slot < m.top -| frame.base) return &m.stack()[frame.base + slot];
    m.now = m.fail(.malformed);
    return &m.now;
}

/// A slot of the frame that made this one's macro, or of the one that made that, and so on.
fn loadOuter(m: *Machine, own: *const Machine.Frame, operand: u32) Value {
    var frame = own;
    for (0..1 + (operand & 3)) |_| {
        const serial = frame.outer_serial;
        // The macro may have been kept in a namespace, past the end of that frame.
        while (frame.serial != serial and m.spend(1)) frame = frame.caller orelse return m.decline(.method);
    }
    return slotAt(m, frame, operand >> 2).*;
}

fn run(m: *Machine, function: *const Program.Function, base: usize, outer_serial: usize) Value {
    if (!m.enter()) return .none;
    m.frame_count += 1;
    const frame: Machine.Frame = .{
        .caller = m.frame,
        .base = base,
        .serial = m.frame_count,
        .outer_serial = outer_serial,
    };
    m.frame = &frame;
    while (m.top < base + function.slot_count and m.spend(1)) m.push(.undefined);
    const result = execute(m, function.code, &frame);
    m.frame = frame.caller;
    m.top = @min(m.top, base);
    m.leave();
    return result;
}

inline fn execute(m: *Machine, code: []const u8, frame: *const Machine.Frame) Value {
    var reader: Reader = .{ .bytes = code };
    while (m.spend(1)) {
        if (reader.at >= code.len or code[reader.at] >= instructions.op_count) return m.fail(.malformed);
        const op: Op = @fromBackingInt(code[reader.at]);
        reader.at += 1;
        const operand = if (op.hasOperand()) reader.varint(m) else 0;
        const inputs = m.take(op.inputCount()) orelse break;
        const first = if (op.inputCount() != 0) inputs[0] else .none;
        switch (op) {
            .@"return" => return first,
            .jump => reader.at += operand,
            .jump_back => {
                reader.at -%= operand;
                m.collect();
            },
            .jump_unless => reader.at += if (first.isTrue()) 0 else operand,
            .@"and", .@"or" => if (first.isTrue() == (op == .@"or")) {
                m.top += 1;
                reader.at += operand;
            },
            .next => {
                m.top += 1;
                const item = cursors.next(m, first);
                if (item != .free) m.push(item) else reader.at += operand;
            },
            .store => slotAt(m, frame, operand).* = first,
            .load => m.push(slotAt(m, frame, operand).*),
            .load_outer => m.push(loadOuter(m, frame, operand)),
            .literal => m.push(tree.read(m, &reader)),
            .invoke => m.push(invoke(m, operand)),
            .call => {
                if (operand >= m.top) return m.fail(.malformed);
                const place = m.top - operand - 1;
                const result = call(m, m.stack()[place], operand, first);
                m.top = @min(m.top, place);
                m.push(result);
            },
            else => {
                const result = operate(m, op, operand, inputs);
                if (result != .free) m.push(result);
            },
        }
    }
    return .none;
}

/// The instructions that leave the order of execution alone. Gives the value to push, or `free`.
noinline fn operate(m: *Machine, op: Op, operand: u32, inputs: [*]const Value) Value {
    // They are copied, because a generator's step may run and reuse the stack.
    const first = if (op.inputCount() > 0) inputs[0] else .none;
    const second = if (op.inputCount() > 1) inputs[1] else .none;
    switch (op) {
        .constant => return if (operand < constants.len) @fromBackingInt(constants[operand]) else m.fail(.malformed),
        .integer => return .count(operand),
        .text => return textAt(m, operand),
        .variable => {
            const found = subscripts.item(m, m.variables.value(), textAt(m, operand));
            if (found == m.unread) m.unread = .free;
            return found;
        },
        .now => return if (m.now == .none) m.fail(.no_time) else m.now,
        .pop => {},
        .duplicate => {
            m.top += 1;
            return first;
        },
        .fail => return m.failNaming(if (operand == 0) .raised else .unsupported, flatText(m, first)),
        .expect => return m.require(first, operand),
        .macro => return m.newRecord(.macro, Closure{
            .function = operand,
            .signature = @bitCast(@as(i32, @intCast(m.expectIndex(second)))),
            .names = first,
            .serial = m.frame.?.serial,
        }),

        .emit => m.output = strings.concatenate(m, m.output, spelling.plain(m, first)),
        .capture => {
            const outer = m.output;
            if (m.capture_count == 0) m.uncaptured_size = outer.len;
            m.capture_count +%= 1;
            m.output = &m.empty;
            return outer.value();
        },
        .release => {
            const captured = m.output;
            m.output = m.expect(first, values.kinds(&.{.string}));
            m.capture_count -%= 1;
            return captured.value();
        },
        .generation => {
            sequences.append(m, m.generations, .count(if (m.capture_count == 0) m.output.len else m.uncaptured_size));
            sequences.append(m, m.generations, first);
            return first;
        },

        .not => return .boolean(!first.isTrue()),
        .is => {
            const is_safe = first.kind() == .string and first.ref().safe;
            return .boolean(first.is(operand) or (is_safe and operand & safe_bit != 0));
        },
        .same => return .boolean(first == second),
        .equal => return .boolean(comparing.equal(m, first, second)),
        .compare => return .boolean(@backingInt(comparing.order(m, first, second)) & operand != 0),
        .contains => return .boolean(cursors.contains(m, second, first)),
        .arithmetic => return arithmetic.apply(m, @fromBackingInt(operand), first, second),
        .truncate => return arithmetic.truncate(m, first),

        .length => return .count(subscripts.length(m, first)),
        .item => return subscripts.item(m, first, second),
        .slice => return subscripts.slice(m, first, inputs[1..4]),
        .list, .tuple => {
            const items = m.take(operand) orelse return .none;
            return sequences.of(m, if (op == .list) .list else .tuple, items[0..operand]);
        },
        .mapping => return sequences.new(m, if (operand == 0) .dict else .namespace).value(),
        .put => {
            mappings.checkKey(m, second);
            mappings.put(m, m.expect(first, values.mappings), second, inputs[2]);
            return first;
        },
        .view => {
            const dict = m.expect(first, values.kinds(&.{.dict}));
            if (operand > 1) return sequences.pairs(m, dict).value();
            const start = dict.data + operand * @sizeOf(Value);
            return m.new(if (operand == 0) .keys else .values, .trusted, dict.len, start, 2).value();
        },
        .range => return sequences.range(m, inputs[0..3]),
        .loop => return cursors.loop(m, first),
        .generator => return cursors.new(m, .generator, first, second, inputs[2]),
        .collect => return m.retag(cursors.collect(m, first), .list).value(),
        .unpack => {
            const items = cursors.collect(m, first);
            if (items.len != operand) return m.failNaming(.bad_value, "number of values to unpack");
            for (0..operand) |index| if (m.spend(1)) m.push(items.at(operand - 1 - index));
        },
        .sort => return sorting.sort(m, m.expect(first, values.arrays), m.expectIndex(second) != 0).value(),

        .string => return switch (operand) {
            0, 1 => spelling.withSafety(m, spelling.string(m, first), operand == 1),
            2 => spelling.string(m, first),
            3 => spelling.escape(m, first),
            else => spelling.build(m, &.{ .kind = .repr }, first),
        }.value(),
        .concatenate => return strings.concatenate(m, spelling.plain(m, first), spelling.plain(m, second)).value(),
        .join => {
            const items = cursors.collect(m, first);
            const separator = spelling.plain(m, second);
            var whole = &m.empty;
            for (0..items.len) |index| {
                if (!m.spend(1)) break;
                if (index != 0) whole = strings.concatenate(m, whole, separator);
                whole = strings.concatenate(m, whole, spelling.plain(m, items.at(index)));
            }
            return whole.value();
        },
        .strip => return strings.strip(m, first, second, @bitCast(@as(u2, @truncate(operand)))),
        .affix => return .boolean(strings.hasAffix(m, first, second, operand != 0)),
        .split => return strings.split(m, first, second, m.expectIndex(inputs[2])),
        .split_lines => return strings.splitLines(m, first, m.expectIndex(second) != 0),
        .change_case => return spelling.build(m, &.{ .kind = .case, .table = operand }, first).value(),
        .look_up => {
            const text = strings.flat(m, first).bytes();
            if (text.len == 0) return .none;
            return .count(loading.lookUp(m, operand, utf8.char(text, 0).point));
        },
        .json => return spelling.build(m, &.{
            .kind = .json,
            .ascii_only = second.isTrue(),
            .indent = inputs[2],
            .item_separator = inputs[3],
            .key_separator = inputs[4],
            .sorts_keys = inputs[5].isTrue(),
        }, first).value(),
        .read_json => return readJson(m, strings.flat(m, first).bytes()),
        else => unreachable,
    }
    return .free;
}

/// Undefined for what is not JSON. Its strings are untrusted.
fn readJson(m: *Machine, text: []const u8) Value {
    const key_count = Json.keyCount(text);
    const keys = (m.array(Json.Key, key_count) orelse return .none)[0..key_count];
    // The first round only counts.
    var writer: Writer = .{ .memory = &.{} };
    for (0..2) |_| {
        if (!m.spend(text.len)) return .none;
        @memset(keys, .{ .start = 0, .object = 0 });
        writer = .{ .memory = (m.array(u8, writer.size) orelse return .none)[0..writer.size] };
        var json: Json = .{ .text = text, .writer = &writer, .keys = keys };
        json.read() catch return .undefined;
    }
    var reader: Reader = .{ .bytes = writer.memory };
    return tree.read(m, &reader);
}

fn flatText(m: *Machine, value: Value) []const u8 {
    return strings.flat(m, spelling.string(m, value).value()).bytes();
}
