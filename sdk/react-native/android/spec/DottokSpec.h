// Autolinking asks every library for its Java modules. This one has none.
#pragma once

#include "DottokModule.h"

#if !__has_include(<React/NativeModuleCore.h>)
#include <ReactCommon/JavaTurboModule.h>
#endif

namespace facebook::react {

std::shared_ptr<TurboModule> DottokSpec_ModuleProvider(const std::string &name,
                                                       const JavaTurboModule::InitParams &params);

} // namespace facebook::react
