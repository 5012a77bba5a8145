/* Memory: the system's own allocator, reached without libc where there is none, and buffers that grow. */

#if defined(_WIN32)

__declspec(dllimport) void *GetProcessHeap(void);
__declspec(dllimport) void *HeapAlloc(void *heap, unsigned long flags, size_t size);
__declspec(dllimport) int HeapFree(void *heap, unsigned long flags, void *block);

void *dottok_managed_allocate(size_t size) { return HeapAlloc(GetProcessHeap(), 0, size); }

void dottok_managed_deallocate(void *block, size_t size) {
    (void)size;
    HeapFree(GetProcessHeap(), 0, block);
}

#elif defined(__linux__)

#if defined(__x86_64__)
enum { SYSTEM_MAP = 9, SYSTEM_UNMAP = 11 };
#elif defined(__aarch64__)
enum { SYSTEM_MAP = 222, SYSTEM_UNMAP = 215 };
#elif defined(__arm__)
enum { SYSTEM_MAP = 192, SYSTEM_UNMAP = 91 };
#else
#error "no system calls are written for this CPU"
#endif

/* The fifth and sixth arguments are always those of an anonymous mapping: no file, at offset 0. */
static uintptr_t system_call(uintptr_t number, uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth) {
#if defined(__x86_64__)
    register uintptr_t r10 __asm__("r10") = fourth, r8 __asm__("r8") = UINTPTR_MAX, r9 __asm__("r9") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register uintptr_t x0 __asm__("x0") = first, x1 __asm__("x1") = second, x2 __asm__("x2") = third;
    register uintptr_t x3 __asm__("x3") = fourth, x4 __asm__("x4") = UINTPTR_MAX, x5 __asm__("x5") = 0;
    register uintptr_t x8 __asm__("x8") = number;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8) : "memory");
    return x0;
#else
    register uintptr_t r0 __asm__("r0") = first, r1 __asm__("r1") = second, r2 __asm__("r2") = third;
    register uintptr_t r3 __asm__("r3") = fourth, r4 __asm__("r4") = UINTPTR_MAX, r5 __asm__("r5") = 0;
    register uintptr_t r7 __asm__("r7") = number;
    __asm__ volatile("svc 0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r3), "r"(r4), "r"(r5), "r"(r7) : "memory");
    return r0;
#endif
}

void *dottok_managed_allocate(size_t size) {
    enum { READ_AND_WRITE = 3, PRIVATE_AND_ANONYMOUS = 0x22, ERROR_COUNT = 4096 };
    uintptr_t address = system_call(SYSTEM_MAP, 0, size, READ_AND_WRITE, PRIVATE_AND_ANONYMOUS);
    return address > UINTPTR_MAX - ERROR_COUNT ? NULL : (void *)address;
}

void dottok_managed_deallocate(void *block, size_t size) {
    if (block) system_call(SYSTEM_UNMAP, (uintptr_t)block, size, 0, 0);
}

#else

void *malloc(size_t size);
void free(void *block);

void *dottok_managed_allocate(size_t size) { return malloc(size); }

void dottok_managed_deallocate(void *block, size_t size) {
    (void)size;
    free(block);
}

#endif

static void *allocate(const dottok_allocator *allocator, size_t size) {
    return allocator->allocate ? allocator->allocate(allocator->context, size) : dottok_managed_allocate(size);
}

static void deallocate(const dottok_allocator *allocator, void *block, size_t size) {
    if (!block) return;
    if (allocator->allocate) {
        allocator->deallocate(allocator->context, block, size);
    } else {
        dottok_managed_deallocate(block, size);
    }
}

typedef struct {
    void *data;
    size_t size;
} buffer;

/* A buffer is never smaller than a phone's page, so that short texts don't each ask the system for a little more. */
enum { BUFFER_SIZE_MIN = 16384 };

static void discard(const dottok_allocator *allocator, buffer *block) {
    deallocate(allocator, block->data, block->size);
    *block = (buffer){0};
}

/* Makes room for `size` bytes, and keeps the first `kept`. If it fails, the buffer is as it was, or else empty. */
static bool reserve(const dottok_allocator *allocator, buffer *block, uint64_t size, size_t kept) {
    if (block->data && size <= block->size) return true;
    if (size > SIZE_MAX / 2) return false;
    size_t rounded = ((size_t)size | (BUFFER_SIZE_MIN - 1)) + 1;
    if (!kept) discard(allocator, block);
    void *data = allocate(allocator, rounded);
    if (!data) return false;
    copy_bytes(data, block->data, kept);
    discard(allocator, block);
    *block = (buffer){data, rounded};
    return true;
}
