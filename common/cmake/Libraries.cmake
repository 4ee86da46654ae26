# The libraries that the tools and the tests need, and the oldest version of each.
set(SYNCLAB_LIBRARIES "fmt 8" "nlohmann_json 3.10" "OpenSSL 1.1")
if(SYNCLAB_BUILD_TESTS)
  # No version: to CMake, asking for Catch2 2 rules out Catch2 3.
  list(APPEND SYNCLAB_LIBRARIES Catch2)
endif()

set(SYNCLAB_MISSING_LIBRARIES "")
foreach(library IN LISTS SYNCLAB_LIBRARIES)
  separate_arguments(library)
  list(GET library 0 name)
  # OpenSSL is found by CMake's own module.
  if(NOT name STREQUAL "OpenSSL")
    list(APPEND library CONFIG)
  endif()
  find_package(${library} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND SYNCLAB_MISSING_LIBRARIES ${name})
  endif()
endforeach()
