//! The calls of the managed layer, in the order of their numbers, each with the feature that it needs.
//!
//! A call's function has its name, in a file of `calls/`, and that function's comment describes it in dottok_managed.h.
//! Hosts get its number from scripts/generate_abi.py. A new one goes last.

const std = @import("std");
const Feature = @import("../features.zig").Feature;

pub const needs = .{
    .get = null,
    .metadata = null,
    .encode = null,
    .encode_batch = .batch,
    .encode_offsets = .offsets,
    .count = .budgets,
    .truncate = .budgets,
    .model_inputs = .model_inputs,
    .encode_parts = .parts,
    .expand_media = .media,
    .decode = .decode,
    .decode_stream = .stream,
    .token_bytes = .stream,
    .token_to_id = .names,
    .id_to_token = .names,
    .chat = .chat,
    .chat_text = .chat,
    .chat_mask = .chat,
    .encode_truncated = .model_inputs,
    .chunks = .budgets,
    .token_ids = .stream,
    .start_stream = .stream,
    .encode_parts_offsets = .parts,
    .last_restart = .budgets,
    .normalize = .names,
    .file = null,
    .read_json = .chat,
    .write_json = .chat,
    .chat_inspect = .chat,
    .matcher_new = .constraints,
    .reply_matcher_new = .constraints,
    .matcher_accept = .constraints,
    .matcher_follow = .constraints,
    .matcher_fill_mask = .constraints,
    .matcher_mask_logits = .constraints,
    .matcher_rollback = .constraints,
    .matcher_copy = .constraints,
    .matcher_forced_ids = .constraints,
    .reply_new = .chat,
    .reply_step = .chat,
    .reply_message = .chat,
    .prepare_chat = .chat,
    .chat_features = .chat,
};

pub const Name = std.meta.FieldEnum(@TypeOf(needs));

pub inline fn number(comptime name: Name) u32 {
    return @backingInt(name);
}

pub fn featureOf(comptime name: Name) ?Feature {
    return @field(needs, @tagName(name));
}
