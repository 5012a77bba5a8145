//! The `flags` of the C functions. A field's place is its bit, so a new one goes last, and `unused` gives up a bit.

pub const Options = packed struct(u32) {
    /// encoding: leave out the template's tokens
    no_special_tokens: bool = false,
    /// encoding: treat special tokens in the text as plain text
    split_special_tokens: bool = false,
    /// offsets count code points, not bytes
    unit_chars: bool = false,
    /// offsets count UTF-16 units, not bytes
    unit_utf16: bool = false,
    /// count and truncate: this is only the start of the text
    text_continues: bool = false,
    /// decoding
    skip_special_tokens: bool = false,
    /// decoding
    skip_unknown_ids: bool = false,
    /// dottok_decode_stream: no more ids follow
    flush: bool = false,
    /// [transcode] the text is Latin-1
    text_latin1: bool = false,
    /// [transcode] UTF-16; a lone surrogate becomes U+FFFD
    text_utf16: bool = false,
    /// [transcode] 16-bit code points; every surrogate becomes U+FFFD
    text_ucs2: bool = false,
    /// [parts] encoding: add no space or other prefix to the start of the text
    no_prefix_space: bool = false,
    /// dottok_truncate: keep the end of the text
    keep_end: bool = false,
    /// dottok_encode_truncated: the texts alternate between A and B
    pairs: bool = false,
    /// dottok_model_inputs: each text is a word
    split_into_words: bool = false,
    /// dottok_model_inputs: one more matrix
    word_ids: bool = false,
    /// dottok_model_inputs: one more matrix
    sequence_ids: bool = false,
    /// dottok_model_inputs: one more matrix
    special_tokens_mask: bool = false,
    /// DOTTOK_CALL_MODEL_INPUTS: give token type ids, also if the model usually takes none
    type_ids: bool = false,
    /// DOTTOK_CALL_MODEL_INPUTS: give none
    no_type_ids: bool = false,
    unused: u12 = 0,
};
