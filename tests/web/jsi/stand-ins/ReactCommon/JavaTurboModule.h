#pragma once
namespace facebook::react {
struct JavaTurboModule {
    struct InitParams {};
};
} // namespace facebook::react
