//! Exports the functions of a family that the build's features ask for.

const features = @import("../features.zig");

/// The feature that a family's `needs` names for a function; null if every build has it.
pub fn featureOf(comptime family: type, comptime name: []const u8) ?features.Feature {
    if (!@hasField(@TypeOf(family.needs), name)) @compileError("`" ++ name ++ "` needs a line in its file's `needs`");
    return @field(family.needs, name);
}

pub fn exportFamily(comptime family: type) void {
    if (@hasDecl(family, if (@import("builtin").cpu.arch.isWasm()) "is_native_only" else "is_wasm_only")) return;
    for (@typeInfo(@TypeOf(family.needs)).@"struct".field_names) |name| {
        if (featureOf(family, name)) |feature| if (!features.has(feature)) continue;
        @export(&@field(family, name), .{ .name = "dottok_" ++ name });
    }
}
