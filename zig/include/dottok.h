/* dottok: a small, fast and exact tokenizer. This header is the whole C ABI; the WASM module exports the same
 * functions, with 32-bit pointers and size_t.
 *
 * The library allocates nothing, keeps no global state and never aborts. An opened tokenizer is immutable, so threads
 * may share it; each thread needs an encoder of its own. To close either, free its memory.
 *
 * Most calls return a status and end in `result`, whose meaning follows the status:
 *
 *   DOTTOK_OK                 the answer: for a call with an output buffer, the number of elements written
 *   DOTTOK_OUTPUT_TOO_SMALL   the capacity needed, in elements
 *   DOTTOK_MEMORY_TOO_SMALL   the bytes to supply: to dottok_open, or else to dottok_encoder_set_scratch
 *   DOTTOK_INVALID_UTF8       the offset of the first bad byte
 *   DOTTOK_UNKNOWN_ID         the index of the id
 *
 * After any failure the call can be repeated. A repeat that gets further may ask for more scratch, so loop.
 * Text is UTF-8 with a size, not NUL-terminated. A pointer may be NULL where its size or capacity is 0.
 * A function marked [name] exists only in builds with that feature.
 */
#ifndef DOTTOK_H
#define DOTTOK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dottok_tokenizer dottok_tokenizer;
typedef struct dottok_encoder dottok_encoder;
typedef int32_t dottok_status;

enum {
    DOTTOK_OK = 0,
    DOTTOK_OUTPUT_TOO_SMALL = 1,
    DOTTOK_MEMORY_TOO_SMALL = 2,
    DOTTOK_INVALID_UTF8 = 3,
    DOTTOK_UNKNOWN_ID = 4,
    DOTTOK_NEED_MORE_TEXT = 5,
    DOTTOK_NOT_FOUND = 6,
    DOTTOK_BAD_ARGUMENT = 7,
    /* From dottok_open. */
    DOTTOK_NOT_TOK = 8,
    DOTTOK_IS_JSON = 9,
    DOTTOK_IS_HTML = 10,
    DOTTOK_IS_DRAFT_TOK = 11,
    DOTTOK_TRUNCATED = 12,
    DOTTOK_DAMAGED = 13,
    DOTTOK_TOO_NEW = 14,
    DOTTOK_MALFORMED = 15,
    DOTTOK_LIMIT_FILE_SIZE = 16,
    DOTTOK_LIMIT_VOCABULARY = 17,
    DOTTOK_LIMIT_TOKEN_SIZE = 18,
    DOTTOK_LIMIT_STEPS = 19,
    DOTTOK_LIMIT_GROWTH = 20,
    /* From the other calls. */
    DOTTOK_LIMIT_INPUT_SIZE = 21,
    DOTTOK_LIMIT_WORK = 22,
    DOTTOK_NO_UNKNOWN_TOKEN = 23,
    DOTTOK_CANNOT_STREAM = 24,
    DOTTOK_BUDGET_TOO_SMALL = 25,
    DOTTOK_CANNOT_TRUNCATE = 26,
    DOTTOK_STRIDE_TOO_LARGE = 27,
    DOTTOK_NO_MAX_LENGTH = 28,
    DOTTOK_NO_PAD_TOKEN = 29,
    DOTTOK_RAGGED_BATCH = 30,
    /* This plus a feature's bit number: the build lacks that feature, which dottok_strerror names. */
    DOTTOK_FEATURE_MISSING = 64
};

/* Flags; 0 gives the defaults. */
enum {
    DOTTOK_NO_SPECIAL_TOKENS = 1,    /* encoding: leave out the template's tokens */
    DOTTOK_SPLIT_SPECIAL_TOKENS = 2, /* encoding: treat special tokens in the text as plain text */
    DOTTOK_UNIT_CHARS = 4,           /* offsets count code points, not bytes */
    DOTTOK_UNIT_UTF16 = 8,           /* offsets count UTF-16 units, not bytes */
    DOTTOK_TEXT_CONTINUES = 16,      /* count and truncate: this is only the start of the text */
    DOTTOK_SKIP_SPECIAL_TOKENS = 32, /* decoding */
    DOTTOK_SKIP_UNKNOWN_IDS = 64,    /* decoding */
    DOTTOK_FLUSH = 128               /* dottok_decode_stream: no more ids follow */
};

#define DOTTOK_NONE 0xFFFFFFFF

/* One line that names the cause and the cure. The string is static. */
const char *dottok_strerror(dottok_status status);

/* ---- Opening ---- */

/* Validates a .tok and builds its tables in `memory`. Call it with a capacity of 0 to learn the size. The file's bytes
 * are borrowed: they and `memory` must stay in place, unchanged, while the tokenizer is in use. Neither needs any
 * alignment. */
dottok_status dottok_open(const void *file, size_t file_size, const dottok_tokenizer **tokenizer, void *memory,
                          size_t capacity, size_t *result);

