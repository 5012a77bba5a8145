/* The part of JNI that glue.c uses. A JDK's jni.h is written for that JDK's own system and needs a libc's headers,
 * but each function's place in the table is the same on every JVM and on Android. */
#ifndef DOTTOK_JNI_SUBSET_H
#define DOTTOK_JNI_SUBSET_H

#include <stdint.h>

typedef struct jni_object *jobject;
typedef void (*const *const JNIEnv)(void);

#ifdef _WIN32
#define JNIEXPORT __declspec(dllexport)
#else
#define JNIEXPORT __attribute__((visibility("default")))
#endif

/* The mode that releases an array without copying it back. */
enum { JNI_ABORT = 2 };

#define JNI_FUNCTION(env, index, result, ...) ((result (*)(JNIEnv *, __VA_ARGS__))(*(env))[index])

#define NewString(env) JNI_FUNCTION(env, 163, jobject, const uint16_t *, int32_t)
#define GetStringLength(env) JNI_FUNCTION(env, 164, int32_t, jobject)
#define GetStringChars(env) JNI_FUNCTION(env, 165, const uint16_t *, jobject, uint8_t *)
#define ReleaseStringChars(env) JNI_FUNCTION(env, 166, void, jobject, const uint16_t *)
#define GetArrayLength(env) JNI_FUNCTION(env, 171, int32_t, jobject)
#define SetObjectArrayElement(env) JNI_FUNCTION(env, 174, void, jobject, int32_t, jobject)
#define NewByteArray(env) JNI_FUNCTION(env, 176, jobject, int32_t)
#define NewIntArray(env) JNI_FUNCTION(env, 179, jobject, int32_t)
#define NewLongArray(env) JNI_FUNCTION(env, 180, jobject, int32_t)
#define GetByteArrayElements(env) JNI_FUNCTION(env, 184, int8_t *, jobject, uint8_t *)
#define GetIntArrayElements(env) JNI_FUNCTION(env, 187, int32_t *, jobject, uint8_t *)
#define ReleaseByteArrayElements(env) JNI_FUNCTION(env, 192, void, jobject, int8_t *, int32_t)
#define ReleaseIntArrayElements(env) JNI_FUNCTION(env, 195, void, jobject, int32_t *, int32_t)
#define SetByteArrayRegion(env) JNI_FUNCTION(env, 208, void, jobject, int32_t, int32_t, const int8_t *)
#define SetIntArrayRegion(env) JNI_FUNCTION(env, 211, void, jobject, int32_t, int32_t, const int32_t *)
#define SetLongArrayRegion(env) JNI_FUNCTION(env, 212, void, jobject, int32_t, int32_t, const int64_t *)
#define GetPrimitiveArrayCritical(env) JNI_FUNCTION(env, 222, void *, jobject, uint8_t *)
#define ReleasePrimitiveArrayCritical(env) JNI_FUNCTION(env, 223, void, jobject, void *, int32_t)

#endif
