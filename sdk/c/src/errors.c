/* A status as the kind of error that an SDK throws, and a message that suits an app. */

static int32_t kind_of(dottok_status status) {
    if (status >= DOTTOK_FEATURE_MISSING) return DOTTOK_ERROR_FEATURE_MISSING;
    if (status >= DOTTOK_NOT_TOK && status <= DOTTOK_LIMIT_GROWTH) return DOTTOK_ERROR_BAD_FILE;
    switch (status) {
    case DOTTOK_CLOSED:
        return DOTTOK_ERROR_CLOSED;
    case DOTTOK_OUT_OF_MEMORY:
        return DOTTOK_ERROR_OUT_OF_MEMORY;
    case DOTTOK_CALL_MISSING:
        return DOTTOK_ERROR_FEATURE_MISSING;
    case DOTTOK_UNKNOWN_ID:
        return DOTTOK_ERROR_UNKNOWN_ID;
    case DOTTOK_LIMIT_INPUT_SIZE:
    case DOTTOK_LIMIT_OUTPUT_SIZE:
    case DOTTOK_LIMIT_ROWS:
    case DOTTOK_LIMIT_CHAT:
    case DOTTOK_LIMIT_WORK:
        return DOTTOK_ERROR_LIMIT;
    case DOTTOK_NO_CHAT_TEMPLATE:
    case DOTTOK_CHAT_FAILED:
    case DOTTOK_CHAT_UNSUPPORTED:
    case DOTTOK_CHAT_ROLE:
        return DOTTOK_ERROR_CHAT_TEMPLATE;
    default:
        return DOTTOK_ERROR_INVALID_ARGUMENT;
    }
}

/* Adds as many whole characters as fit. */
static void append(dottok_error *error, const char *text, size_t size) {
    size_t room = sizeof error->message - 1 - error->message_size;
    if (size > room) {
        for (size = room; size && (text[size] & 0xC0) == 0x80;) size--;
    }
    copy_bytes(error->message + error->message_size, text, size);
    error->message_size += (uint32_t)size;
    error->message[error->message_size] = 0;
}

static void append_until(dottok_error *error, const char *text, char end) {
    size_t size = 0;
    while (text[size] && text[size] != end) size++;
    append(error, text, size);
}

static void append_number(dottok_error *error, uint32_t number) {
    if (number >= 10) append_number(error, number / 10);
    append(error, &"0123456789"[number % 10], 1);
}

/* Each # in `message` stands for the next of the numbers. */
static dottok_status fail(dottok_error *error, dottok_status status, const char *message, size_t first, size_t second) {
    if (!error) return status;
    error->status = status;
    error->kind = kind_of(status);
    error->message_size = 0;
    error->message[0] = 0;
    for (; *message; message++) {
        if (*message != '#') {
            append(error, message, 1);
        } else {
            append_number(error, (uint32_t)first);
            first = second;
        }
    }
    return status;
}

static dottok_status lacks_call(dottok_error *error, const char *feature) {
    fail(error, DOTTOK_CALL_MISSING, "this package lacks the call: make it with dottok package --features ", 0, 0);
    if (error) append_until(error, feature, 0);
    return DOTTOK_CALL_MISSING;
}

/* `detail` is the `result` that came with the status. */
static dottok_status explain(dottok_error *error, dottok_status status, size_t detail) {
    if (!error) return status;
    if (status == DOTTOK_CLOSED) return fail(error, status, "the tokenizer is closed: open another", 0, 0);
    if (status == DOTTOK_OUT_OF_MEMORY) return fail(error, status, "out of memory: pass less at a time", 0, 0);
    fail(error, status, "", 0, 0);
    /* The core's cure for a missing feature is `dottok build`, which makes no package. */
    append_until(error, dottok_strerror(status), status >= DOTTOK_FEATURE_MISSING ? ':' : 0);
    if (status >= DOTTOK_FEATURE_MISSING) {
        append_until(error, ": give dottok package this model too, or --features all", 0);
    } else if (status == DOTTOK_UNKNOWN_ID || status == DOTTOK_INVALID_UTF8) {
        append_until(error, " (at index ", 0);
        append_number(error, (uint32_t)detail);
        append_until(error, ")", 0);
    }
    return status;
}
