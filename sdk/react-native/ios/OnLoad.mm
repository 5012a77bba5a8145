// Android's autolinking registers the module by itself. On iOS this does, when the app starts.

#import <Foundation/Foundation.h>

#include "DottokModule.h"

#if !__has_include(<React/NativeModuleCore.h>)
#include <ReactCommon/CxxTurboModuleUtils.h>
#endif

@interface DottokOnLoad : NSObject
@end

@implementation DottokOnLoad

+ (void)load {
    using namespace facebook::react;
    registerCxxModuleToGlobalModuleMap(DottokModule::kModuleName, [](std::shared_ptr<CallInvoker> invoker) {
        return std::make_shared<DottokModule>(std::move(invoker));
    });
}

@end
