#include "DottokSpec.h"

namespace facebook::react {

std::shared_ptr<TurboModule> DottokSpec_ModuleProvider(const std::string &, const JavaTurboModule::InitParams &) {
    return nullptr;
}

} // namespace facebook::react
