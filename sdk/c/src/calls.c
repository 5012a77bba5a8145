/* Each call as a row of `calls` and a case of `attempt`, and the one loop that gives the core what it asks for. */

/* What a call gives in `data`. Text is bytes until it is widened. */
enum { GIVES_NUMBER = 0, GIVES_BYTES = 1, GIVES_TEXT = 2, GIVES_IDS = 4, GIVES_MATRICES = 8 };
enum { GIVES_SPANS = sizeof(dottok_span), GIVES_TOKENS = sizeof(dottok_token) };

enum { GUESS_SIZE_MAX = 1 << 28 };

static const struct {
    bool exists;
    uint8_t gives;
    /* The most texts that it takes, where that is one or two. */
    uint8_t text_count_max;
    uint16_t word_count_min;
    char feature[13];
} calls[] = {
    [DOTTOK_CALL_GET] = {true, GIVES_NUMBER, 0, 0, ""},
    [DOTTOK_CALL_METADATA] = {true, GIVES_TEXT, 0, 0, ""},
    [DOTTOK_CALL_ENCODE] = {true, GIVES_IDS, 2, 0, ""},
    [DOTTOK_CALL_ENCODE_BATCH] = {HAS_dottok_encode_batch, GIVES_IDS, 0, 0, "batch"},
    [DOTTOK_CALL_ENCODE_OFFSETS] = {HAS_dottok_encode_offsets, GIVES_TOKENS, 2, 0, "offsets"},
    [DOTTOK_CALL_COUNT] = {HAS_dottok_count, GIVES_NUMBER, 1, 0, "budgets"},
    [DOTTOK_CALL_TRUNCATE] = {HAS_dottok_truncate, GIVES_NUMBER, 1, 0, "budgets"},
    [DOTTOK_CALL_MODEL_INPUTS] = {HAS_dottok_model_inputs, GIVES_MATRICES, 0, WORDS_OF(dottok_inputs), "model_inputs"},
    [DOTTOK_CALL_ENCODE_PARTS] = {HAS_dottok_encode_parts, GIVES_IDS, 0, 0, "parts"},
    [DOTTOK_CALL_EXPAND_MEDIA] = {HAS_dottok_expand_media, GIVES_IDS, 0, WORDS_OF(dottok_media) + 1, "media"},
    [DOTTOK_CALL_DECODE] = {HAS_dottok_decode, GIVES_TEXT, 0, 0, "decode"},
    [DOTTOK_CALL_DECODE_STREAM] = {HAS_dottok_decode_stream, GIVES_TEXT, 0, WORDS_OF(dottok_stream), "stream"},
    [DOTTOK_CALL_TOKEN_BYTES] = {HAS_dottok_token_bytes, GIVES_BYTES, 0, 0, "stream"},
    [DOTTOK_CALL_TOKEN_TO_ID] = {HAS_dottok_token_to_id, GIVES_NUMBER, 1, 0, "names"},
    [DOTTOK_CALL_ID_TO_TOKEN] = {HAS_dottok_id_to_token, GIVES_TEXT, 0, 0, "names"},
    [DOTTOK_CALL_CHAT] = {HAS_dottok_chat_render, GIVES_IDS, 0, 0, "chat"},
    [DOTTOK_CALL_CHAT_TEXT] = {HAS_dottok_chat_render, GIVES_TEXT, 0, 0, "chat"},
    [DOTTOK_CALL_CHAT_MASK] = {HAS_dottok_chat_render, GIVES_IDS, 0, 0, "chat"},
    [DOTTOK_CALL_ENCODE_TRUNCATED] = {HAS_dottok_encode_truncated, GIVES_IDS, 0, 0, "model_inputs"},
    [DOTTOK_CALL_CHUNKS] = {HAS_dottok_chunks, GIVES_SPANS, 1, 0, "budgets"},
    [DOTTOK_CALL_TOKEN_IDS] = {HAS_dottok_token_ids, GIVES_IDS, 0, 0, "stream"},
    [DOTTOK_CALL_DECODE_UNTIL] = {HAS_dottok_decode_until, GIVES_TEXT, 0, WORDS_OF(dottok_stream), "stream"},
};

static dottok_status give_bytes(call *now, const void *bytes, size_t size, void *output, size_t capacity) {
    now->result = size;
    if (size > capacity) return DOTTOK_OUTPUT_TOO_SMALL;
    copy_bytes(output, bytes, size);
    return DOTTOK_OK;
}

static dottok_status encode_parts(call *now, uint32_t *ids, size_t capacity) {
    dottok_part *parts = (dottok_part *)now->words;
    if (now->word_count != now->text_count * WORDS_OF(dottok_part)) return DOTTOK_BAD_ARGUMENT;
    for (size_t index = 0; index < now->text_count; index++) {
        uint32_t size = now->text_ends[index] - (uint32_t)text_start(now, index);
        if (parts[index].kind != DOTTOK_PART_RUN) {
            parts[index].size = size;
        } else if (size) {
            return DOTTOK_BAD_ARGUMENT;
        }
    }
    return dottok_encode_parts(now->worker->encoder, now->text, parts, now->text_count, ids, capacity, &now->result);
}

