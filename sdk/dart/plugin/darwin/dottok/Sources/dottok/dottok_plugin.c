/* Only Dart calls these, and a linker takes from an archive only what something refers to. Their types don't matter. */

void dottok_managed_open(void);
void dottok_managed_close(void);
void dottok_managed_call(void);
void dottok_managed_release(void);
void dottok_managed_drop(void);
void dottok_dart_allocate(void);
void dottok_dart_free(void);
void dottok_dart_attach(void);

__attribute__((used)) void (*const dottok_plugin_functions[])(void) = {
    dottok_managed_open, dottok_managed_close, dottok_managed_call, dottok_managed_release,
    dottok_managed_drop, dottok_dart_allocate, dottok_dart_free,    dottok_dart_attach,
};
