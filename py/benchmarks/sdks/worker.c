#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "dottok.h"

enum { ID_CAPACITY = 1 << 17, SCRATCH_SIZE = 4 << 20, DOCUMENT_COUNT_MAX = 1 << 16 };

static uint32_t ids[ID_CAPACITY];
static char scratch[SCRATCH_SIZE];
static size_t sizes[DOCUMENT_COUNT_MAX];

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void check(dottok_status status) {
    if (status == DOTTOK_OK) return;
    fprintf(stderr, "%s\n", dottok_strerror(status));
    exit(1);
}

static char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) exit(1);
    fseek(file, 0, SEEK_END);
    char *data = malloc(*size = (size_t)ftell(file));
    rewind(file);
    if (fread(data, 1, *size, file) != *size) exit(1);
    fclose(file);
    return data;
}

int main(int count, char **paths) {
    char **files = calloc((size_t)count, sizeof *files);
    size_t *file_sizes = calloc((size_t)count, sizeof *file_sizes);
    for (int index = 1; index < count; index++) files[index] = read_file(paths[index], &file_sizes[index]);

    for (char task[32]; fgets(task, sizeof task, stdin);) {
        long long start = now();
        const dottok_tokenizer *tokenizer;
        size_t tables_size, result, id_count = 0;
        dottok_open(files[1], file_sizes[1], NULL, NULL, 0, &tables_size);
        /* Fresh pages, as at an app's start. malloc would hand back those of the last round. */
        size_t size = tables_size + DOTTOK_ENCODER_SIZE;
        char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        check(dottok_open(files[1], file_sizes[1], &tokenizer, memory, tables_size, &result));
        dottok_encoder *encoder = dottok_encoder_init(tokenizer, memory + tables_size, DOTTOK_ENCODER_SIZE);
        dottok_encoder_set_scratch(encoder, scratch, sizeof scratch);

        int number;
        if (sscanf(task, "encode %d", &number) == 1) {
            const char *text = files[2 + number];
            size_t document_count = 0;
            for (size_t at = 0; at < file_sizes[2 + number] && document_count < DOCUMENT_COUNT_MAX;) {
                at += (sizes[document_count++] = strlen(text + at)) + 1;
            }
            start = now();
            for (size_t index = 0; index < document_count; text += sizes[index++] + 1) {
                check(dottok_encode(encoder, text, sizes[index], 0, ids, ID_CAPACITY, &result));
                id_count += result;
            }
        }
        printf("%lld %zu\n", now() - start, id_count);
        fflush(stdout);
        munmap(memory, size);
    }
    return 0;
}
