# Language standards, optimization, and the target that every one of ours links: synclab_warnings.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
# A library from the private prefix stays there when the program is installed.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# From fmt 12.2 on, <fmt/core.h> has fmt::format only with this. Older versions ignore it.
add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
if(SYNCLAB_EMBED_FMT)
  add_compile_definitions(FMT_HEADER_ONLY)
  add_link_options("$<HOST_LINK:LINKER:--as-needed>")
endif()

add_library(synclab_warnings INTERFACE)
target_compile_options(synclab_warnings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # It fires on any function that takes a temporary and returns a reference to something else.
  target_compile_options(synclab_warnings INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>")
elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release)
  # At -O3, g++ 12 sees an overlapping copy in `"text" + std::string(...)`.
  target_compile_options(synclab_warnings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>")
endif()
if(NOT SYNCLAB_BUILD_TESTS AND NOT SYNCLAB_WARNINGS_AS_ERRORS)
  # Looking for warnings and checking fmt's format strings take time, and serve no learner.
  set_property(TARGET synclab_warnings PROPERTY INTERFACE_COMPILE_OPTIONS
               "$<$<COMPILE_LANGUAGE:CXX>:-w;-DFMT_CONSTEVAL=>"
               "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-ftrack-macro-expansion=0>")
elseif(SYNCLAB_WARNINGS_AS_ERRORS)
  target_compile_options(synclab_warnings INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
endif()

# A learner waits for the first build, so with no build type only the code that needs speed is
# optimized: the targets that link this one.
add_library(synclab_optimized INTERFACE)
target_compile_options(synclab_optimized INTERFACE "$<$<CONFIG:>:-O2>")

# The host tools include one another's headers as "checker/ptx/program.hpp".
add_library(synclab_host INTERFACE)
target_include_directories(synclab_host INTERFACE "${PROJECT_SOURCE_DIR}/common")
target_link_libraries(synclab_host INTERFACE synclab_headers synclab_warnings fmt::fmt)
# For the checker's runtime. Programs get it too, so that all can share precompiled headers.
target_compile_options(synclab_host INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-fPIC>")
# On arm64 g++ would fuse a multiplication and an addition that the checker must round apart.
target_compile_options(synclab_host INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>")
# g++ would spend a quarter of its time collecting garbage. With this, each needs up to 1.1 GB.
target_compile_options(synclab_host INTERFACE
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-pipe;-ffold-simple-inlines;--param=ggc-min-heapsize=800000>")