/* The memory that suits an encoder, and the least that it takes. Its cache grows with it, up to 4 MiB. */
#define DOTTOK_ENCODER_SIZE 1638400
#define DOTTOK_ENCODER_SIZE_MIN 327680

/* Makes an encoder, which also decodes, in `memory`. Returns NULL if `size` is below DOTTOK_ENCODER_SIZE_MIN. */
dottok_encoder *dottok_encoder_init(const dottok_tokenizer *tokenizer, void *memory, size_t size);

/* Gives the encoder other scratch than the little that it has of its own; a smaller size, such as 0, goes back to
 * that. Scratch holds nothing between calls. */
void dottok_encoder_set_scratch(dottok_encoder *encoder, void *scratch, size_t size);

enum {
    DOTTOK_BOS_ID = 0,
    DOTTOK_EOS_ID = 1,
    DOTTOK_PAD_ID = 2,
    DOTTOK_UNK_ID = 3,
    DOTTOK_IMAGE_ID = 4,
    DOTTOK_VIDEO_ID = 5,
    DOTTOK_VOCAB_SIZE = 64,    /* the highest id plus one */
    DOTTOK_USES_TYPE_IDS = 65  /* [model_inputs] 1 if the model's inputs usually include token type ids */
};

/* One of the numbers above, or another setting by its index in docs/format.md; DOTTOK_NONE if it is not set. */
uint32_t dottok_get(const dottok_tokenizer *tokenizer, uint32_t key);

/* The file's metadata, with the chat template: JSON of `*size` bytes, or of none. */
const char *dottok_metadata(const dottok_tokenizer *tokenizer, size_t *size);

/* ---- Encoding ---- */

dottok_status dottok_encode(dottok_encoder *encoder, const char *text, size_t size, uint32_t flags, uint32_t *ids,
                            size_t capacity, size_t *result);

typedef struct {
    dottok_encoder *encoder;
    uint32_t *ids;
    size_t capacity;
    uint32_t flags;
} dottok_prepared;

/* [fast] dottok_encode, for hosts in which each argument of a call takes time. Returns the number of ids, or on
 * failure the status, negated. */
ptrdiff_t dottok_encode_prepared(const dottok_prepared *prepared, const char *text, size_t size);

/* For DOTTOK_INVALID_UTF8, offsets in `pair` count on from `size`. */
dottok_status dottok_encode_pair(dottok_encoder *encoder, const char *text, size_t size, const char *pair,
                                 size_t pair_size, uint32_t flags, uint32_t *ids, size_t capacity, size_t *result);

/* [batch] Encodes `count` texts laid end to end: text i ends at byte text_ends[i], and its ids at id_ends[i]. */
dottok_status dottok_encode_batch(dottok_encoder *encoder, const char *texts, const uint32_t *text_ends, size_t count,
                                  uint32_t flags, uint32_t *id_ends, uint32_t *ids, size_t capacity, size_t *result);

typedef struct {
    uint32_t id, start, end;
} dottok_token;

/* [offsets] Each id with its place in its own text; a template's tokens have 0, 0. A NULL `pair` means none. */
dottok_status dottok_encode_offsets(dottok_encoder *encoder, const char *text, size_t size, const char *pair,
                                    size_t pair_size, uint32_t flags, dottok_token *tokens, size_t capacity,
                                    size_t *result);

/* ---- Budgets ----
 * Both read only as much of the text as they need. A host that must convert its text first can pass the start of it
 * with DOTTOK_TEXT_CONTINUES, and a longer start each time that the status is DOTTOK_NEED_MORE_TEXT. */

/* [budgets] The number of ids, or limit + 1 if there are more than `limit`. DOTTOK_NONE means no limit. */
dottok_status dottok_count(dottok_encoder *encoder, const char *text, size_t size, uint32_t flags, uint32_t limit,
                           size_t *result);

/* [budgets] The length of the longest prefix that ends on a token and a character boundary and encodes to at most
 * `max_tokens` ids. */
dottok_status dottok_truncate(dottok_encoder *encoder, const char *text, size_t size, uint32_t flags,
                              uint32_t max_tokens, size_t *result);

/* ---- Model inputs ---- */

enum { DOTTOK_PAD_OFF = 0, DOTTOK_PAD_STORED = 1, DOTTOK_PAD_LONGEST = 2, DOTTOK_PAD_MAX_LENGTH = 3 };
enum {
    DOTTOK_TRUNCATE_OFF = 0,
    DOTTOK_TRUNCATE_STORED = 1,
    DOTTOK_TRUNCATE_LONGEST_FIRST = 2,
    DOTTOK_TRUNCATE_ONLY_FIRST = 3,
    DOTTOK_TRUNCATE_ONLY_SECOND = 4
};
enum { DOTTOK_SIDE_STORED = 0, DOTTOK_SIDE_RIGHT = 1, DOTTOK_SIDE_LEFT = 2 };

