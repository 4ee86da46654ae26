cmake_minimum_required(VERSION 3.22)
project(synclab VERSION 0.1.0 LANGUAGES NONE
        DESCRIPTION "A course and a checker for synchronization between CUDA thread blocks")

add_library(synclab_headers INTERFACE)
add_library(synclab::synclab ALIAS synclab_headers)
target_include_directories(synclab_headers INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/common/include>" "$<INSTALL_INTERFACE:include>")
target_compile_features(synclab_headers INTERFACE cxx_std_17 cuda_std_17)

# Inside another project, that and synclab_add_check() are all that there is.
if(NOT PROJECT_IS_TOP_LEVEL)
  include(common/cmake/AddCheck.cmake)
  return()
endif()

option(SYNCLAB_BUILD_LABS "Build every lab and solution for the GPU" ON)
option(SYNCLAB_BUILD_TESTS "Build the tests, which need Catch2" ON)
option(SYNCLAB_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(SYNCLAB_UNITY_BUILD "Compile the libraries in a few bundles, each as one file" ON)
option(SYNCLAB_EMBED_FMT "Compile fmt in, for a package that must run on other machines" OFF)

enable_language(CXX)
include(common/cmake/Toolkit.cmake)
if(SYNCLAB_BUILD_LABS OR SYNCLAB_BUILD_TESTS)
  include(common/cmake/Cuda.cmake)
endif()
include(common/cmake/Labs.cmake)

include(common/cmake/Libraries.cmake)
if(SYNCLAB_MISSING_LIBRARIES)
  message(FATAL_ERROR "Not found: ${SYNCLAB_MISSING_LIBRARIES}. ./synclab test installs them.")
endif()
find_package(Threads REQUIRED)
include(common/cmake/Compilers.cmake)

add_subdirectory(common)

include(common/cmake/Install.cmake)

if(SYNCLAB_BUILD_LABS)
  synclab_add_lab_programs()
endif()

if(SYNCLAB_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
