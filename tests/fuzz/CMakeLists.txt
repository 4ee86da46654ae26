set(name "unit: damaged PTX is refused or decoded, under ASan and UBSan")
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)

include(CheckCXXSourceRuns)
set(CMAKE_REQUIRED_LINK_OPTIONS ${sanitizers})
check_cxx_source_runs("extern \"C\" int __lsan_is_turned_off() { return 1; } int main() {}"
                      SYNCLAB_HAS_SANITIZERS)
if(NOT SYNCLAB_HAS_SANITIZERS)
  add_test(NAME "${name}" COMMAND "${CMAKE_COMMAND}" -E echo "${skip_marker} no sanitizers here")
  set_tests_properties("${name}" PROPERTIES LABELS unit SKIP_REGULAR_EXPRESSION "${skip_marker}")
  return()
endif()

# A second build of the PTX reader. Leaving out its commands keeps clang-tidy from reading it twice.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/common/checker/ptx/*.cpp")
add_library(synclab_ptx_sanitized OBJECT ${sources})
set_target_properties(synclab_ptx_sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON
                      UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(synclab_ptx_sanitized PUBLIC ${sanitizers} -g1 -D_GLIBCXX_ASSERTIONS)
# The same checks compile faster as calls.
target_compile_options(synclab_ptx_sanitized PRIVATE
  "$<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>")
target_link_options(synclab_ptx_sanitized PUBLIC ${sanitizers})
target_link_libraries(synclab_ptx_sanitized PUBLIC synclab_host)

add_executable(fuzz-ptx fuzz_ptx.cpp)
set_target_properties(fuzz-ptx PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/tests")
target_link_libraries(fuzz-ptx PRIVATE synclab_ptx_sanitized synclab_agreement)
add_dependencies(unit-tests fuzz-ptx)

add_test(NAME "${name}" COMMAND fuzz-ptx 1 3000 "${CMAKE_CURRENT_SOURCE_DIR}/seed.ptx")
set_tests_properties("${name}" PROPERTIES LABELS unit TIMEOUT 600)
