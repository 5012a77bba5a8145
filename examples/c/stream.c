/* Maps a .tok, encodes standard input and prints the ids on one line. Then it streams them back into text one at a
 * time, as an app does with a model's reply. It compiles as C and as C++.
 *
 *   echo "Hello world" | ./stream gpt2.tok
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dottok.h"

typedef struct {
    void *data;
    size_t capacity; /* In elements. */
    size_t element_size;
} buffer;

static void fail(const char *message) {
    fprintf(stderr, "stream: %s\n", message);
    exit(1);
}

static void resize(buffer *target, size_t capacity) {
    if (capacity > SIZE_MAX / target->element_size) fail("out of memory");
    target->data = realloc(target->data, capacity * target->element_size);
    if (!target->data) fail("out of memory");
    target->capacity = capacity;
}

/* Supplies what a call asked for, and says whether to repeat it. */
static int supply(dottok_status status, size_t needed, dottok_encoder *encoder, buffer *scratch, buffer *output) {
    if (status == DOTTOK_OK) return 0;
    if (status == DOTTOK_OUTPUT_TOO_SMALL) {
        resize(output, needed);
    } else if (status == DOTTOK_MEMORY_TOO_SMALL) {
        resize(scratch, needed);
        dottok_encoder_set_scratch(encoder, scratch->data, needed);
    } else {
        fail(dottok_strerror(status));
    }
    return 1;
}

/* The mapping and `tables` must outlive the tokenizer. */
static const dottok_tokenizer *open_tokenizer(const char *path, buffer *tables) {
    struct stat about;
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0 || fstat(descriptor, &about) != 0) fail("cannot open the file");
    size_t size = (size_t)about.st_size;
    void *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (file == MAP_FAILED) fail("cannot map the file");
    close(descriptor);

    for (;;) {
        const dottok_tokenizer *tokenizer;
        size_t needed;
        dottok_status status = dottok_open(file, size, &tokenizer, tables->data, tables->capacity, &needed);
        if (status == DOTTOK_OK) return tokenizer;
        if (status != DOTTOK_MEMORY_TOO_SMALL) fail(dottok_strerror(status));
        resize(tables, needed);
    }
}

static size_t read_input(buffer *text) {
    size_t size = 0;
    while (size == text->capacity) {
        resize(text, 2 * size + 4096);
        size += fread((char *)text->data + size, 1, text->capacity - size, stdin);
    }
    if (ferror(stdin)) fail("cannot read the text");
    return size;
}

int main(int argc, char **argv) {
    if (argc != 2) fail("give one .tok file, and text on standard input");
    buffer tables = {NULL, 0, 1}, memory = {NULL, 0, 1}, scratch = {NULL, 0, 1}, text = {NULL, 0, 1};
    buffer ids = {NULL, 0, sizeof(uint32_t)};

    const dottok_tokenizer *tokenizer = open_tokenizer(argv[1], &tables);
    resize(&memory, DOTTOK_ENCODER_SIZE);
    dottok_encoder *encoder = dottok_encoder_init(tokenizer, memory.data, memory.capacity);

    dottok_status status;
    size_t size = read_input(&text), count;
    resize(&ids, size + 8); /* Nearly always enough, so that the text is encoded once. */
    do {
        status = dottok_encode(encoder, (char *)text.data, size, 0, (uint32_t *)ids.data, ids.capacity, &count);
    } while (supply(status, count, encoder, &scratch, &ids));

    const uint32_t *id = (const uint32_t *)ids.data;
    for (size_t i = 0; i < count; i++) printf(i ? " %lu" : "%lu", (unsigned long)id[i]);
    putchar('\n');

    /* Each step gives whole characters, or nothing. One more step, with no id, flushes the rest. */
    dottok_stream stream = {{0}};
    for (size_t i = 0; i <= count; i++) {
        uint32_t flags = i < count ? 0 : DOTTOK_FLUSH;
        do {
            status = dottok_decode_stream(encoder, &stream, id + i, i < count ? 1 : 0, flags, (char *)text.data,
                                          text.capacity, &size);
        } while (supply(status, size, encoder, &scratch, &text));
        fwrite(text.data, 1, size, stdout);
        fflush(stdout);
    }

    free(ids.data);
    free(text.data);
    free(scratch.data);
    free(memory.data);
    free(tables.data);
    return 0;
}
