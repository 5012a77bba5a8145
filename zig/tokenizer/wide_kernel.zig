//! On x86-64 the library holds `Encoder.encodeHere` and `utf8.validSize` twice: for every CPU, and for those with AVX2.

const status = @import("../base/status.zig");

pub const exists = @import("build_options").has_wide_kernel;

pub const Encode = fn (encoder: *anyopaque, stage: u8, text: *const anyopaque) callconv(.c) status.Code;
pub const encode_symbol = "dottok_wide_encode";
pub const encode = @extern(*const Encode, .{ .name = encode_symbol, .visibility = .hidden });

pub const ValidSize = fn (text: [*]const u8, size: usize) callconv(.c) usize;
pub const valid_size_symbol = "dottok_wide_valid_size";
pub const validSize = @extern(*const ValidSize, .{ .name = valid_size_symbol, .visibility = .hidden });

pub const ToUtf8 = fn (scratch: *anyopaque, text: *anyopaque, form: u8) callconv(.c) status.Code;
pub const to_utf8_symbol = "dottok_wide_to_utf8";
pub const toUtf8 = @extern(*const ToUtf8, .{ .name = to_utf8_symbol, .visibility = .hidden });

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
