//! The root of the libraries for Arm, which phones download. It is compiled for size, so little is inlined or unrolled,
//! but the library is a module compiled for speed, so each function's own code is fast.

pub const panic = @import("library").panic;

comptime {
    _ = @import("library");
}
