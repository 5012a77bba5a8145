//! On x86-64 the library holds the hot code twice: for every CPU, and for those with AVX2. The two are compiled apart,
//! and work on the same memory. Each names the functions below after the layout that it sees, so if they should ever
//! disagree on it, the library does not link.

const std = @import("std");
const Arena = @import("../base/Arena.zig");
const layout = @import("../base/layout.zig");
const status = @import("../base/status.zig");

pub const exists = @import("build_options").has_wide_kernel;

/// The calls into the second copy. `Encoder` leads to everything that the two share.
pub fn Calls(comptime Encoder: type) type {
    return struct {
        pub const Functions = struct {
            encode: fn (encoder: *Encoder, stage: u8, text: *const anyopaque) callconv(.c) status.Code,
            validSize: fn (text: [*]const u8, size: usize) callconv(.c) usize,
            toUtf8: fn (scratch: *Arena, text: *[]const u8, form: u8) callconv(.c) status.Code,
        };

        fn symbol(comptime name: []const u8) []const u8 {
            return std.fmt.comptimePrint("dottok_wide_{s}_for_layout_{x}", .{ name, layout.fingerprint(Encoder) });
        }

        pub inline fn get(comptime name: []const u8) *const @FieldType(Functions, name) {
            return @extern(*const @FieldType(Functions, name), .{ .name = symbol(name), .visibility = .hidden });
        }

        pub fn exportAll(comptime kernel: type) void {
            for (@typeInfo(Functions).@"struct".field_names) |name| {
                const function: *const @FieldType(Functions, name) = &@field(kernel, name);
                @export(function, .{ .name = symbol(name), .visibility = .hidden });
            }
        }
    };
}

const Registers = struct { eax: u32, ebx: u32, ecx: u32 };

fn cpuid(leaf: u32) Registers {
    var eax: u32 = undefined;
    var ebx: u32 = undefined;
    var ecx: u32 = undefined;
    asm volatile ("cpuid"
        : [_] "={eax}" (eax),
          [_] "={ebx}" (ebx),
          [_] "={ecx}" (ecx),
        : [_] "{eax}" (leaf),
          [_] "{ecx}" (@as(u32, 0)),
        : .{ .edx = true });
    return .{ .eax = eax, .ebx = ebx, .ecx = ecx };
}

/// Whether the CPU has all of x86-64-v3, and the system saves its registers.
pub fn isUsable() bool {
    if (!exists) return false;
    const fma_movbe_popcnt_osxsave_avx_f16c = 1 << 12 | 1 << 22 | 1 << 23 | 1 << 27 | 1 << 28 | 1 << 29;
    const bmi_avx2_bmi2 = 1 << 3 | 1 << 5 | 1 << 8;
    const lzcnt = 1 << 5;
    if (~cpuid(1).ecx & fma_movbe_popcnt_osxsave_avx_f16c != 0) return false;
    if (~cpuid(7).ebx & bmi_avx2_bmi2 != 0 or cpuid(0x80000001).ecx & lzcnt == 0) return false;
    const saved_state = asm volatile ("xgetbv"
        : [_] "={eax}" (-> u32),
        : [_] "{ecx}" (@as(u32, 0)),
        : .{ .edx = true });
    return saved_state & 0b110 == 0b110;
}
