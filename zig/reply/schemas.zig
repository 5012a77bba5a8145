//! What the tools' schemas say of a value's type, for syntaxes that write `"123"` and `123` alike.

const raw = @import("../base/bytes.zig");
const Value = @import("../values/Value.zig");

/// Bits of a set of types.
pub const string = 1;
pub const list = 2;
pub const object = 4;
const nothing = 8;
const boolean = 16;
const number = 32;

const step_count_max = 200;
const absent: Value = .{ .kind = .none };

noinline fn field(value: *const Value, name: []const u8) *const Value {
    return value.get(name) orelse &absent;
}

/// A tool is a function, or holds one.
noinline fn fieldOfTool(tool: *const Value, name: []const u8) *const Value {
    return field(tool.get("function") orelse tool, name);
}

pub fn nameOf(tool: *const Value) []const u8 {
    return fieldOfTool(tool, "name").text;
}

/// Other APIs have other names for a tool's parameters, which most templates would leave out.
pub fn isMisplaced(tool: *const Value) bool {
    return fieldOfTool(tool, "input_schema") != &absent or fieldOfTool(tool, "inputSchema") != &absent;
}

pub fn parametersOf(tools: []const Value, name: []const u8) *const Value {
    for (tools) |*tool| if (raw.equal(nameOf(tool), name)) return fieldOfTool(tool, "parameters");
    return &absent;
}

/// The type of the JSON value that starts with `first`.
pub fn typeOfJson(first: u8) u8 {
    return switch (first) {
        '"' => string,
        '[' => list,
        '{' => object,
        'n' => nothing,
        't', 'f' => boolean,
        else => number,
    };
}

noinline fn typeOf(value: *const Value) u8 {
    return switch (value.kind) {
        .string => string,
        .list => list,
        .dict => object,
        .none => nothing,
        .false, .true => boolean,
        else => number,
    };
}

/// One pass over a schema, its alternatives and what it refers to.
pub const Survey = struct {
    root: *const Value,
    /// The key whose schema is wanted; or none for that of a list's items.
    key: ?[]const u8 = null,
    child: *const Value = &absent,
    /// None if the schema doesn't say.
    types: u8 = 0,
    step_count: u32 = 0,

    pub noinline fn visit(survey: *Survey, schema: *const Value) void {
        survey.step_count += 1;
        if (survey.step_count > step_count_max) return;
        if (schema.kind == .string) survey.types |= typeNamed(schema.text);
        if (schema.kind == .list) for (schema.items) |*each| survey.visit(each);
        if (schema.kind != .dict) return;
        if (survey.child == &absent) {
            // Of a nested object, that is often only a guess at what it holds.
            var others = field(schema, "additionalProperties");
            if (others.kind != .dict or schema != survey.root) others = &absent;
            survey.child = if (survey.key) |key|
                field(schema, "properties").get(key) orelse others
            else
                field(schema, "items");
        }
        for (field(schema, "enum").items) |*each| survey.types |= typeOf(each);
        if (schema.get("const")) |only| survey.types |= typeOf(only);
        if (field(schema, "nullable").kind == .true) survey.types |= nothing;
        survey.visit(field(schema, "type"));
        inline for (.{ "anyOf", "oneOf", "allOf" }) |name| survey.visit(field(schema, name));
        const path = field(schema, "$ref").text;
        var target = survey.root;
        var from: usize = 2;
        while (from < path.len) {
            var end = from;
            while (end < path.len and path[end] != '/') end += 1;
            target = field(target, path[from..end]);
            from = end + 1;
        }
        if (path.len != 0) survey.visit(target);
    }
};

/// By its first letters, in either case, which also serves for Python's names.
fn typeNamed(name: []const u8) u8 {
    if (name.len < 3) return 0;
    const second = name[1] | 0x20;
    return switch (name[0] | 0x20) {
        's' => string,
        't' => if (second == 'u') list else string, // A tuple, or text.
        'a', 'l' => if (second == 'n') 0xFF else list,
        'o' => object,
        'd' => if (second == 'i') object else if (second == 'a') string else number, // A dict, a date, or a double.
        'b' => boolean,
        'n' => if (name[2] | 0x20 == 'm') number else nothing,
        else => number,
    };
}
