//! `zig build manifest` prints the C ABI as JSON: the families, the statuses, the features and the steps.
//! scripts/generate_abi.py makes the two headers and every host's constants from it.

const std = @import("std");
const Feature = @import("features.zig").Feature;
const exports = @import("abi/exports.zig");
const core_families = @import("abi/families.zig").all;
const managed_families = @import("managed/abi/families.zig").all;
const families = core_families ++ managed_families;
const dispatch = @import("managed/dispatch.zig");
const table = @import("managed/table.zig");
const status = @import("base/status.zig");
const Step = @import("steps/Step.zig");
const Encoder = @import("tokenizer/Encoder.zig");
const Tokenizer = @import("tokenizer/Tokenizer.zig");

const print = std.fmt.comptimePrint;

const Named = struct {
    name: []const u8,
    type: []const u8 = "",
    value: i64 = 0,
    /// Of a managed call: the file with its function, and what it needs.
    source: []const u8 = "",
    feature: ?Feature = null,
};

const Declaration = struct {
    kind: enum { number, constants, structure, function },
    name: []const u8,
    /// The Zig name of a type, which tells where its source is.
    source: []const u8 = "",
    value: u64 = 0,
    /// Of constants: what stands between DOTTOK_ and each name, if not their own name.
    prefix: ?[]const u8 = null,
    /// The constants, the fields or the parameters.
    members: []const Named = &.{},
    returns: []const u8 = "",
    feature: ?Feature = null,
};

const Family = struct { source: []const u8, is_managed: bool, declarations: []const Declaration };

/// A type as C spells it, but for a structure, which keeps its Zig name.
fn cType(comptime T: type) []const u8 {
    return switch (T) {
        void, anyopaque => "void",
        u8 => "char",
        usize => "size_t",
        isize => "ptrdiff_t",
        f64 => "double",
        status.Code => "dottok_status",
        Encoder => "dottok_encoder",
        Tokenizer => "dottok_tokenizer",
        else => switch (@typeInfo(T)) {
            .int => |int| (if (int.signedness == .signed) "" else "u") ++ print("int{d}_t", .{int.bits}),
            .@"enum" => |info| cType(info.tag_type),
            .optional => |info| cType(info.child),
            .pointer => |info| if (@typeInfo(info.child) == .@"fn")
                cType(info.child)
            else
                (if (info.attrs.@"const") "const " else "") ++ cType(info.child) ++ "*",
            .array => |info| print("{s}[{d}]", .{ cType(info.child), info.len }),
            .@"struct" => |info| if (info.backing_integer) |Int| cType(Int) else structName(T),
            .@"opaque" => structName(T),
            .@"fn" => |info| signature: {
                var text: []const u8 = cType(info.return_type.?) ++ "(";
                for (info.param_types, 0..) |Parameter, at| text = text ++ (if (at == 0) "" else ", ") ++ cType(Parameter.?);
                break :signature text ++ ")";
            },
            else => @compileError(@typeName(T) ++ " has no form in C"),
        },
    };
}

fn structName(comptime T: type) []const u8 {
    for (families) |family| for (@typeInfo(family).@"struct".decl_names) |name| {
        if (@TypeOf(@field(family, name)) == type and @field(family, name) == T) return "dottok_" ++ name;
    };
    @compileError(@typeName(T) ++ " is used by a C function, so a family must declare it as public");
}

fn describeType(comptime name: []const u8, comptime T: type) Declaration {
    var result: Declaration = .{ .kind = .constants, .name = name, .source = @typeName(T) };
    if (@hasDecl(T, "c_prefix")) result.prefix = T.c_prefix;
    switch (@typeInfo(T)) {
        .@"enum" => |info| for (info.field_names, info.field_values) |field, value| {
            var member: Named = .{ .name = field, .value = value };
            if (T == table.Name) {
                member.source = @typeName(dispatch.fileOf(@field(T, field)));
                member.feature = table.featureOf(@field(T, field));
            }
            result.members = result.members ++ [_]Named{member};
        },
        .@"struct" => |info| if (info.layout == .@"packed") {
            result.prefix = result.prefix orelse "";
            for (info.field_names, info.field_types) |field, Field| if (Field == bool) {
                result.members = result.members ++ [_]Named{.{ .name = field, .value = 1 << @bitOffsetOf(T, field) }};
            };
        } else {
            // C sees no fields of a struct whose layout is Zig's own, and may only point to it.
            result.kind = .structure;
            if (info.layout == .@"extern") for (info.field_names, info.field_types) |field, Field| {
                // To Zig, a status is any i32.
                const is_plain = std.mem.eql(u8, cType(Field), "dottok_status") and !std.mem.eql(u8, field, "status");
                result.members = result.members ++ [_]Named{.{ .name = field, .type = if (is_plain) "int32_t" else cType(Field) }};
            };
        },
        .@"opaque" => result.kind = .structure,
        else => @compileError(name ++ " has no form in C"),
    }
    return result;
}

fn describe(comptime family: type, comptime name: []const u8) Declaration {
    const value = @field(family, name);
    const function = switch (@typeInfo(@TypeOf(value))) {
        .type => return describeType(name, value),
        .@"fn" => |info| info,
        else => return .{ .kind = .number, .name = name, .value = value },
    };
    var parameters: []const Named = &.{};
    for (function.param_types) |T| parameters = parameters ++ [_]Named{.{ .name = "", .type = cType(T.?) }};
    return .{
        .kind = .function,
        .name = name,
        .members = parameters,
        .returns = cType(function.return_type.?),
        .feature = exports.featureOf(family, name),
    };
}

const manifest = manifest: {
    @setEvalBranchQuota(1_000_000);
    var described: []const Family = &.{};
    for (families, 0..) |family, index| {
        var declarations: []const Declaration = &.{};
        for (@typeInfo(family).@"struct".decl_names) |name| {
            if (std.mem.eql(u8, name, "needs") or @TypeOf(@field(family, name)) == bool) continue;
            declarations = declarations ++ [_]Declaration{describe(family, name)};
        }
        described = described ++ [_]Family{.{ .source = @typeName(family), .is_managed = index >= core_families.len, .declarations = declarations }};
    }
    var statuses: []const Named = &.{.{ .name = "Ok" }};
    for (status.errors ++ [_]status.Error{error.FeatureMissing}) |err| {
        statuses = statuses ++ [_]Named{.{ .name = @errorName(err), .value = status.code(err) }};
    }
    var operations: []const Named = &.{};
    for (std.enums.values(std.meta.Tag(Step.Kind))) |kind| {
        operations = operations ++ [_]Named{.{ .name = @tagName(kind), .value = @backingInt(kind) }};
    }
    var feature_masks: []const u64 = &.{};
    for (std.enums.values(Feature)) |feature| feature_masks = feature_masks ++ [_]u64{feature.withNeeds()};
    break :manifest .{
        .families = described,
        .statuses = statuses,
        .operations = operations,
        .features = std.enums.values(Feature),
        .features_with_needs = feature_masks,
        .file_feature_count = @as(u32, Feature.file_count),
    };
};

pub fn main(init: std.process.Init) !void {
    var buffer: [4096]u8 = undefined;
    var stdout = std.Io.File.stdout().writerStreaming(init.io, &buffer);
    try std.json.Stringify.value(manifest, .{}, &stdout.interface);
    try stdout.interface.flush();
}
