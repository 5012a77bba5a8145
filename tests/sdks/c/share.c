/* share FILE ROUNDS: threads share a tokenizer that is closed under them; opening and closing leaves nothing. */

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

#include "dottok_managed.h"

enum { THREAD_COUNT = 8, HELD_COUNT = 70 };

static atomic_size_t lent_size, call_count;
static char file[1 << 20];
static size_t file_size;
static const dottok_request request = {.call = DOTTOK_CALL_ENCODE, .text = "hello world, again", .text_size = 18};
static uint32_t expected[32];

static void *allocate(void *context, size_t size) {
    (void)context;
    /* Relaxed, so that counting orders nothing that the layer has left unordered. */
    atomic_fetch_add_explicit(&lent_size, size, memory_order_relaxed);
    return malloc(size);
}

static void deallocate(void *context, void *block, size_t size) {
    (void)context;
    atomic_fetch_sub_explicit(&lent_size, size, memory_order_relaxed);
    free(block);
}

static void pause_briefly(void) { thrd_sleep(&(struct timespec){.tv_nsec = 50000}, NULL); }

static dottok_managed *opened(uint32_t borrows) {
    dottok_settings settings = {{allocate, deallocate, NULL}, DOTTOK_ENCODER_SIZE_MIN, borrows};
    dottok_managed *tokenizer = dottok_managed_open(file, file_size, &settings, NULL);
    assert(tokenizer);
    return tokenizer;
}

static void *encode_until_closed(void *tokenizer) {
    dottok_reply reply;
    dottok_status status;
    while ((status = dottok_managed_call(tokenizer, &request, &reply, NULL)) == DOTTOK_OK) {
        assert(reply.count && !memcmp(reply.data, expected, 4 * reply.count));
        pause_briefly();
        dottok_managed_release(&reply);
        atomic_fetch_add_explicit(&call_count, 1, memory_order_relaxed);
    }
    assert(status == DOTTOK_CLOSED);
    dottok_managed_close(tokenizer);
    return NULL;
}

int main(int count, char **arguments) {
    FILE *input = fopen(arguments[1], "rb");
    file_size = fread(file, 1, sizeof file, input);
    fclose(input);

    /* More replies than the pool keeps workers for, and they outlive the close. */
    dottok_managed *tokenizer = opened(0);
    static dottok_reply held[HELD_COUNT];
    for (int index = 0; index < HELD_COUNT; index++)
        assert(!dottok_managed_call(tokenizer, &request, held + index, NULL));
    memcpy(expected, held->data, 4 * held->count);
    dottok_managed_close(tokenizer);
    for (int index = 0; index < HELD_COUNT; index++) {
        assert(!memcmp(held[index].data, expected, 4 * held[index].count));
        dottok_managed_release(held + index);
    }
    assert(lent_size < 1000);
    dottok_managed_free(tokenizer);

    for (size_t round = 0; round < 30; round++) {
        pthread_t threads[THREAD_COUNT];
        tokenizer = opened(round % 2);
        call_count = 0;
        for (int index = 0; index < THREAD_COUNT; index++)
            pthread_create(threads + index, NULL, encode_until_closed, tokenizer);
        while (atomic_load_explicit(&call_count, memory_order_relaxed) < 10 * round) pause_briefly();
        dottok_managed_close(tokenizer);
        for (int index = 0; index < THREAD_COUNT; index++) pthread_join(threads[index], NULL);
        assert(lent_size < 1000);
        dottok_managed_free(tokenizer);
    }
    for (int round = 0; round < atoi(arguments[count - 1]); round++) dottok_managed_free(opened(round % 2));
    return lent_size != 0;
}
