/* dottok's managed layer: the calls of dottok.h with their memory looked after. The phone SDKs are thin over it, and
 * it suits C and C++ programs too. It needs no libc.
 *
 *     dottok_error error;
 *     dottok_managed *tokenizer = dottok_managed_open(file, file_size, NULL, &error);
 *     dottok_request request = {.call = DOTTOK_CALL_ENCODE, .text = "Hi", .text_size = 2};
 *     dottok_reply reply;
 *     if (dottok_managed_call(tokenizer, &request, &reply, &error) == DOTTOK_OK) use(reply.data, reply.count);
 *     dottok_managed_release(&reply);
 *     dottok_managed_free(tokenizer);
 *
 * Any number of threads may share a tokenizer, and one may close it while others use it. Wherever a function takes
 * `error`, that may be NULL, and is written only on failure.
 */
#ifndef DOTTOK_MANAGED_H
#define DOTTOK_MANAGED_H

#include "dottok.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

/* The statuses that this layer adds. It never gives those of dottok.h that ask for memory or for more text. */
enum { DOTTOK_CLOSED = -1, DOTTOK_OUT_OF_MEMORY = -2, DOTTOK_CALL_MISSING = -3 };

/* Statuses by what an app can do about them. */
enum {
    DOTTOK_ERROR_INVALID_ARGUMENT = 0,
    DOTTOK_ERROR_BAD_FILE = 1,
    DOTTOK_ERROR_FEATURE_MISSING = 2,
    DOTTOK_ERROR_UNKNOWN_ID = 3,
    DOTTOK_ERROR_LIMIT = 4,
    DOTTOK_ERROR_CHAT_TEMPLATE = 5,
    DOTTOK_ERROR_OUT_OF_MEMORY = 6,
    DOTTOK_ERROR_CLOSED = 7
};

typedef struct {
    dottok_status status;
    int32_t kind;          /* DOTTOK_ERROR_... */
    uint32_t message_size; /* in bytes, without the NUL that follows */
    char message[500];     /* UTF-8 that names the cause and the cure */
} dottok_error;

/* ---- Opening and closing ---- */

typedef struct dottok_managed dottok_managed;

/* Any thread may call these, at the same time. `allocate` gives memory aligned as malloc's, or NULL. */
typedef struct {
    void *(*allocate)(void *context, size_t size);
    void (*deallocate)(void *context, void *block, size_t size);
    void *context;
} dottok_allocator;

#define DOTTOK_CACHE_SIZE_MAX 1073741824

/* Zero it, then set what you need. */
typedef struct {
    dottok_allocator allocator; /* by default the system's: dottok_managed_allocate */
    size_t cache_size;          /* the memory of each call that runs at one time; by default DOTTOK_ENCODER_SIZE */
    uint32_t borrows_file;      /* 1: the file is not copied, and must stay as it is until dottok_managed_free */
} dottok_settings;

/* Opens a .tok, or returns NULL. `settings` may be NULL. */
dottok_managed *dottok_managed_open(const void *file, size_t size, const dottok_settings *settings,
                                    dottok_error *error);

/* Makes later calls fail with DOTTOK_CLOSED, and gives back all but a few hundred bytes as soon as every reply is
 * released. It never waits. It may be called from any thread, and again. */
void dottok_managed_close(dottok_managed *tokenizer);

/* Closes the tokenizer and frees the rest. No call or reply may be under way, or follow. NULL is allowed. */
void dottok_managed_free(dottok_managed *tokenizer);

/* The system's memory, also for hosts that have no other way to it. On Linux and Android it comes in whole pages. */
void *dottok_managed_allocate(size_t size);
void dottok_managed_deallocate(void *block, size_t size);

/* ---- Calls ----
 * Each takes texts, ids and words, and gives data, a count and words. The words that a call takes may be cut short:
 * the rest are 0. Unless it says otherwise, it gives them back, as the core left them. */
