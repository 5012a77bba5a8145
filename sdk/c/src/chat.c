/* From a request's words and texts to a rendered prompt, and from that to ids. */

static dottok_status write_values(call *now, tree *values) {
    static const uint8_t tags[] = {
        [DOTTOK_VALUE_STRING] = TAG_STRING, [DOTTOK_VALUE_TRUSTED] = TAG_TRUSTED, [DOTTOK_VALUE_OPAQUE] = TAG_OPAQUE,
        [DOTTOK_VALUE_LIST] = TAG_LIST,     [DOTTOK_VALUE_DICT] = TAG_DICT,
    };
    put_byte(values, TREE_VERSION);
    /* Both are in prefix order, so each word stands alone, and the core checks that they make one value. */
    for (size_t index = 0, text = 0; index == 0 || index < now->request->word_count; index++) {
        uint32_t word = word_at(now, index), kind = word & ((1 << DOTTOK_VALUE_BITS) - 1);
        bool has_text = kind < DOTTOK_VALUE_LIST;
        if (kind >= sizeof tags || (has_text && text == now->text_count)) {
            return refuse(now, "word # is not a value, or has no text", index, 0);
        }
        if (kind != DOTTOK_VALUE_JSON) put_byte(values, tags[kind]);
        if (!has_text) {
            put_word(values, word >> DOTTOK_VALUE_BITS);
            continue;
        }
        const char *start = now->text + text_start(now, text);
        size_t size = (size_t)(now->text + now->text_ends[text++] - start);
        if (kind != DOTTOK_VALUE_JSON) {
            put_word(values, size);
            put(values, start, size);
        } else if (!read_json(values, start, size)) {
            return refuse(now, "the JSON is not valid at byte #, or is over # levels deep",
                          (size_t)(values->at - start), DEPTH_MAX);
        }
    }
    return values->out_of_memory ? DOTTOK_OUT_OF_MEMORY : DOTTOK_OK;
}

static dottok_status render(call *now) {
    dottok_prompt *prompt = &now->prompt;
    worker *lent = now->worker;
    const dottok_managed *managed = lent->owner;
    tree values = {.allocator = &managed->allocator, .output = &lent->values};
    dottok_status status = write_values(now, &values);
    if (status != DOTTOK_OK) return status;

    uint64_t capacity = (128 << 10) + 4 * (uint64_t)values.size;
    do {
        if (!make_room(now, &lent->prompt, capacity)) return DOTTOK_OUT_OF_MEMORY;
        *prompt = (dottok_prompt){0};
        status = dottok_chat_render(managed->file, managed->file_size, lent->values.data, values.size, prompt,
                                    lent->prompt.data, lent->prompt.size, &now->result);
        capacity = now->result;
    } while (status == DOTTOK_MEMORY_TOO_SMALL);

    if (status != DOTTOK_OK && prompt->size && now->error) {
        fail(now->error, status, "", 0, 0);
        append(now->error, prompt->text, prompt->size);
        now->is_explained = true;
    }
    return status;
}

static dottok_status encode_prompt(call *now, uint32_t *ids, size_t capacity) {
    bool masks = now->request->call == DOTTOK_CALL_CHAT_MASK;
    if (!make_words(now, masks ? capacity : 0)) return DOTTOK_OUT_OF_MEMORY;
    void *mask = masks ? now->words : NULL;
    dottok_status status = dottok_chat_encode(now->worker->encoder, &now->prompt, ids, mask, capacity, &now->result);
    if (status == DOTTOK_OK && masks) {
        /* Backwards, each word is written over bytes that have been read. */
        for (size_t index = now->word_count = now->result; index--;) now->words[index] = ((uint8_t *)mask)[index];
    }
    return status;
}
