/* The native methods of dottok.Core: they move strings and arrays to the managed layer and back.
 *
 * Nothing here knows a call, or looks up a class or a member, so an app's shrinker may rename all but these methods.
 * A failure leaves its status, kind and message in `extras`, for Java to throw; if there is none, memory ran out.
 *
 * Only a buffer is held as "critical", since its calls are short: a long text would stop the garbage collector. */

#include <stdbool.h>

#include "dottok_managed.h"
#include "jni_subset.h"

enum { EXTRA_WORDS, EXTRA_MESSAGE };

/* Each of these gives NULL if there is no room, and then an exception may be pending. */

static jobject new_bytes(JNIEnv *env, const void *items, int32_t count) {
    jobject array = NewByteArray(env)(env, count);
    if (array && count) SetByteArrayRegion(env)(env, array, 0, count, items);
    return array;
}

static jobject new_ints(JNIEnv *env, const void *items, int32_t count) {
    jobject array = NewIntArray(env)(env, count);
    if (array && count) SetIntArrayRegion(env)(env, array, 0, count, items);
    return array;
}

static jobject new_longs(JNIEnv *env, const void *items, int32_t count) {
    jobject array = NewLongArray(env)(env, count);
    if (array && count) SetLongArrayRegion(env)(env, array, 0, count, items);
    return array;
}

/* `form` is the size of the items that Java wants; or 0, for the count and the handle. */
static jobject new_data(JNIEnv *env, int32_t form, const dottok_reply *reply) {
    if (!form) return new_longs(env, (int64_t[]){(int64_t)reply->count, (int64_t)(uintptr_t)reply->handle}, 2);
    size_t count = reply->count * reply->item_size >> __builtin_ctz((unsigned)form);
    if (count > INT32_MAX) return NULL;
    if (form == 1) return new_bytes(env, reply->data, (int32_t)count);
    if (form == 2) return NewString(env)(env, count ? reply->data : u"", (int32_t)count);
    return (form == 4 ? new_ints : new_longs)(env, reply->data, (int32_t)count);
}

static bool give_extra(JNIEnv *env, jobject extras, int32_t index, jobject value) {
    if (value) SetObjectArrayElement(env)(env, extras, index, value);
    return value;
}

static void give_error(JNIEnv *env, jobject extras, const dottok_error *error) {
    if (give_extra(env, extras, EXTRA_WORDS, new_ints(env, (int32_t[]){error->status, error->kind}, 2))) {
        give_extra(env, extras, EXTRA_MESSAGE, new_bytes(env, error->message, (int32_t)error->message_size));
    }
}

static bool borrow_text(JNIEnv *env, jobject text, dottok_request *request) {
    if (!text) return true;
    request->text_size = (size_t)GetStringLength(env)(env, text);
    return (request->text = GetStringChars(env)(env, text, NULL));
}

static bool borrow_ints(JNIEnv *env, jobject array, const uint32_t **items, size_t *count) {
    if (!array) return true;
    *count = (size_t)GetArrayLength(env)(env, array);
    return (*items = (const uint32_t *)GetIntArrayElements(env)(env, array, NULL));
}

static void return_ints(JNIEnv *env, jobject array, const uint32_t *items) {
    if (items) ReleaseIntArrayElements(env)(env, array, (int32_t *)items, JNI_ABORT);
}

static bool borrow_value(JNIEnv *env, jobject value, dottok_request *request) {
    if (!value) return true;
    request->value_size = (size_t)GetArrayLength(env)(env, value);
    return (request->value = GetByteArrayElements(env)(env, value, NULL));
}

/* `buffer` is an int[] or a float[]. */
static jobject answer(JNIEnv *env, dottok_managed *tokenizer, dottok_request *request, jobject buffer, int32_t form,
                      jobject extras) {
    dottok_reply reply;
    dottok_error error;
    if (buffer) {
        request->buffer_size = 4 * (size_t)GetArrayLength(env)(env, buffer);
        if (!(request->buffer = GetPrimitiveArrayCritical(env)(env, buffer, NULL))) return NULL;
    }
    dottok_status status = dottok_managed_call(tokenizer, request, &reply, &error);
    if (buffer) ReleasePrimitiveArrayCritical(env)(env, buffer, request->buffer, 0);
    if (status != DOTTOK_OK) {
        give_error(env, extras, &error);
        return NULL;
    }
    jobject data = NULL;
    if (!reply.word_count ||
        give_extra(env, extras, EXTRA_WORDS, new_ints(env, reply.words, (int32_t)reply.word_count))) {
        data = new_data(env, form, &reply);
    }
    dottok_managed_release(&reply);
    return data;
}

JNIEXPORT int64_t Java_dottok_Core_nativeOpen(JNIEnv *env, jobject class, jobject file, int32_t cache_size,
                                              jobject extras) {
    (void)class;
    size_t size = (size_t)GetArrayLength(env)(env, file);
    int8_t *bytes = GetByteArrayElements(env)(env, file, NULL);
    if (!bytes) return 0;
    dottok_error error;
    dottok_settings settings = {.cache_size = (uint32_t)cache_size};
    dottok_managed *tokenizer = dottok_managed_open(bytes, size, &settings, &error);
    ReleaseByteArrayElements(env)(env, file, bytes, JNI_ABORT);
    if (!tokenizer) give_error(env, extras, &error);
    return (int64_t)(uintptr_t)tokenizer;
}

JNIEXPORT void Java_dottok_Core_nativeFree(JNIEnv *env, jobject class, int64_t address, uint8_t is_tokenizer) {
    (void)env, (void)class;
    void *pointer = (void *)(uintptr_t)address;
    is_tokenizer ? dottok_managed_free(pointer) : dottok_managed_drop(pointer);
}

JNIEXPORT jobject Java_dottok_Core_nativeCall(JNIEnv *env, jobject self, int64_t address, int64_t handle, int32_t call,
                                              int32_t flags, int32_t form, jobject text, jobject text_ends, jobject ids,
                                              jobject words, jobject value, jobject buffer, jobject extras) {
    (void)self;
    dottok_request request = {.call = (uint32_t)call, .flags = (uint32_t)flags, .handle = (void *)(uintptr_t)handle};
    jobject data = NULL;
    if (borrow_text(env, text, &request) && borrow_ints(env, text_ends, &request.text_ends, &request.text_count) &&
        borrow_ints(env, ids, &request.ids, &request.id_count) &&
        borrow_ints(env, words, &request.words, &request.word_count) && borrow_value(env, value, &request)) {
        data = answer(env, (dottok_managed *)(uintptr_t)address, &request, buffer, form, extras);
    }
    if (request.value) ReleaseByteArrayElements(env)(env, value, (int8_t *)request.value, JNI_ABORT);
    if (request.text) ReleaseStringChars(env)(env, text, request.text);
    return_ints(env, text_ends, request.text_ends);
    return_ints(env, ids, request.ids);
    return_ints(env, words, request.words);
    return data;
}
