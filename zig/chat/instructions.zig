//! The instruction set of docs/chat-format.md. The order is permanent.

pub const Op = enum(u8) {
    // These have an operand.
    constant,
    integer,
    text,
    load,
    load_outer,
    store,
    variable,
    jump,
    jump_back,
    jump_unless,
    @"and",
    @"or",
    next,
    list,
    tuple,
    mapping,
    unpack,
    macro,
    invoke,
    call,
    fail,
    is,
    expect,
    arithmetic,
    compare,
    view,
    string,
    strip,
    affix,
    change_case,
    look_up,
    // These have none.
    @"return",
    pop,
    duplicate,
    literal,
    now,
    emit,
    capture,
    release,
    generation,
    not,
    same,
    equal,
    contains,
    truncate,
    length,
    item,
    slice,
    put,
    range,
    loop,
    generator,
    collect,
    sort,
    concatenate,
    join,
    split,
    split_lines,
    json,
    read_json,

    pub inline fn hasOperand(op: Op) bool {
        return @backingInt(op) < @backingInt(Op.@"return");
    }

    /// How many values it takes off the stack, apart from those that its operand counts.
    pub inline fn inputCount(op: Op) usize {
        return input_counts[@backingInt(op)];
    }
};

pub const op_count = @typeInfo(Op).@"enum".field_names.len;

const input_counts = list: {
    var list: [op_count]u8 = undefined;
    for (&list, 0..) |*count, number| count.* = switch (@as(Op, @fromBackingInt(@as(u8, number)))) {
        .constant, .integer, .text, .load, .load_outer, .variable, .jump, .jump_back, .list, .tuple, .mapping => 0,
        .invoke, .literal, .now, .capture => 0,
        .store, .jump_unless, .@"and", .@"or", .next, .unpack, .call, .fail, .is, .expect, .view, .string => 1,
        .change_case, .look_up, .@"return", .pop, .duplicate, .emit, .release, .generation, .not, .truncate => 1,
        .length, .loop, .collect, .read_json => 1,
        .macro, .arithmetic, .compare, .strip, .affix, .same, .equal, .contains, .item, .sort, .concatenate => 2,
        .join, .split_lines => 2,
        .put, .range, .generator, .split => 3,
        .slice => 4,
        .json => 6,
    };
    break :list list;
};
