package dottok;

/** The numbers of dottok.h and dottok_managed.h, under the same names. */
final class Abi {
    static final int CALL_GET = 0;
    static final int CALL_METADATA = 1;
    static final int CALL_ENCODE = 2;
    static final int CALL_ENCODE_BATCH = 3;
    static final int CALL_ENCODE_OFFSETS = 4;
    static final int CALL_COUNT = 5;
    static final int CALL_TRUNCATE = 6;
    static final int CALL_MODEL_INPUTS = 7;
    static final int CALL_ENCODE_PARTS = 8;
    static final int CALL_EXPAND_MEDIA = 9;
    static final int CALL_DECODE = 10;
    static final int CALL_DECODE_STREAM = 11;
    static final int CALL_TOKEN_BYTES = 12;
    static final int CALL_TOKEN_TO_ID = 13;
    static final int CALL_ID_TO_TOKEN = 14;
    static final int CALL_CHAT = 15;
    static final int CALL_CHAT_TEXT = 16;
    static final int CALL_CHAT_MASK = 17;
    static final int CALL_ENCODE_TRUNCATED = 18;
    static final int CALL_CHUNKS = 19;
    static final int CALL_TOKEN_IDS = 20;
    static final int CALL_DECODE_UNTIL = 21;

    static final int NO_SPECIAL_TOKENS = 1;
    static final int SPLIT_SPECIAL_TOKENS = 2;
    static final int SKIP_SPECIAL_TOKENS = 32;
    static final int SKIP_UNKNOWN_IDS = 64;
    static final int FLUSH = 128;
    static final int NO_PREFIX_SPACE = 2048;
    static final int KEEP_END = 4096;
    static final int PAIRS = 8192;
    static final int SPLIT_INTO_WORDS = 16384;
    static final int WORD_IDS = 32768;
    static final int SEQUENCE_IDS = 65536;
    static final int SPECIAL_TOKENS_MASK = 131072;

    static final int BOS_ID = 0;
    static final int EOS_ID = 1;
    static final int PAD_ID = 2;
    static final int UNK_ID = 3;
    static final int CLS_ID = 14;
    static final int SEP_ID = 15;
    static final int MASK_ID = 16;
    static final int MODEL_MAX_LENGTH = 17;
    static final int VOCAB_SIZE = 64;
    static final int USES_TYPE_IDS = 65;

    static final int IDS_ADDED = 0;
    static final int IDS_SPECIAL = 1;
    static final int IDS_CONTROL = 2;
    static final int IDS_STOP = 3;

    static final int PART_UNTRUSTED = 0;
    static final int PART_TRUSTED = 1;
    static final int PART_RUN = 2;

    static final int VALUE_JSON = 0;
    static final int VALUE_STRING = 1;
    static final int VALUE_TRUSTED = 2;
    static final int VALUE_OPAQUE = 3;
    static final int VALUE_LIST = 4;
    static final int VALUE_DICT = 5;
    static final int VALUE_BITS = 3;

    static final int NOT_FOUND = 6;
    static final int NONE = 0xFFFFFFFF;
    static final int GOES_ON = 0x80000000;
    static final int STREAM_WORDS = 320;
    static final int STREAM_STOPPED = 319;

    private Abi() {}
}
