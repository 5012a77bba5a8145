/* SwiftPM wants a header. Dart finds the functions by name. */
extern void (*const dottok_plugin_functions[])(void);
