/* One call under way, and its request in the form that the core takes. */

enum { INPUT_SIZE_MAX = 1 << 30 };

typedef struct {
    const dottok_request *request;
    worker *worker;
    dottok_error *error;
    /* Whether `error` says more than the status alone would. */
    bool is_explained;
    uint32_t flags;
    /* In UTF-8. */
    const char *text;
    size_t text_size;
    const uint32_t *text_ends;
    size_t text_count;
    /* A copy that the core may write to. */
    uint32_t *words;
    size_t word_count;
    /* The core's `result`. */
    size_t result;
    dottok_prompt prompt;
} call;

static bool is_utf16(const call *now) { return now->request->flags & DOTTOK_TEXT_UTF16; }

static bool make_room(call *now, buffer *block, uint64_t size) {
    return reserve(&now->worker->owner->allocator, block, size, 0);
}

static dottok_status refuse(call *now, const char *message, size_t first, size_t second) {
    now->is_explained = true;
    return fail(now->error, DOTTOK_BAD_ARGUMENT, message, first, second);
}

/* Takes the request's texts. Of a single one, only `size` units at the end that a budget reads. */
static dottok_status take_texts(call *now, size_t size) {
    const dottok_request *request = now->request;
    size_t count = request->text_ends ? request->text_count : request->text != NULL;
    if (size > INPUT_SIZE_MAX) return DOTTOK_LIMIT_INPUT_SIZE;
    if (!make_room(now, &now->worker->text_ends, 4 * (uint64_t)count)) return DOTTOK_OUT_OF_MEMORY;
    if (is_utf16(now) && !make_room(now, &now->worker->text, 3 * (uint64_t)size + 4)) return DOTTOK_OUT_OF_MEMORY;

    const uint16_t *units = request->text;
    if (size < request->text_size) {
        size_t cut = request->flags & DOTTOK_KEEP_END ? request->text_size - size : size;
        size += is_high_surrogate(units[cut - 1]) && is_low_surrogate(units[cut]);
        if (request->flags & DOTTOK_KEEP_END) units += request->text_size - size;
    }
    uint32_t mark = request->call == DOTTOK_CALL_MODEL_INPUTS ? DOTTOK_GOES_ON : 0;
    uint8_t *bytes = now->worker->text.data;
    uint32_t *ends = now->worker->text_ends.data;
    now->text_size = 0;
    for (size_t index = 0, start = 0; index < count; index++) {
        uint32_t marked_end = request->text_ends ? request->text_ends[index] : (uint32_t)size;
        size_t end = marked_end & ~mark;
        if (end < start || end > size) return refuse(now, "text # ends outside the texts' # units", index, size);
        if (!is_utf16(now)) {
            now->text_size = end;
        } else if (end > start) {
            now->text_size = (size_t)(to_utf8(units + start, end - start, bytes + now->text_size) - bytes);
        }
        if (now->text_size > INPUT_SIZE_MAX) return DOTTOK_LIMIT_INPUT_SIZE;
        ends[index] = (uint32_t)now->text_size | (marked_end & mark);
        start = end;
    }
    /* The core takes a NULL pair for none, so an empty text needs an address. */
    now->text = is_utf16(now) ? (const char *)bytes : request->text ? request->text : "";
    now->text_ends = ends;
    now->text_count = count;
    now->flags = size < request->text_size ? now->flags | DOTTOK_TEXT_CONTINUES : now->flags & ~DOTTOK_TEXT_CONTINUES;
    return DOTTOK_OK;
}

static size_t text_start(const call *now, size_t index) { return index ? now->text_ends[index - 1] : 0; }

/* Room for `count` words to give back, in place of those that came. */
static bool make_words(call *now, uint64_t count) {
    if (!make_room(now, &now->worker->words, 4 * count)) return false;
    now->words = now->worker->words.data;
    now->word_count = (size_t)count;
    return true;
}

/* Copies the request's words, with zeros after them up to `count_min`. */
static bool take_words(call *now, size_t count_min) {
    size_t given = now->request->word_count;
    if (!make_words(now, given > count_min ? given : count_min)) return false;
    copy_bytes(now->words, now->request->words, 4 * given);
    for (size_t index = given; index < count_min; index++) now->words[index] = 0;
    return true;
}

static uint32_t word_at(const call *now, size_t index) {
    return index < now->request->word_count ? now->request->words[index] : 0;
}