static dottok_status expand_media(call *now, uint32_t *ids, size_t capacity) {
    enum { STRICT_AT = WORDS_OF(dottok_media), COUNTS_AT };
    dottok_media *media = (dottok_media *)now->words;
    size_t count = now->word_count - COUNTS_AT;
    dottok_status status = dottok_expand_media(now->worker->encoder, now->request->ids, now->request->id_count,
                                               now->words + COUNTS_AT, count, media, ids, capacity, &now->result);
    if (status != DOTTOK_OK || !now->words[STRICT_AT] || media->placeholders == count) return status;
    return refuse(now, "the ids have # image or video placeholders, but there are # counts", media->placeholders,
                  count);
}

static dottok_status token_bytes(call *now, char *bytes, size_t capacity) {
    uint32_t first_id = word_at(now, 0), count = word_at(now, 1);
    if (count > dottok_get(now->worker->owner->tokenizer, DOTTOK_VOCAB_SIZE)) return DOTTOK_BAD_ARGUMENT;
    if (!make_words(now, count)) return DOTTOK_OUT_OF_MEMORY;
    return dottok_token_bytes(now->worker->encoder, first_id, count, now->words, bytes, capacity, &now->result);
}

/* A case that the build lacks is never reached, and saying so keeps its function from being linked. */
#define CASE(name)                                                                                                     \
    case DOTTOK_CALL_##name:                                                                                           \
        if (!calls[DOTTOK_CALL_##name].exists) __builtin_unreachable();

static dottok_status attempt(call *now, void *output, size_t capacity) {
    const dottok_tokenizer *tokenizer = now->worker->owner->tokenizer;
    dottok_encoder *encoder = now->worker->encoder;
    const uint32_t *ids = now->request->ids;
    size_t id_count = now->request->id_count, *result = &now->result;
    uint32_t flags = now->flags;
    const char *text = now->text;
    size_t size = now->text_count ? now->text_ends[0] : 0, pair_size = now->text_size - size;
    const char *pair = now->text_count == 2 ? text + size : NULL;

    switch (now->request->call) {
    CASE(GET)
        *result = dottok_get(tokenizer, word_at(now, 0));
        return DOTTOK_OK;
    CASE(METADATA)
        text = dottok_metadata(tokenizer, &size);
        return give_bytes(now, text, size, output, capacity);
    CASE(ENCODE)
        if (pair) return dottok_encode_pair(encoder, text, size, pair, pair_size, flags, output, capacity, result);
        return dottok_encode(encoder, text, size, flags, output, capacity, result);
    CASE(ENCODE_BATCH)
        if (!make_words(now, now->text_count)) return DOTTOK_OUT_OF_MEMORY;
        return dottok_encode_batch(encoder, text, now->text_ends, now->text_count, flags, now->words, output, capacity,
                                   result);
    CASE(ENCODE_OFFSETS)
        return dottok_encode_offsets(encoder, text, size, pair, pair_size, flags, output, capacity, result);
    CASE(COUNT)
        return dottok_count(encoder, text, size, flags, word_at(now, 0), result);
    CASE(TRUNCATE)
        return dottok_truncate(encoder, text, size, flags, word_at(now, 0), result);
    CASE(MODEL_INPUTS)
        return dottok_model_inputs(encoder, text, now->text_ends, now->text_count, flags, (dottok_inputs *)now->words,
                                   output, capacity, result);
    CASE(ENCODE_PARTS)
        return encode_parts(now, output, capacity);
    CASE(EXPAND_MEDIA)
        return expand_media(now, output, capacity);
    CASE(DECODE)
        return dottok_decode(encoder, ids, id_count, flags, output, capacity, result);
    CASE(DECODE_STREAM)
        return dottok_decode_stream(encoder, (dottok_stream *)now->words, ids, id_count, flags, output, capacity,
                                    result);
    CASE(TOKEN_BYTES)
        return token_bytes(now, output, capacity);
    CASE(TOKEN_TO_ID)
        return dottok_token_to_id(encoder, text, size, result);
    CASE(ID_TO_TOKEN)
        return dottok_id_to_token(encoder, word_at(now, 0), output, capacity, result);
    CASE(ENCODE_TRUNCATED)
        if (!make_words(now, now->text_count / (flags & DOTTOK_PAIRS ? 2 : 1))) return DOTTOK_OUT_OF_MEMORY;
        return dottok_encode_truncated(encoder, text, now->text_ends, now->text_count, flags, word_at(now, 0),
                                       now->words, output, capacity, result);
    CASE(CHUNKS)
        return dottok_chunks(encoder, text, size, flags, word_at(now, 0), word_at(now, 1), output, capacity, result);
    CASE(TOKEN_IDS)
        return dottok_token_ids(encoder, word_at(now, 0), output, capacity, result);
    CASE(DECODE_UNTIL)
        return dottok_decode_until(encoder, (dottok_stream *)now->words, ids, id_count, flags, text, now->text_ends,
                                   now->text_count, now->words + WORDS_OF(dottok_stream),
                                   now->word_count - WORDS_OF(dottok_stream), output, capacity, result);
    case DOTTOK_CALL_CHAT:
    CASE(CHAT_MASK)
        return encode_prompt(now, output, capacity);
    CASE(CHAT_TEXT)
        return give_bytes(now, now->prompt.text, now->prompt.size, output, capacity);
    }
    __builtin_unreachable();
}

/* The start of the text to convert first. A budget reads only as much as it needs, and so does the conversion. */
static uint64_t first_text_size(const call *now) {
    uint32_t name = now->request->call;
    bool is_budget = name == DOTTOK_CALL_COUNT || name == DOTTOK_CALL_TRUNCATE;
    return is_budget && is_utf16(now) && !now->request->text_ends ? 8 * (uint64_t)word_at(now, 0) + 256 : UINT64_MAX;
}

static dottok_status prepare(call *now, uint64_t text_size) {
    const dottok_request *request = now->request;
    dottok_status status = take_texts(now, text_size < request->text_size ? (size_t)text_size : request->text_size);
    if (status != DOTTOK_OK) return status;
    size_t text_count_max = calls[request->call].text_count_max;
    if (text_count_max && now->text_count > text_count_max) {
        return refuse(now, "the call takes at most # texts, not #", text_count_max, now->text_count);
    }
    if (!take_words(now, calls[request->call].word_count_min)) return DOTTOK_OUT_OF_MEMORY;
    bool is_chat = request->call >= DOTTOK_CALL_CHAT && request->call <= DOTTOK_CALL_CHAT_MASK;
    return HAS_dottok_chat_render && is_chat ? render(now) : DOTTOK_OK;
}

/* `item_size` is 0 for a call that gives only a number. */
static dottok_status repeat(call *now, size_t item_size) {
    worker *lent = now->worker;
    uint64_t text_size = first_text_size(now);
    dottok_status status = prepare(now, text_size);
    if (status != DOTTOK_OK) return status;
    /* Enough for nearly every call, which then runs once. Pages that stay untouched cost nothing. */
    uint64_t guess =
        (uint64_t)item_size * (now->text_size + (item_size == 1 ? 8 : 1) * (uint64_t)now->request->id_count);
    if (guess > GUESS_SIZE_MAX) guess = GUESS_SIZE_MAX;
    if (!make_room(now, &lent->output, guess) && !make_room(now, &lent->output, 0)) return DOTTOK_OUT_OF_MEMORY;
    for (;;) {
        dottok_encoder_set_scratch(lent->encoder, lent->scratch.data, lent->scratch.size);
        status = attempt(now, lent->output.data, item_size ? lent->output.size / item_size : 0);
        if (status == DOTTOK_OUTPUT_TOO_SMALL) {
            if (!make_room(now, &lent->output, (uint64_t)now->result * item_size)) return DOTTOK_OUT_OF_MEMORY;
        } else if (status == DOTTOK_MEMORY_TOO_SMALL) {
            if (!make_room(now, &lent->scratch, now->result)) return DOTTOK_OUT_OF_MEMORY;
        } else if (status == DOTTOK_NEED_MORE_TEXT && text_size < now->request->text_size) {
            if ((status = prepare(now, text_size *= 4)) != DOTTOK_OK) return status;
        } else {
            return status;
        }
    }
}

static dottok_status answer(call *now, dottok_reply *reply) {
    worker *lent = now->worker;
    unsigned gives = calls[now->request->call].gives;
    size_t item_size = gives == GIVES_TEXT ? 1 : gives;
    dottok_status status = repeat(now, item_size);
    if (status != DOTTOK_OK) return status;
    const void *data = item_size ? lent->output.data : NULL;
    if (gives == GIVES_TEXT && is_utf16(now)) {
        if (!make_room(now, &lent->text, 2 * (uint64_t)now->result)) return DOTTOK_OUT_OF_MEMORY;
        now->result = to_utf16(data, now->result, lent->text.data);
        data = lent->text.data;
        item_size = 2;
    }
    *reply = (dottok_reply){data, now->result, item_size, now->words, now->word_count, lent};
    return DOTTOK_OK;
}

dottok_status dottok_managed_call(dottok_managed *managed, const dottok_request *request, dottok_reply *reply,
                                  dottok_error *error) {
    *reply = (dottok_reply){0};
    if (request->call >= COUNT_OF(calls)) return explain(error, DOTTOK_BAD_ARGUMENT, 0);
    if (!calls[request->call].exists) return lacks_call(error, calls[request->call].feature);
    if (!managed || !enter(managed)) return explain(error, DOTTOK_CLOSED, 0);

    call now = {.request = request, .worker = take_worker(managed), .error = error, .flags = request->flags};
    if (is_utf16(&now)) now.flags = (now.flags & ~DOTTOK_TEXT_UTF16) | DOTTOK_UNIT_UTF16;
    dottok_status status = now.worker ? answer(&now, reply) : DOTTOK_OUT_OF_MEMORY;
    if (status == DOTTOK_OK) return status;
    if (now.worker) return_worker(now.worker);
    leave(managed);
    return now.is_explained ? status : explain(error, status, now.result);
}
