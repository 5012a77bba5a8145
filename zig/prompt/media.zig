//! Repeats image and video placeholders, once for each row that the vision encoder yields.

const limits = @import("../base/limits.zig");
const Error = @import("../base/status.zig").Error;
const Encoder = @import("../tokenizer/Encoder.zig");
const Tokenizer = @import("../tokenizer/Tokenizer.zig");

pub const Media = extern struct {
    /// 0: the file's, or else that of <|image_pad|>
    image_id: u32,
    /// 0: the file's, or else that of <|video_pad|>
    video_id: u32,
    /// set by the call: how many there were. It should equal `item_count`
    placeholders: u32,
};

/// A declared id wins. Only then is the usual name tried, and it must give a single id.
fn placeholder(encoder: *Encoder, given: u32, setting: Tokenizer.Setting, name: []const u8) Error!?u32 {
    const declared = if (given != 0) given else encoder.tokenizer.setting(setting) orelse 0;
    if (declared != 0) return declared;
    const work = &encoder.work;
    var id: [1]u32 = undefined;
    work.output.sendTo(&id);
    encoder.encode(&try encoder.validText(name, 0)) catch |err| return if (err == error.NoUnknownToken) null else err;
    work.output.flush();
    return if (work.output.count() == 1 and id[0] != encoder.tokenizer.model.vocabulary.unknown_id) id[0] else null;
}

pub fn expand(encoder: *Encoder, ids: []const u32, repeats: []const u32, media: *Media, output: []u32) Error!void {
    const image_id = try placeholder(encoder, media.image_id, .image_id, "<|image_pad|>");
    const video_id = try placeholder(encoder, media.video_id, .video_id, "<|video_pad|>");
    const work = &encoder.work;
    work.output.sendTo(output);
    media.placeholders = 0;
    for (ids) |id| {
        var count: u32 = 1;
        if (id == image_id or id == video_id) {
            if (media.placeholders < repeats.len) count = @max(repeats[media.placeholders], 1);
            media.placeholders += 1;
        }
        if (work.output.count() +| count > limits.output_count_max) return error.LimitOutputSize;
        for (0..count) |_| work.output.push(id);
    }
}
