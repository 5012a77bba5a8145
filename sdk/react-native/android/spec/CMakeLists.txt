# Autolinking expects this target of every library, as codegen would make it.
cmake_minimum_required(VERSION 3.13)

add_library(react_codegen_DottokSpec OBJECT DottokSpec.cpp)
set_target_properties(react_codegen_DottokSpec PROPERTIES CXX_STANDARD 20 POSITION_INDEPENDENT_CODE ON)
target_compile_options(react_codegen_DottokSpec PRIVATE -fexceptions -frtti)
target_include_directories(react_codegen_DottokSpec PUBLIC .)
target_link_libraries(react_codegen_DottokSpec fbjni jsi reactnative dottok_module)
