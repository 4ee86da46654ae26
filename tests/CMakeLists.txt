include("${Catch2_DIR}/Catch.cmake")

# Each label has a target, LABEL-tests, that builds what its tests need.
add_custom_target(all-tests)
foreach(label unit course pages checker solutions primitives gpu package browser)
  add_custom_target(${label}-tests)
  add_dependencies(all-tests ${label}-tests)
endforeach()
synclab_find_labs(labs)
foreach(lab IN LISTS labs)
  string(SUBSTRING ${lab} 0 2 id)
  add_custom_target(lab-${id}-tests)
endforeach()

# A test that prints this was not run, and CTest lists it as skipped.
set(skip_marker "test skipped:")

# For programs that use no half types: <cuda/atomic> compiles a sixth faster without them.
set(no_half_types -DCCCL_DISABLE_FP16_SUPPORT)

add_library(synclab_test_support STATIC support/support.cpp support/labs.cpp support/quotes.cpp
            support/all_answers.cpp)
set_target_properties(synclab_test_support PROPERTIES UNITY_BUILD ${SYNCLAB_UNITY_BUILD})
target_include_directories(synclab_test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(synclab_test_support PUBLIC synclab_support
                      PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(synclab_test_support PRIVATE
  SYNCLAB_TEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}" SYNCLAB_TEST_BUILD_DIR="${PROJECT_BINARY_DIR}"
  SYNCLAB_TOOLKIT_VERSION="${CMAKE_CUDA_COMPILER_VERSION}")

# Catch2 2 is a header, which also serves another processor.
if(TARGET Catch2::Catch2WithMain AND NOT (CMAKE_CROSSCOMPILING AND Catch2_VERSION VERSION_LESS 3))
  add_library(synclab_test_main INTERFACE)
  target_link_libraries(synclab_test_main INTERFACE Catch2::Catch2WithMain)
else()
  add_library(synclab_test_main STATIC support/catch2_main.cpp)
  target_include_directories(synclab_test_main PRIVATE .)
  target_link_libraries(synclab_test_main PUBLIC Catch2::Catch2)
endif()

# Catch2 and nlohmann-json take longer to read than most of the tests that use them.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(synclab_test_headers OBJECT "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
target_link_libraries(synclab_test_headers PUBLIC synclab_test_support Catch2::Catch2 synclab_cuda_headers
                      nlohmann_json::nlohmann_json)
target_precompile_headers(synclab_test_headers PRIVATE support/catch.hpp <nlohmann/json.hpp>
                          <fmt/format.h> "${PROJECT_SOURCE_DIR}/common/findings/protocol.hpp")

# The course's tests compile alike, and so share the cache.
set(course_environment "NVCC_APPEND_FLAGS=")
if(SYNCLAB_WARNINGS_AS_ERRORS)
  string(APPEND course_environment "-Werror=all-warnings -Xcompiler=-Wall,-Wextra,-Werror")
endif()
set(course_properties ENVIRONMENT "${course_environment}")
set(unit_properties ENVIRONMENT "NVCC_APPEND_FLAGS=${no_half_types}")

# The files of a group become one program, tests/test-GROUP in the build folder. Those whose names begin
# alike are compiled as one, so the names in their anonymous namespaces must differ.
foreach(group unit course package)
  file(GLOB sources CONFIGURE_DEPENDS ${group}/*.cpp)
  foreach(source IN LISTS sources)
    string(REGEX MATCH "/(checker|cli)_[^/]*$" ignored "${source}")
    set_property(SOURCE "${source}" PROPERTY UNITY_GROUP "${CMAKE_MATCH_1}_tests")
  endforeach()
  add_executable(test-${group} ${sources})
  set_target_properties(test-${group} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
                        UNITY_BUILD ${SYNCLAB_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  target_link_libraries(test-${group} PRIVATE synclab_test_headers synclab_test_main synclab_explore
                        synclab_grading synclab_bench synclab_device_extras synclab_tool_extras)
  target_precompile_headers(test-${group} REUSE_FROM synclab_test_headers)
  catch_discover_tests(test-${group} TEST_PREFIX "${group}:"
    PROPERTIES LABELS ${group} SKIP_REGULAR_EXPRESSION "${skip_marker}" TIMEOUT 600 ${${group}_properties})
  add_dependencies(${group}-tests test-${group} synclab_cli)
endforeach()

# The machine may have no Make, and its own g++ may not suit nvcc.
set(tools "\"-G${CMAKE_GENERATOR}\",\"-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}\"")
if(SYNCLAB_NVCC_HOST_COMPILER)
  string(APPEND tools ",\"-DCMAKE_CUDA_HOST_COMPILER=${SYNCLAB_NVCC_HOST_COMPILER}\"")
endif()
target_compile_definitions(test-package PRIVATE "SYNCLAB_BUILD_TOOLS=${tools}")

add_library(synclab_mock_driver MODULE support/mock/driver.cpp)
target_link_libraries(synclab_mock_driver PRIVATE synclab_cuda_headers synclab_warnings)
set_target_properties(synclab_mock_driver PROPERTIES PREFIX "" OUTPUT_NAME libcuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/mock")
add_executable(synclab_mock_forking support/mock/forking.cpp)
target_link_libraries(synclab_mock_forking PRIVATE synclab_support)
set_target_properties(synclab_mock_forking PROPERTIES OUTPUT_NAME forking
  RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/mock")
add_dependencies(unit-tests synclab_mock_driver synclab_mock_forking synclab_learner)

if(TARGET synclab_starter)
  add_dependencies(course-tests synclab_starter synclab_starter_runtime)
  add_dependencies(unit-tests synclab_starter_runtime)
endif()

find_program(SYNCLAB_PYTHON python3)
if(SYNCLAB_PYTHON)
  add_test(NAME "unit: the readers of the outside suites" WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/suites"
           COMMAND "${SYNCLAB_PYTHON}" -B -m unittest)
  set_tests_properties("unit: the readers of the outside suites" PROPERTIES LABELS unit)
endif()

add_subdirectory(runner)
add_subdirectory(gpu)
add_subdirectory(primitives)
add_subdirectory(browser)
add_subdirectory(agreement)
add_subdirectory(fuzz)
