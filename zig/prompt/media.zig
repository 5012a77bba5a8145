//! Repeats image and video placeholders, once for each row that the vision encoder yields.

const limits = @import("../base/limits.zig");
const Error = @import("../base/status.zig").Error;
const Encoder = @import("../tokenizer/Encoder.zig");
const Tokenizer = @import("../tokenizer/Tokenizer.zig");

/// dottok_media.
pub const Media = extern struct { image_id: u32, video_id: u32, placeholder_count: u32 };

/// A declared id wins. Only then is the usual name tried, and it must give a single id.
fn placeholder(encoder: *Encoder, given: u32, setting: Tokenizer.Setting, name: []const u8) Error!?u32 {
    const declared = if (given != 0) given else encoder.tokenizer.setting(setting) orelse 0;
    if (declared != 0) return declared;
    const work = &encoder.work;
    var id: [1]u32 = undefined;
    work.sendTo(&id);
    encoder.encode(&try encoder.validText(name, 0)) catch |err| return if (err == error.NoUnknownToken) null else err;
    work.flush();
    return if (work.count() == 1 and id[0] != encoder.tokenizer.model.vocabulary.unknown_id) id[0] else null;
}

pub fn expand(encoder: *Encoder, ids: []const u32, repeats: []const u32, media: *Media, output: []u32) Error!void {
    const image_id = try placeholder(encoder, media.image_id, .image_id, "<|image_pad|>");
    const video_id = try placeholder(encoder, media.video_id, .video_id, "<|video_pad|>");
    const work = &encoder.work;
    work.sendTo(output);
    media.placeholder_count = 0;
    for (ids) |id| {
        var count: u32 = 1;
        if (id == image_id or id == video_id) {
            if (media.placeholder_count < repeats.len) count = @max(repeats[media.placeholder_count], 1);
            media.placeholder_count += 1;
        }
        if (work.count() +| count > limits.input_size_max / 4) return error.LimitInputSize;
        for (0..count) |_| work.push(id);
    }
}
