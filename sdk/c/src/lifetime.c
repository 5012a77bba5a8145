/* Opening and closing, and the pool from which each call borrows a worker. Nothing here ever waits for a lock. */

/* What one call at a time needs. Its encoder lies behind it, in the same block. */
typedef struct {
    dottok_managed *owner;
    dottok_encoder *encoder;
    union {
        struct {
            buffer scratch, text, text_ends, words, values, prompt, output;
        };
        buffer buffers[7];
    };
} worker;

/* Workers beyond this many are freed as their calls end. So is a buffer that one large call has grown. */
enum { IDLE_COUNT_MAX = 64, KEPT_BUFFER_SIZE_MAX = 2 << 20 };

/* `state` is this bit, plus the number of calls and replies that are under way. */
#define CLOSED_BIT 0x80000000u

struct dottok_managed {
    uint32_t state;
    dottok_allocator allocator;
    size_t encoder_size;
    const dottok_tokenizer *tokenizer;
    const void *file;
    size_t file_size;
    buffer file_copy, tables;
    worker *idle[IDLE_COUNT_MAX];
};

static worker *new_worker(dottok_managed *managed) {
    worker *made = allocate(&managed->allocator, sizeof *made + managed->encoder_size);
    if (made) {
        *made = (worker){.owner = managed};
        made->encoder = dottok_encoder_init(managed->tokenizer, made + 1, managed->encoder_size);
    }
    return made;
}

static void discard_buffers(worker *idle, size_t kept_size_max) {
    for (size_t index = 0; index < COUNT_OF(idle->buffers); index++) {
        if (idle->buffers[index].size > kept_size_max) discard(&idle->owner->allocator, &idle->buffers[index]);
    }
}

static void free_worker(worker *idle) {
    if (!idle) return;
    discard_buffers(idle, 0);
    deallocate(&idle->owner->allocator, idle, sizeof *idle + idle->owner->encoder_size);
}

static bool enter(dottok_managed *managed) {
    uint32_t state = __atomic_load_n(&managed->state, __ATOMIC_RELAXED);
    while (!(state & CLOSED_BIT)) {
        if (__atomic_compare_exchange_n(&managed->state, &state, state + 1, true, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
            return true;
        }
    }
    return false;
}

/* No one enters once the bit is set, so exactly one thread sees the count reach zero after that. */
static void leave(dottok_managed *managed) {
    if (__atomic_sub_fetch(&managed->state, 1, __ATOMIC_ACQ_REL) != CLOSED_BIT) return;
    for (size_t index = 0; index < IDLE_COUNT_MAX; index++) free_worker(managed->idle[index]);
    discard(&managed->allocator, &managed->tables);
    discard(&managed->allocator, &managed->file_copy);
}

static worker *take_worker(dottok_managed *managed) {
    for (worker **slot = managed->idle; slot < managed->idle + IDLE_COUNT_MAX; slot++) {
        worker *idle =
            __atomic_load_n(slot, __ATOMIC_RELAXED) ? __atomic_exchange_n(slot, NULL, __ATOMIC_ACQUIRE) : NULL;
        if (idle) return idle;
    }
    return new_worker(managed);
}

static void return_worker(worker *idle) {
    discard_buffers(idle, KEPT_BUFFER_SIZE_MAX);
    worker **slots = idle->owner->idle;
    for (worker **slot = slots; slot < slots + IDLE_COUNT_MAX; slot++) {
        worker *none = NULL;
        if (__atomic_compare_exchange_n(slot, &none, idle, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) return;
    }
    free_worker(idle);
}

static dottok_status open_file(dottok_managed *managed, const void *file, size_t size, bool borrows) {
    const dottok_allocator *allocator = &managed->allocator;
    size_t needed;
    /* The caller's own bytes tell the size, so that what is no .tok is refused before it is copied. */
    dottok_status status = dottok_open(file, size, NULL, NULL, 0, &needed);
    if (status == DOTTOK_MEMORY_TOO_SMALL && !borrows) {
        if (!reserve(allocator, &managed->file_copy, size, 0)) return DOTTOK_OUT_OF_MEMORY;
        copy_bytes(managed->file_copy.data, file, size);
        file = managed->file_copy.data;
    }
    while (status == DOTTOK_MEMORY_TOO_SMALL) {
        if (!reserve(allocator, &managed->tables, needed, 0)) return DOTTOK_OUT_OF_MEMORY;
        status = dottok_open(file, size, &managed->tokenizer, managed->tables.data, managed->tables.size, &needed);
    }
    if (status != DOTTOK_OK) return status;
    managed->file = file;
    managed->file_size = size;
    managed->idle[0] = new_worker(managed);
    return managed->idle[0] ? DOTTOK_OK : DOTTOK_OUT_OF_MEMORY;
}

dottok_managed *dottok_managed_open(const void *file, size_t size, const dottok_settings *settings,
                                    dottok_error *error) {
    static const dottok_settings defaults = {0};
    if (!settings) settings = &defaults;
    size_t encoder_size = settings->cache_size ? settings->cache_size : DOTTOK_ENCODER_SIZE;
    if (encoder_size < DOTTOK_ENCODER_SIZE_MIN || encoder_size > DOTTOK_CACHE_SIZE_MAX) {
        fail(error, DOTTOK_BAD_ARGUMENT, "the cache size must be from # to # bytes", DOTTOK_ENCODER_SIZE_MIN,
             DOTTOK_CACHE_SIZE_MAX);
        return NULL;
    }
    dottok_status status = DOTTOK_OUT_OF_MEMORY;
    dottok_managed *managed = allocate(&settings->allocator, sizeof *managed);
    if (managed) {
        *managed = (dottok_managed){.allocator = settings->allocator, .encoder_size = encoder_size};
        status = open_file(managed, file, size, settings->borrows_file);
    }
    if (status == DOTTOK_OK) return managed;
    dottok_managed_free(managed);
    explain(error, status, 0);
    return NULL;
}

void dottok_managed_close(dottok_managed *managed) {
    if (!managed || !enter(managed)) return;
    __atomic_fetch_or(&managed->state, CLOSED_BIT, __ATOMIC_RELAXED);
    leave(managed);
}

void dottok_managed_free(dottok_managed *managed) {
    if (!managed) return;
    dottok_managed_close(managed);
    dottok_allocator allocator = managed->allocator;
    deallocate(&allocator, managed, sizeof *managed);
}

void dottok_managed_release(dottok_reply *reply) {
    worker *lent = reply->lease;
    *reply = (dottok_reply){0};
    if (!lent) return;
    dottok_managed *managed = lent->owner;
    return_worker(lent);
    leave(managed);
}
