/* serve FILE [starved]: makes the managed calls that it reads, and writes their replies. Every input has a block of its
 * exact size, for the sanitizers. "starved" tries each call on a fresh tokenizer whose memory ends one allocation later
 * each time, and then checks that the same tokenizer recovers. */

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dottok_managed.h"

static size_t lent_size, allocations_left;

static void *allocate(void *context, size_t size) {
    assert(context == &lent_size);
    if (!allocations_left) return NULL;
    allocations_left--;
    lent_size += size;
    return malloc(size);
}

static void deallocate(void *context, void *block, size_t size) {
    assert(context == &lent_size);
    lent_size -= size;
    free(block);
}

static void *take(FILE *input, size_t size) {
    void *block = malloc(size);
    assert(fread(block, 1, size, input) == size);
    return block;
}

static void give(const void *data, size_t size) {
    fwrite(&(uint32_t){(uint32_t)size}, 4, 1, stdout);
    if (size) fwrite(data, 1, size, stdout);
}

int main(int count, char **arguments) {
    FILE *input = fopen(arguments[1], "rb");
    fseek(input, 0, SEEK_END);
    size_t file_size = (size_t)ftell(input);
    rewind(input);
    void *file = take(input, file_size);
    fclose(input);

    dottok_settings settings = {.allocator = {allocate, deallocate, &lent_size}, .cache_size = DOTTOK_ENCODER_SIZE};
    dottok_managed *tokenizer = NULL;
    struct {
        uint32_t call, flags, text_bytes, text_count, id_count, word_count;
    } head;
    while (fread(&head, sizeof head, 1, stdin)) {
        void *text = take(stdin, head.text_bytes);
        void *ends = head.text_count == DOTTOK_NONE ? NULL : take(stdin, 4 * head.text_count);
        void *ids = take(stdin, 4 * head.id_count), *words = take(stdin, 4 * head.word_count);
        size_t text_size = head.text_bytes / (head.flags & DOTTOK_TEXT_UTF16 ? 2 : 1);
        dottok_request request = {.call = head.call, .flags = head.flags, .text = text, .text_size = text_size};
        request.text_ends = ends, request.text_count = head.text_count;
        request.ids = ids, request.id_count = head.id_count;
        request.words = words, request.word_count = head.word_count;
        dottok_reply reply;
        dottok_error error = {0};
        for (size_t allowed = 0; count > 2; allowed++) {
            dottok_managed_free(tokenizer);
            assert(lent_size == 0);
            allocations_left = allowed;
            tokenizer = dottok_managed_open(file, file_size, &settings, &error);
            if (tokenizer && dottok_managed_call(tokenizer, &request, &reply, &error) == DOTTOK_OK) {
                dottok_managed_drop(reply.handle);
                dottok_managed_release(&reply);
                break;
            }
            assert(error.kind == DOTTOK_ERROR_OUT_OF_MEMORY);
            allocations_left = SIZE_MAX;
            assert(!tokenizer || dottok_managed_call(tokenizer, &request, &reply, NULL) == DOTTOK_OK);
            if (tokenizer) dottok_managed_drop(reply.handle), dottok_managed_release(&reply);
        }

        allocations_left = SIZE_MAX;
        if (!tokenizer) tokenizer = dottok_managed_open(file, file_size, &settings, NULL);
        int32_t status = dottok_managed_call(tokenizer, &request, &reply, &error);
        give((int64_t[]){status, (int64_t)reply.count, (int64_t)lent_size}, 24);
        give(reply.data, reply.count * reply.item_size);
        give(reply.words, 4 * reply.word_count);
        give(error.message, status ? error.message_size : 0);
        dottok_managed_drop(reply.handle);
        dottok_managed_release(&reply);
        dottok_managed_release(&reply);
        free(text), free(ends), free(ids), free(words);
    }
    dottok_managed_free(tokenizer);
    free(file);
    return lent_size != 0;
}
