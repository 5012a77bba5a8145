//! The root of `zig build test`. Tests sit beside the code that they test.

test {
    _ = @import("base/byte_chars.zig");
    _ = @import("base/transcoding.zig");
    _ = @import("base/Stretches.zig");
    _ = @import("base/utf8.zig");
    _ = @import("format/Numbers.zig");
    _ = @import("format/crc32.zig");
    _ = @import("steps/split/by_classes.zig");
    _ = @import("steps/split/scan.zig");
}
