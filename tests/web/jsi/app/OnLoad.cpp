// Runs a script in JavaScriptCore's JSI, with the autolinked module behind `__turboModuleProxy`.

#include <JSCRuntime.h>
#include <autolinking.h>

#include <ctime>
#include <fstream>
#include <iostream>
#include <sstream>

using namespace facebook;

int run(const char *path) {
    std::ostringstream script;
    script << std::ifstream(path).rdbuf();
    const auto engine = jsc::makeJSCRuntime();
    auto &runtime = *engine;
    const auto define = [&](const char *name, std::function<jsi::Value(const jsi::Value *)> body) {
        const auto host = [body](jsi::Runtime &, const jsi::Value &, const jsi::Value *values, size_t) {
            return body(values);
        };
        const auto id = jsi::PropNameID::forAscii(runtime, name);
        runtime.global().setProperty(runtime, id, jsi::Function::createFromHostFunction(runtime, id, 1, host));
    };
    define("print", [&](auto values) {
        std::cout << values[0].toString(runtime).utf8(runtime) << std::endl;
        return jsi::Value::undefined();
    });
    define("cpuMilliseconds", [](auto) { return jsi::Value(1000.0 * std::clock() / CLOCKS_PER_SEC); });
    define("__turboModuleProxy", [&](auto values) -> jsi::Value {
        const auto module = autolinkedModule(values[0].asString(runtime).utf8(runtime));
        if (!module || std::getenv("WITHOUT_MODULES")) return jsi::Value::null();
        return jsi::Object::createFromHostObject(runtime, module);
    });
    try {
        runtime.evaluateJavaScript(std::make_shared<jsi::StringBuffer>(script.str()), path);
    } catch (const jsi::JSIException &error) {
        std::cerr << error.what() << std::endl;
        return 1;
    }
    return 0;
}
