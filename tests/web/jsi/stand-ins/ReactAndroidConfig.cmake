# In place of React Native's prebuilt libraries: its own JSI, JavaScriptCore runtime and TurboModule, from its sources.
find_package(PkgConfig REQUIRED)
pkg_check_modules(JSC REQUIRED IMPORTED_TARGET javascriptcoregtk-4.1)

set(common "${REACT_ANDROID_DIR}/../ReactCommon")
set(sources jsi/jsi/jsi.cpp jsi/jsi/jsilib-posix.cpp jsc/JSCRuntime.cpp react/nativemodule/core/ReactCommon/TurboModule.cpp)
set(folders . jsi jsc callinvoker react/bridging react/debug react/timing react/nativemodule/core)
list(TRANSFORM sources PREPEND "${common}/")
list(TRANSFORM folders PREPEND "${common}/")

add_library(react_sources STATIC ${sources})
set_target_properties(react_sources PROPERTIES UNITY_BUILD ON POSITION_INDEPENDENT_CODE ON)
target_include_directories(react_sources SYSTEM PUBLIC "${CMAKE_CURRENT_LIST_DIR}" ${folders})
target_compile_options(react_sources PUBLIC -std=c++20 -DNDEBUG -include ReactCommon/JavaTurboModule.h PRIVATE -w)
target_link_libraries(react_sources PUBLIC PkgConfig::JSC)

foreach(name ReactAndroid::jsi ReactAndroid::reactnative)
    add_library(${name} INTERFACE IMPORTED GLOBAL)
    target_link_libraries(${name} INTERFACE react_sources)
endforeach()
