# find_package(dottok CONFIG REQUIRED PATHS <this folder> NO_CMAKE_FIND_ROOT_PATH) gives:
#
#   dottok::dottok      the static library; on Windows, the DLL
#   dottok::shared      the shared library, everywhere but on iOS and visionOS
#   dottok_MODELS_DIR   the folder with the .tok files
#
# The platform follows from the toolchain, unless DOTTOK_PLATFORM names one of the folders in lib/.

set(dottok_MODELS_DIR "${CMAKE_CURRENT_LIST_DIR}/models")
if(TARGET dottok::dottok)
  return()
endif()

string(TOLOWER "${CMAKE_SYSTEM_NAME}" _dottok_system)
string(TOLOWER "${CMAKE_SYSTEM_PROCESSOR}" _dottok_cpu)
if(CMAKE_C_COMPILER_ARCHITECTURE_ID AND MSVC)
  string(TOLOWER "${CMAKE_C_COMPILER_ARCHITECTURE_ID}" _dottok_cpu)
elseif(CMAKE_CXX_COMPILER_ARCHITECTURE_ID AND MSVC)
  string(TOLOWER "${CMAKE_CXX_COMPILER_ARCHITECTURE_ID}" _dottok_cpu)
endif()
string(REGEX REPLACE "^(x86_64|amd64|x64)$" "x86-64" _dottok_cpu "${_dottok_cpu}")
string(REGEX REPLACE "^aarch64$" "arm64" _dottok_cpu "${_dottok_cpu}")
string(REGEX REPLACE "^i686$" "x86" _dottok_cpu "${_dottok_cpu}")
string(REGEX REPLACE "^armv7.*" "armv7" _dottok_cpu "${_dottok_cpu}")

# Apple's libraries are universal.
if(DOTTOK_PLATFORM)
  set(_dottok_platform "${DOTTOK_PLATFORM}")
elseif(_dottok_system STREQUAL "darwin")
  set(_dottok_platform macos)
elseif(_dottok_system MATCHES "^(ios|visionos)$")
  string(REPLACE visionos xros _dottok_platform "${_dottok_system}")
  if(CMAKE_OSX_SYSROOT MATCHES "[Ss]imulator")
    string(APPEND _dottok_platform -simulator)
  endif()
else()
  set(_dottok_platform "${_dottok_system}-${_dottok_cpu}")
endif()

set(_dottok_folder "${CMAKE_CURRENT_LIST_DIR}/lib/${_dottok_platform}")
if(NOT IS_DIRECTORY "${_dottok_folder}")
  set(dottok_FOUND FALSE)
  set(dottok_NOT_FOUND_MESSAGE "This package has no library for ${_dottok_platform}: see dottok package --platforms.")
  return()
endif()

function(_dottok_import target kind file)
  if(EXISTS "${_dottok_folder}/${file}")
    add_library(dottok::${target} ${kind} IMPORTED)
    set_target_properties(dottok::${target} PROPERTIES
      IMPORTED_LOCATION "${_dottok_folder}/${file}"
      INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}/include")
    if(file MATCHES "dll$")
      set_target_properties(dottok::${target} PROPERTIES IMPORTED_IMPLIB "${_dottok_folder}/dottok.lib")
    endif()
  endif()
endfunction()

_dottok_import(dottok STATIC libdottok.a)
_dottok_import(dottok SHARED dottok.dll)
_dottok_import(shared SHARED dottok.dll)
_dottok_import(shared SHARED libdottok.dylib)
_dottok_import(shared SHARED libdottok.so)
