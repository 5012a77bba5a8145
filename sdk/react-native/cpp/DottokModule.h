// dottok's managed layer as a Turbo Module. It knows no call: wasm/src/native/engine.js is its only user.
#pragma once

#if __has_include(<React/NativeModuleCore.h>)
#include <React/NativeModuleCore.h>
#else
#include <ReactCommon/TurboModule.h>
#endif

namespace facebook::react {

class DottokModule : public TurboModule {
  public:
    static constexpr auto kModuleName = "Dottok";

    explicit DottokModule(std::shared_ptr<CallInvoker> invoker);
};

} // namespace facebook::react
