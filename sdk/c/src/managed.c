/* The managed layer is one translation unit, so that nothing but the header's functions has a symbol.
 *
 * HAS_dottok_NAME is 1 for each function that the core beside it was built with, and 0 for the others. */

#include <stdbool.h>

#include "dottok_managed.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define WORDS_OF(type) (sizeof(type) / sizeof(uint32_t))

static void copy_bytes(void *to, const void *from, size_t size) {
    if (size) __builtin_memcpy(to, from, size);
}

/* Each part uses only those before it. */
#include "memory.c"
#include "utf16.c"
#include "errors.c"
#include "lifetime.c"
#include "arguments.c"
#include "json.c"
#include "chat.c"
#include "calls.c"

#ifdef _WIN32
/* A DLL needs an entry point, and there is no C runtime to supply one. */
int DllMainCRTStartup(void) { return 1; }
#endif