enum {
    /* Words: a key of dottok_get. Count: the value, or DOTTOK_NONE. */
    DOTTOK_CALL_GET = 0,
    /* Data: the metadata's JSON, as text. */
    DOTTOK_CALL_METADATA = 1,
    /* A text, or a pair. Data: ids. */
    DOTTOK_CALL_ENCODE = 2,
    /* Texts. Data: all their ids. Words given: where each text's ids end. */
    DOTTOK_CALL_ENCODE_BATCH = 3,
    /* A text, or a pair. Data: a dottok_token for each id. */
    DOTTOK_CALL_ENCODE_OFFSETS = 4,
    /* A text. Words: the limit, or DOTTOK_NONE. Count: the number of ids. */
    DOTTOK_CALL_COUNT = 5,
    /* A text. Words: the most tokens. Count: the length of what fits. */
    DOTTOK_CALL_TRUNCATE = 6,
    /* Texts. Words: a dottok_inputs. Data: the matrices of dottok_model_inputs, as int64_t. */
    DOTTOK_CALL_MODEL_INPUTS = 7,
    /* A text for each part, which is empty for a run. Words: a dottok_part for each; a text's size is filled in for
     * you. Data: ids. */
    DOTTOK_CALL_ENCODE_PARTS = 8,
    /* Ids. Words: a dottok_media, then 1 if placeholders and counts must be as many, then the counts. Data: ids. */
    DOTTOK_CALL_EXPAND_MEDIA = 9,
    /* Ids. Data: text. */
    DOTTOK_CALL_DECODE = 10,
    /* Ids. Words: none at first, and then those that the last step gave. Data: text. */
    DOTTOK_CALL_DECODE_STREAM = 11,
    /* Words: the first id, and the number of ids. Data: bytes. Words given: where each id's bytes end. */
    DOTTOK_CALL_TOKEN_BYTES = 12,
    /* A text. Count: the id; or the status is DOTTOK_NOT_FOUND. */
    DOTTOK_CALL_TOKEN_TO_ID = 13,
    /* Words: an id. Data: text; or the status is DOTTOK_NOT_FOUND. */
    DOTTOK_CALL_ID_TO_TOKEN = 14,
    /* The request of dottok_chat_render: one text of JSON, or else words and texts as DOTTOK_VALUE_... describes.
     * Data: ids. */
    DOTTOK_CALL_CHAT = 15,
    /* The same, with "tokenize": false. Data: text. */
    DOTTOK_CALL_CHAT_TEXT = 16,
    /* The same, with "return_assistant_tokens_mask": true. Data: ids. Words given: 1 for each of the assistant's. */
    DOTTOK_CALL_CHAT_MASK = 17,
    /* Texts, or pairs with DOTTOK_PAIRS. Words: the most ids in a row. Data: ids. Words given: where each row ends. */
    DOTTOK_CALL_ENCODE_TRUNCATED = 18,
    /* A text. Words: the most tokens, and the overlap. Data: a dottok_span for each chunk. */
    DOTTOK_CALL_CHUNKS = 19,
    /* Words: one of DOTTOK_IDS_... Data: ids. */
    DOTTOK_CALL_TOKEN_IDS = 20,
    /* Ids, and the stop strings as texts. Words: a dottok_stream, such as DOTTOK_CALL_DECODE_STREAM gave for the
     * prompt, and then the stop ids. Data: text. */
    DOTTOK_CALL_DECODE_UNTIL = 21
};

/* A value is a word and, for the first four, the next text. A list's or a dict's word has its count above the low
 * DOTTOK_VALUE_BITS, and its items follow: for a dict, a key and then its value. Every string in JSON is untrusted. */
enum {
    DOTTOK_VALUE_JSON = 0, /* also for null, booleans and numbers */
    DOTTOK_VALUE_STRING = 1,
    DOTTOK_VALUE_TRUSTED = 2,
    DOTTOK_VALUE_OPAQUE = 3, /* such as an image; the text names its type */
    DOTTOK_VALUE_LIST = 4,
    DOTTOK_VALUE_DICT = 5,
    DOTTOK_VALUE_BITS = 3
};

/* Zero it, then set what the call takes. With DOTTOK_TEXT_UTF16 among the flags, the texts in both directions are
 * uint16_t, and their sizes and all offsets count those; a lone surrogate is read as U+FFFD. Otherwise they are UTF-8.
 */
typedef struct {
    uint32_t call;  /* DOTTOK_CALL_... */
    uint32_t flags; /* those of dottok.h */
    const void *text;
    size_t text_size;
    const uint32_t *text_ends; /* where each text ends; or NULL for one text, and for none if `text` is NULL too */
    size_t text_count;
    const uint32_t *ids;
    size_t id_count;
    const uint32_t *words;
    size_t word_count;
} dottok_request;

/* It points into the tokenizer's memory, until it is released. */
typedef struct {
    const void *data;
    size_t count;     /* of the items in `data`, or the answer of a call that has none */
    size_t item_size; /* in bytes; 0 if there is no data */
    const uint32_t *words;
    size_t word_count;
    void *lease;
} dottok_reply;

/* Makes one call. On failure the reply is empty. */
dottok_status dottok_managed_call(dottok_managed *tokenizer, const dottok_request *request, dottok_reply *reply,
                                  dottok_error *error);

/* Ends a reply, from any thread. After a failed call, or a second time, it does nothing. */
void dottok_managed_release(dottok_reply *reply);

#ifdef __cplusplus
}
#endif

#endif
