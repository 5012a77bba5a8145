//! The one list of feature flags. A flag may make a file refuse to open; it never changes an id.

/// The order of those that a file may need is permanent: it gives the bits of a file's feature masks, and what is added
/// to DOTTOK_FEATURE_MISSING. The others have no number outside the build.
pub const Feature = enum(u6) {
    // What a file may need.
    bpe,
    bpe_chars,
    unigram,
    wordpiece,
    wordlevel,
    length_max,
    added_tokens,
    scan_gpt2,
    scan_cl100k,
    scan_o200k,
    scan_deepseek,
    split_classes,
    split,
    fixed_length,
    regex,
    replace,
    prepend,
    strip,
    char_map,
    unicode_forms,
    charsmap,
    byte_chars,
    decoder_steps,
    added_edges,
    compose,
    byte_fallback,
    last_scope,
    scan_ascii_case,
    // What a program may call.
    decode,
    stream,
    names,
    batch,
    offsets,
    budgets,
    model_inputs,
    parts,
    media,
    chat,
    constraints,
    transcode,
    // How fast it runs: with vectors, and with shortcuts that cost size.
    simd,
    fast,

    pub const file_count = @backingInt(Feature.decode);

    pub fn bit(feature: Feature) u64 {
        return @as(u64, 1) << @backingInt(feature);
    }

    /// The feature, and those without which it is of no use.
    pub fn withNeeds(feature: Feature) u64 {
        return feature.bit() | switch (feature) {
            .bpe_chars => Feature.bpe.bit(),
            .added_edges => Feature.added_tokens.bit(),
            .compose => Feature.unicode_forms.bit(),
            .byte_fallback, .last_scope => Feature.decoder_steps.withNeeds(),
            .decoder_steps, .stream => Feature.decode.bit(),
            .chat => Feature.parts.bit() | Feature.offsets.bit() | Feature.stream.withNeeds(),
            .constraints => Feature.stream.withNeeds(),
            else => 0,
        };
    }
};

const target = @import("builtin").target;

/// WASM never has `transcode`: its hosts make UTF-8 faster than a module of this size can. Android's 32-bit Arm never
/// has `simd`: for that ABI, Zig compiles a vector lane by lane, which is larger and slower than the plain code.
const pointless: u64 = if (target.cpu.arch.isWasm())
    Feature.transcode.bit()
else if (target.cpu.arch.isArm() and target.abi.float() == .soft)
    Feature.simd.bit()
else
    0;

pub const enabled: u64 = @import("build_options").features & ~pointless;

pub inline fn has(comptime feature: Feature) bool {
    return comptime enabled & feature.bit() != 0;
}

pub const fast = has(.fast);

/// Whether any call follows each byte back to the original text.
pub const tracking = has(.offsets) or has(.budgets) or has(.model_inputs) or has(.parts);

/// Whether this is a WASM module with only chat's calls, or the constraints'. Its tokenizer is in another module.
pub const is_add_on: bool = @import("build_options").is_add_on;

/// Whether this is the constraints' add-on. Its one host is ours, and writes valid trees, with no JSON in them and
/// a double and a text for every number.
pub const is_masks_only = is_add_on and !has(.chat);

/// Whether any call takes structured values, and makes objects with state.
pub const has_objects = has(.chat) or has(.constraints);

/// Whether any call reads only a part of a text.
pub const has_excerpts = !is_add_on and (has(.budgets) or has(.model_inputs));
