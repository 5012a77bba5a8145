cmake_minimum_required(VERSION 3.13)

get_filename_component(package "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
set(core "${package}/android/lib/${ANDROID_ABI}/libdottok.a")
if(NOT EXISTS "${core}")
    message(FATAL_ERROR "dottok has no library for ${ANDROID_ABI}: run dottok package again without --platforms")
endif()

add_library(dottok_module STATIC "${package}/cpp/DottokModule.cpp")
set_target_properties(dottok_module PROPERTIES CXX_STANDARD 20 POSITION_INDEPENDENT_CODE ON)
target_compile_options(dottok_module PRIVATE -fexceptions -frtti)
target_include_directories(dottok_module PUBLIC "${package}/cpp")
# React Native links this target without PUBLIC or PRIVATE, and CMake allows no mix.
target_link_libraries(dottok_module jsi reactnative "${core}")
