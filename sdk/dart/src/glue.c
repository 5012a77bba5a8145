/* What dart:ffi alone can't do: get memory, and free a tokenizer that several isolates share. */

#include <stdbool.h>

#include "dottok_managed.h"

/* A block starts with its size, because a finalizer is given only the address. */
enum { BLOCK_HEAD_SIZE = 16 };

void *dottok_dart_allocate(size_t size) {
    char *block = size > SIZE_MAX / 2 ? NULL : dottok_managed_allocate(BLOCK_HEAD_SIZE + size);
    if (!block) return NULL;
    *(size_t *)block = BLOCK_HEAD_SIZE + size;
    return block + BLOCK_HEAD_SIZE;
}

void dottok_dart_free(void *memory) {
    char *block = (char *)memory - BLOCK_HEAD_SIZE;
    dottok_managed_deallocate(block, *(size_t *)block);
}

/* What NativeApi.initializeApiDLData points to. */
typedef struct {
    int major, minor;
    const struct dart_function {
        const char *name;
        void (*address)(void);
    } *functions;
} dart_api;

typedef void dart_finalizer(void *isolate_group, void *peer);
typedef void *dart_new_finalizable_handle(void *object, void *peer, intptr_t size, dart_finalizer *finalizer);

static void finalize(void *isolate_group, void *tokenizer) {
    (void)isolate_group;
    dottok_managed_free(tokenizer);
}

static bool is_same(const char *first, const char *second) {
    while (*first && *first == *second) first++, second++;
    return *first == *second;
}

/* Frees the tokenizer once no isolate can reach `owner`. A NativeFinalizer would, as soon as the isolate that opened
 * it ends. `size` tells the garbage collector what that is worth. */
void dottok_dart_attach(const dart_api *api, void *owner, dottok_managed *tokenizer, intptr_t size) {
    for (const struct dart_function *function = api->functions; function->name; function++) {
        if (is_same(function->name, "Dart_NewFinalizableHandle")) {
            ((dart_new_finalizable_handle *)function->address)(owner, tokenizer, size, finalize);
            return;
        }
    }
}
