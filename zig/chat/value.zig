//! What a program computes with. A value is one word: a constant, a small integer or the address of an `Object`.

/// The order is permanent: programs test for kinds by their bits.
pub const Kind = enum(u8) {
    undefined,
    none,
    boolean,
    /// One of Python's methods or Jinja's functions, as a value. It can only be tested.
    method,
    integer,
    float,
    /// An integer beyond 64 bits. It can be printed and compared.
    huge,
    string,
    list,
    tuple,
    range,
    keys,
    values,
    items,
    dict,
    namespace,
    macro,
    generator,
    loop,
    @"opaque",

    pub inline fn bit(kind: Kind) Kinds {
        return @as(Kinds, 1) << @intCast(@backingInt(kind));
    }
};

pub const Kinds = u32;

pub inline fn kinds(comptime list: []const Kind) Kinds {
    comptime var set: Kinds = 0;
    inline for (list) |kind| set |= comptime kind.bit();
    return set;
}

pub const integers = kinds(&.{ .boolean, .integer });
pub const numbers = integers | kinds(&.{ .float, .huge });
pub const arrays = kinds(&.{ .list, .tuple });
pub const views = kinds(&.{ .keys, .values, .items });
pub const indexed = arrays | kinds(&.{.range});
/// Those whose items `Object.at` gives. A dict's items are its keys.
pub const sequences = indexed | views | kinds(&.{.dict});
pub const mappings = kinds(&.{ .dict, .namespace });
pub const cursors = kinds(&.{ .generator, .loop });

/// A constant is eight times its kind, plus an even number. Odd values are small integers.
pub const Value = enum(usize) {
    /// Never seen by a program: room in a list's buffer, or the end of a cursor.
    free = 0,
    /// An argument that was left out, or an item that a generator passes over.
    missing = 2,
    undefined = 4,
    none = 8,
    false = 16,
    true = 18,
    method = 24,
    _,

    pub const small_max = (1 << 30) - 1;

    pub inline fn of(object: *const Object) Value {
        return @fromBackingInt(@intFromPtr(object));
    }

    pub inline fn boolean(condition: bool) Value {
        return if (condition) .true else .false;
    }

    /// `number` is within `small_max` of 0.
    pub inline fn small(number: isize) Value {
        return @fromBackingInt(@as(usize, @bitCast(number *% 2 +% 1)));
    }

    pub inline fn count(number: usize) Value {
        return small(@bitCast(number));
    }

    pub inline fn isSmall(value: Value) bool {
        return @backingInt(value) & 1 != 0;
    }

    pub inline fn isObject(value: Value) bool {
        return !value.isSmall() and @backingInt(value) >= 32;
    }

    /// The value is of a kind that has an object.
    pub inline fn ref(value: Value) *Object {
        return @ptrFromInt(@backingInt(value));
    }

    pub noinline fn kind(value: Value) Kind {
        if (value.isSmall()) return .integer;
        if (@backingInt(value) < 32) return @fromBackingInt(@as(u8, @intCast(@backingInt(value) >> 3)));
        return value.ref().kind;
    }

    pub noinline fn is(value: Value, set: Kinds) bool {
        return value.kind().bit() & set != 0;
    }

    /// The value is one of `integers`.
    pub noinline fn integer(value: Value) i64 {
        if (value.isSmall()) return @as(isize, @bitCast(@backingInt(value))) >> 1;
        if (@backingInt(value) < 32) return @intFromBool(value == .true);
        return @bitCast(value.ref().bits());
    }

    /// The value is one of `numbers`.
    pub noinline fn float(value: Value) f64 {
        return if (value.is(integers)) @floatFromInt(value.integer()) else @bitCast(value.ref().bits());
    }

    pub noinline fn isTrue(value: Value) bool {
        if (value.is(numbers)) return value.float() != 0;
        if (value.is(sequences | kinds(&.{.string}))) return value.ref().len != 0;
        return !value.is(kinds(&.{ .undefined, .none }));
    }
};

/// Where a byte of text came from.
pub const Mark = enum(u8) {
    /// Room in a buffer of marks.
    free,
    untrusted,
    trusted,
    /// Untrusted, and from a message's role.
    role,
    // The rest describe only a whole object.
    /// A string with a mark for each byte.
    mixed,
    /// A string that is two others, not yet copied together.
    rope,
    /// A sequence of integers that are computed, not stored.
    counting,
    _,

    /// Above its source, a byte's mark may have a label, by which `Conversation` follows a message.
    pub const label_count = 32;

    pub inline fn source(mark: Mark) Mark {
        return @fromBackingInt(@backingInt(mark) & 7);
    }

    pub inline fn label(mark: Mark) usize {
        return @backingInt(mark) >> 3;
    }

    pub inline fn withLabel(mark: Mark, number: usize) Mark {
        return @fromBackingInt(@backingInt(mark) | @as(u8, @intCast(number << 3)));
    }
};

/// | kind                | len           | data                  | extra               |
/// |---------------------|---------------|-----------------------|---------------------|
/// | string, opaque      | size in bytes | the bytes             | if mixed, the marks |
/// | string, as a rope   | size in bytes | the left string       | the right string    |
/// | sequence, namespace | item count    | the first item        | the stride          |
/// | number              | size of text  | the text, if any      | its eight bytes     |
/// | cursor              | items taken   | a `Stream`            |                     |
/// | macro               |               | a `Closure`           |                     |
///
/// A mapping has a stride of two, with each value after its key.
pub const Object = extern struct {
    kind: Kind,
    mark: Mark,
    /// A string that Jinja's `safe` made: it escapes what is added to it.
    safe: bool = false,
    len: u32,
    data: usize,
    extra: usize,

    pub inline fn value(object: *const Object) Value {
        return .of(object);
    }

    pub inline fn bytes(object: *const Object) []const u8 {
        return @as([*]const u8, @ptrFromInt(object.data))[0..object.len];
    }

    pub inline fn marks(object: *const Object) [*]Mark {
        return @ptrFromInt(object.extra);
    }

    pub inline fn markAt(object: *const Object, offset: usize) Mark {
        return if (object.mark == .mixed) object.marks()[offset] else object.mark;
    }

    pub inline fn left(object: *const Object) *Object {
        return @ptrFromInt(object.data);
    }

    pub inline fn right(object: *const Object) *Object {
        return @ptrFromInt(object.extra);
    }

    pub inline fn slots(object: *const Object) [*]Value {
        return @ptrFromInt(object.data);
    }

    pub inline fn record(object: *const Object, comptime T: type) *T {
        return @ptrFromInt(object.data);
    }

    pub inline fn bits(object: *const Object) u64 {
        return @as(*align(1) const u64, @ptrFromInt(object.extra)).*;
    }

    /// The address of an item, or for a counting sequence the item. A stride below zero wraps.
    pub inline fn place(object: *const Object, index: usize) usize {
        return object.data +% index *% object.extra *% @as(usize, if (object.mark == .counting) 1 else @sizeOf(Value));
    }

    pub noinline fn at(object: *const Object, index: usize) Value {
        const found = object.place(index);
        return if (object.mark == .counting) .count(found) else @as(*const Value, @ptrFromInt(found)).*;
    }

    /// A list's item, or a dict's value.
    pub noinline fn inner(object: *const Object, index: usize) Value {
        return if (object.kind == .dict) object.valueAt(index).* else object.at(index);
    }

    pub inline fn valueAt(mapping: *const Object, index: usize) *Value {
        return &mapping.slots()[2 * index + 1];
    }
};
