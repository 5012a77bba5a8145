// The numbers of zig/include/dottok.h that the loader needs. Plain constants, so that a minifier inlines them.

export const OK = 0;
export const OUTPUT_TOO_SMALL = 1;
export const MEMORY_TOO_SMALL = 2;
export const UNKNOWN_ID = 4;
export const NEED_MORE_TEXT = 5;
export const NOT_FOUND = 6;

export const NO_SPECIAL_TOKENS = 1;
export const SPLIT_SPECIAL_TOKENS = 2;
export const UNIT_UTF16 = 8;
export const TEXT_CONTINUES = 16;
export const SKIP_SPECIAL_TOKENS = 32;
export const SKIP_UNKNOWN_IDS = 64;
export const FLUSH = 128;

export const BOS_ID = 0;
export const EOS_ID = 1;
export const PAD_ID = 2;
export const UNK_ID = 3;
export const VOCAB_SIZE = 64;
export const USES_TYPE_IDS = 65;

export const PART_UNTRUSTED = 0;
export const PART_TRUSTED = 1;
export const PART_RUN = 2;

export const NONE = 0xffffffff;
export const ENCODER_SIZE = 1638400;
export const STREAM_WORDS = 320;
