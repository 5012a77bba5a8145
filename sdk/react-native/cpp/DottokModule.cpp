#include "DottokModule.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dottok_managed.h"

namespace facebook::react {
namespace {

using Arguments = std::span<const jsi::Value>;

/// A reply or a matcher. The collector frees it, unless `drop` comes first.
struct Handle : jsi::NativeState {
    explicit Handle(void *object) : object(object, dottok_managed_drop) {}
    std::unique_ptr<void, decltype(&dottok_managed_drop)> object;
};

struct Reply : dottok_reply {
    Reply() : dottok_reply{} {}
    Reply(const Reply &) = delete;
    ~Reply() { dottok_managed_release(this); }
};

void expectCount(jsi::Runtime &runtime, Arguments arguments, size_t count) {
    if (arguments.size() != count) throw jsi::JSError(runtime, "the app has another version of dottok: build it again");
}

jsi::Value itemOf(jsi::Runtime &runtime, const jsi::Value &array, size_t index) {
    return array.asObject(runtime).asArray(runtime).getValueAtIndex(runtime, index);
}

/// What a typed array holds, or nothing for `undefined`.
template <typename Item> std::span<Item> itemsOf(jsi::Runtime &runtime, const jsi::Value &value) {
    if (value.isUndefined()) return {};
    const auto view = value.asObject(runtime);
    const auto start = view.getProperty(runtime, "byteOffset").asNumber();
    const auto size = view.getProperty(runtime, "byteLength").asNumber();
    const auto object = view.getPropertyAsObject(runtime, "buffer");
    if (object.isArrayBuffer(runtime)) {
        const auto buffer = object.getArrayBuffer(runtime);
        if (start >= 0 && size >= 0 && start + size <= buffer.size(runtime)) {
            return {reinterpret_cast<Item *>(buffer.data(runtime) + size_t(start)), size_t(size) / sizeof(Item)};
        }
    }
    throw jsi::JSError(runtime, "not a view of an ArrayBuffer");
}

/// JavaScriptCore's JSI can't make one, so this goes through the global.
jsi::ArrayBuffer newBuffer(jsi::Runtime &runtime, size_t size) {
    const auto constructor = runtime.global().getPropertyAsFunction(runtime, "ArrayBuffer");
    return constructor.callAsConstructor(runtime, double(size)).getObject(runtime).getArrayBuffer(runtime);
}

jsi::Value copied(jsi::Runtime &runtime, const void *bytes, size_t size) {
    if (size == 0) return jsi::Value::undefined();
    auto buffer = newBuffer(runtime, size);
    std::memcpy(buffer.data(runtime), bytes, size);
    return buffer;
}

jsi::Value dataOf(jsi::Runtime &runtime, const dottok_reply &reply, bool isText) {
    const auto bytes = static_cast<const uint8_t *>(reply.data);
    const size_t size = reply.count * reply.item_size;
    // JavaScriptCore would end the string at a NUL, so such a text is left to JavaScript.
    if (isText && size && !std::memchr(bytes, 0, size)) return jsi::String::createFromUtf8(runtime, bytes, size);
    return copied(runtime, bytes, size);
}

jsi::Value failure(jsi::Runtime &runtime, const dottok_error &error) {
    jsi::Object object(runtime);
    object.setProperty(runtime, "status", error.status);
    object.setProperty(runtime, "detail", error.detail);
    object.setProperty(runtime, "message", jsi::String::createFromUtf8(runtime, error.message));
    return object;
}

jsi::Value call(jsi::Runtime &runtime, dottok_managed *tokenizer, Arguments arguments) {
    enum { CALL, FLAGS, TEXTS, GOES_ON, REACH, IDS, WORDS, VALUE, BUFFER, HANDLE, GIVES_TEXT, COUNT };
    expectCount(runtime, arguments, COUNT);
    dottok_request request{};
    request.call = uint32_t(arguments[CALL].asNumber());
    request.flags = uint32_t(arguments[FLAGS].asNumber());
    request.reach = int32_t(arguments[REACH].asNumber());

    std::string text;
    std::vector<uint32_t> ends;
    if (!arguments[TEXTS].isUndefined()) {
        const auto texts = arguments[TEXTS].asObject(runtime).asArray(runtime);
        for (size_t index = 0, count = texts.size(runtime); index < count; index++) {
            text += texts.getValueAtIndex(runtime, index).asString(runtime).utf8(runtime);
            const bool goesOn =
                !arguments[GOES_ON].isUndefined() && itemOf(runtime, arguments[GOES_ON], index).asBool();
            ends.push_back(uint32_t(text.size()) | (goesOn ? DOTTOK_GOES_ON : 0));
        }
    }
    if (!ends.empty()) {
        request.text = text.data(), request.text_size = text.size();
        request.text_ends = ends.data(), request.text_count = ends.size();
    }
    const auto ids = itemsOf<uint32_t>(runtime, arguments[IDS]);
    const auto words = itemsOf<uint32_t>(runtime, arguments[WORDS]);
    const auto value = itemsOf<uint8_t>(runtime, arguments[VALUE]);
    const auto buffer = itemsOf<uint8_t>(runtime, arguments[BUFFER]);
    request.ids = ids.data(), request.id_count = ids.size();
    request.words = words.data(), request.word_count = words.size();
    request.value = value.data(), request.value_size = value.size();
    request.buffer = buffer.data(), request.buffer_size = buffer.size();
    if (!arguments[HANDLE].isUndefined()) {
        request.handle = arguments[HANDLE].asObject(runtime).getNativeState<Handle>(runtime)->object.get();
    }

    Reply reply;
    dottok_error error;
    if (dottok_managed_call(tokenizer, &request, &reply, &error) != DOTTOK_OK) return failure(runtime, error);
    jsi::Object result(runtime);
    if (reply.handle) {
        jsi::Object handle(runtime);
        handle.setNativeState(runtime, std::make_shared<Handle>(reply.handle));
        result.setProperty(runtime, "handle", handle);
    }
    result.setProperty(runtime, "data", dataOf(runtime, reply, arguments[GIVES_TEXT].asBool()));
    result.setProperty(runtime, "count", double(reply.count));
    if (reply.word_count) result.setProperty(runtime, "words", copied(runtime, reply.words, 4 * reply.word_count));
    return result;
}

/// Gives the function that makes this tokenizer's calls. The tokenizer lasts as long as that does.
jsi::Value open(jsi::Runtime &runtime, Arguments arguments) {
    enum { FILE_BYTES, CACHE_SIZE, COUNT };
    expectCount(runtime, arguments, COUNT);
    const auto file = itemsOf<uint8_t>(runtime, arguments[FILE_BYTES]);
    dottok_settings settings{};
    settings.cache_size = size_t(arguments[CACHE_SIZE].asNumber());
    dottok_error error;
    const auto opened = dottok_managed_open(file.data(), file.size(), &settings, &error);
    if (!opened) return failure(runtime, error);

    auto function = jsi::Function::createFromHostFunction(
        runtime, jsi::PropNameID::forAscii(runtime, "call"), 0,
        [tokenizer = std::shared_ptr<dottok_managed>(opened, dottok_managed_free)](
            jsi::Runtime &runtime, const jsi::Value &, const jsi::Value *arguments, size_t count) {
            return call(runtime, tokenizer.get(), {arguments, count});
        });
    // The collector sees only a small function. With its tables, a tokenizer takes a few times its file.
    function.setExternalMemoryPressure(runtime, 4 * file.size());
    return function;
}

jsi::Value drop(jsi::Runtime &runtime, Arguments arguments) {
    expectCount(runtime, arguments, 1);
    arguments[0].asObject(runtime).getNativeState<Handle>(runtime)->object.reset();
    return jsi::Value::undefined();
}

/// Quicker than `utf8`, for a string that is known to be ASCII.
std::string asciiOf(jsi::Runtime &runtime, const jsi::String &string) {
    std::string ascii;
    auto append = [&](bool isNarrow, const void *data, size_t count) {
        ascii.resize(ascii.size() + count);
        if (isNarrow) std::copy_n(static_cast<const char *>(data), count, ascii.end() - count);
        if (!isNarrow) std::copy_n(static_cast<const char16_t *>(data), count, ascii.end() - count);
    };
    string.getStringData(runtime, append);
    return ascii;
}

/// wasm/src/unpack.js, over which an interpreter would take longer than opening does. The models stay in the app's
/// script, where the translated core finds them too, so the app carries each only once.
jsi::Value unpack(jsi::Runtime &runtime, Arguments arguments) {
    enum { TEXT, SIZE, COUNT };
    constexpr unsigned ESCAPES_FROM = '}';
    expectCount(runtime, arguments, COUNT);
    const auto characters = asciiOf(runtime, arguments[TEXT].asString(runtime));
    const std::string_view text = characters;
    size_t at = 0;
    const auto nextCharacter = [&] { return at < text.size() ? text[at++] & 0x7fu : 0; };
    const auto nextSpelling = [&] {
        const unsigned first = nextCharacter();
        return first < ESCAPES_FROM ? first : first << 7 | nextCharacter();
    };
    std::array<uint8_t, 1 << 14> byteOf{};
    for (unsigned byte = 0; byte < 256; byte++) byteOf[nextSpelling()] = uint8_t(byte);
    auto buffer = newBuffer(runtime, size_t(arguments[SIZE].asNumber()));
    for (auto &byte : std::span(buffer.data(runtime), buffer.size(runtime))) byte = byteOf[nextSpelling()];
    return buffer;
}

jsi::Value abiVersion(jsi::Runtime &, Arguments) { return int(dottok_abi_version()); }

template <auto function>
jsi::Value method(jsi::Runtime &runtime, TurboModule &, const jsi::Value *arguments, size_t count) {
    return function(runtime, {arguments, count});
}

} // namespace

DottokModule::DottokModule(std::shared_ptr<CallInvoker> invoker) : TurboModule(kModuleName, std::move(invoker)) {
    methodMap_["open"] = {2, method<open>};
    methodMap_["drop"] = {1, method<drop>};
    methodMap_["unpack"] = {2, method<unpack>};
    methodMap_["abiVersion"] = {0, method<abiVersion>};
}

} // namespace facebook::react
