cmake_minimum_required(VERSION 3.13)

# Flutter copies the library, which is built already, into the app's bundle.
if(FLUTTER_TARGET_PLATFORM MATCHES "arm64")
  set(cpu arm64)
else()
  set(cpu x86-64)
endif()
get_filename_component(here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(package "${here}" DIRECTORY)
set(dottok_bundled_libraries "${package}/native/linux-${cpu}/libdottok_dart.so" PARENT_SCOPE)
