# An app's own file, as in React Native's template, and a program to start its library.
cmake_minimum_required(VERSION 3.16)
project(appmodules CXX)
include(${REACT_ANDROID_DIR}/cmake-utils/ReactNative-application.cmake)

file(WRITE ${CMAKE_BINARY_DIR}/main.cpp "int run(const char *); int main(int, char **words) { return run(words[1]); }")
add_executable(host ${CMAKE_BINARY_DIR}/main.cpp)
target_link_libraries(host appmodules)