/* Zero it, then set what you need. "Stored" is what the source file said, or else the longest, and on the right. */
typedef struct {
    uint32_t pairs;              /* 1: the texts alternate between A and B */
    uint32_t padding;            /* DOTTOK_PAD_... */
    uint32_t truncation;         /* DOTTOK_TRUNCATE_... */
    uint32_t max_length;         /* 0: stored */
    uint32_t stride;             /* 0: stored */
    uint32_t padding_side;       /* DOTTOK_SIDE_... */
    uint32_t truncation_side;    /* DOTTOK_SIDE_... */
    uint32_t pad_to_multiple_of; /* 0: stored */
    uint32_t overflow;           /* 1: what truncation cuts off goes into further rows */
    uint32_t offsets;            /* 1: also write offsets */
    uint32_t pad_id, has_pad_id; /* with 1 in the second, the first is used in place of the file's */
    uint32_t rows, width;        /* set by the call */
} dottok_inputs;

/* [model_inputs] Encodes `count` texts, laid out as for dottok_encode_batch, into matrices that follow each other:
 * ids, type ids and attention mask (rows x width each), each row's sample index (rows), and offsets if asked for
 * (rows x width x 2). */
dottok_status dottok_model_inputs(dottok_encoder *encoder, const char *texts, const uint32_t *text_ends, size_t count,
                                  uint32_t flags, dottok_inputs *inputs, int64_t *output, size_t capacity,
                                  size_t *result);

/* ---- Prompts ---- */

enum { DOTTOK_PART_UNTRUSTED = 0, DOTTOK_PART_TRUSTED = 1, DOTTOK_PART_RUN = 2 };

typedef struct {
    uint32_t kind;  /* DOTTOK_PART_... */
    uint32_t size;  /* text: its bytes; a run: how many times the id stands */
    uint32_t id;    /* a run's id */
    uint32_t start; /* set by the call: where a run starts in the ids */
} dottok_part;

/* [parts] Encodes the parts' texts, laid end to end, as one text with no template. No control token comes from a span
 * that touches untrusted text. For DOTTOK_UNKNOWN_ID, `result` is the part's index. */
dottok_status dottok_encode_parts(dottok_encoder *encoder, const char *texts, dottok_part *parts, size_t count,
                                  uint32_t *ids, size_t capacity, size_t *result);

typedef struct {
    uint32_t image_id, video_id; /* 0: the file's, or else that of <|image_pad|> or <|video_pad|> */
    uint32_t placeholders;       /* set by the call: how many there were. It should equal `item_count` */
} dottok_media;

/* [media] Repeats each image or video placeholder by the next of `repeats`, where 0 acts as 1. Placeholders beyond
 * `item_count` stay single. */
dottok_status dottok_expand_media(dottok_encoder *encoder, const uint32_t *ids, size_t count, const uint32_t *repeats,
                                  size_t item_count, dottok_media *media, uint32_t *output, size_t capacity,
                                  size_t *result);

/* ---- Decoding ---- */

/* [decode] */
dottok_status dottok_decode(dottok_encoder *encoder, const uint32_t *ids, size_t count, uint32_t flags, char *text,
                            size_t capacity, size_t *result);

/* Zero it to start a stream. It holds no pointer, so it may be copied or moved. */
typedef struct {
    uint32_t state[320];
} dottok_stream;

/* [stream] Takes more ids and gives the whole characters that later ids cannot change; with DOTTOK_FLUSH, all the rest.
 * To continue a prompt, pass its ids first and drop that text. A failed call leaves the stream as it was. */
dottok_status dottok_decode_stream(dottok_encoder *encoder, dottok_stream *stream, const uint32_t *ids, size_t count,
                                   uint32_t flags, char *text, size_t capacity, size_t *result);

/* [stream] The bytes that each of `count` ids from `first_id` adds in the middle of a text, laid end to end; those of
 * id first_id + i end at ends[i]. A gap in the vocabulary has none, but asked for alone it is DOTTOK_UNKNOWN_ID. */
dottok_status dottok_token_bytes(dottok_encoder *encoder, uint32_t first_id, size_t count, uint32_t *ends, char *bytes,
                                 size_t capacity, size_t *result);

/* ---- Looking inside ---- */

/* [names] The id of a token, named as in the source file; or DOTTOK_NOT_FOUND. */
dottok_status dottok_token_to_id(dottok_encoder *encoder, const char *name, size_t size, size_t *result);

/* [names] The name of an id; or DOTTOK_NOT_FOUND. */
dottok_status dottok_id_to_token(dottok_encoder *encoder, uint32_t id, char *name, size_t capacity, size_t *result);

/* [names] The text after the normalizer alone, in the file's alphabet. */
dottok_status dottok_normalize(dottok_encoder *encoder, const char *text, size_t size, char *output, size_t capacity,
                               size_t *result);

#ifdef __cplusplus
}
#endif

#endif
