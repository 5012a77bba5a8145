/* The native methods of dottok.Core: they move strings and arrays to the managed layer and back.
 *
 * Nothing here looks up a class or a member, so an app's shrinker may rename all but these methods. A failure leaves
 * its dottok_error in `extras`, for Java to throw; if there is none, memory ran out.
 *
 * No array is held as "critical": a long text would stop the garbage collector for every thread. */

#include <stdbool.h>

#include "dottok_managed.h"
#include "jni_subset.h"

enum { EXTRA_ERROR, EXTRA_WORDS };

/* Each of these gives NULL if there is no room, and then an exception may be pending. */

static jobject new_bytes(JNIEnv *env, const void *items, int32_t count) {
    jobject array = NewByteArray(env)(env, count);
    if (array) SetByteArrayRegion(env)(env, array, 0, count, items);
    return array;
}

static jobject new_ints(JNIEnv *env, const void *items, int32_t count) {
    jobject array = NewIntArray(env)(env, count);
    if (array && count) SetIntArrayRegion(env)(env, array, 0, count, items);
    return array;
}

static jobject new_longs(JNIEnv *env, const void *items, int32_t count) {
    jobject array = NewLongArray(env)(env, count);
    if (array) SetLongArrayRegion(env)(env, array, 0, count, items);
    return array;
}

/* A number comes as an int[] of one, and structs as their fields. */
static jobject new_data(JNIEnv *env, uint32_t call, const dottok_reply *reply) {
    if (!reply->item_size) return new_ints(env, &(uint32_t){(uint32_t)reply->count}, 1);
    bool has_longs = call == DOTTOK_CALL_MODEL_INPUTS;
    size_t count = has_longs || reply->item_size < 4 ? reply->count : reply->count * (reply->item_size / 4);
    if (count > INT32_MAX) return NULL;
    if (has_longs) return new_longs(env, reply->data, (int32_t)count);
    if (reply->item_size == 1) return new_bytes(env, reply->data, (int32_t)count);
    if (reply->item_size == 2) return NewString(env)(env, reply->data, (int32_t)count);
    return new_ints(env, reply->data, (int32_t)count);
}

static bool give_extra(JNIEnv *env, jobject extras, int32_t index, jobject value) {
    if (value) SetObjectArrayElement(env)(env, extras, index, value);
    return value;
}

static void give_error(JNIEnv *env, jobject extras, const dottok_error *error) {
    int32_t size = (int32_t)(offsetof(dottok_error, message) + error->message_size);
    give_extra(env, extras, EXTRA_ERROR, new_bytes(env, error, size));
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

static jobject answer(JNIEnv *env, dottok_managed *tokenizer, const dottok_request *request, jobject extras) {
    dottok_reply reply;
    dottok_error error;
    if (dottok_managed_call(tokenizer, request, &reply, &error) != DOTTOK_OK) {
        give_error(env, extras, &error);
        return NULL;
    }
    jobject data = NULL;
    if (!reply.word_count ||
        give_extra(env, extras, EXTRA_WORDS, new_ints(env, reply.words, (int32_t)reply.word_count))) {
        data = new_data(env, request->call, &reply);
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

JNIEXPORT void Java_dottok_Core_nativeFree(JNIEnv *env, jobject class, int64_t address) {
    (void)env, (void)class;
    dottok_managed_free((dottok_managed *)(uintptr_t)address);
}

JNIEXPORT jobject Java_dottok_Core_nativeCall(JNIEnv *env, jobject self, int64_t address, int32_t call, int32_t flags,
                                              jobject text, jobject text_ends, jobject ids, jobject words,
                                              jobject extras) {
    (void)self;
    dottok_request request = {.call = (uint32_t)call, .flags = (uint32_t)flags | DOTTOK_TEXT_UTF16};
    jobject data = NULL;
    if (borrow_text(env, text, &request) && borrow_ints(env, text_ends, &request.text_ends, &request.text_count) &&
        borrow_ints(env, ids, &request.ids, &request.id_count) &&
        borrow_ints(env, words, &request.words, &request.word_count)) {
        data = answer(env, (dottok_managed *)(uintptr_t)address, &request, extras);
    }
    if (request.text) ReleaseStringChars(env)(env, text, request.text);
    return_ints(env, text_ends, request.text_ends);
    return_ints(env, ids, request.ids);
    return_ints(env, words, request.words);
    return data;
}
