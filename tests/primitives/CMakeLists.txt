# Runs a program in the checker, with the options that follow.
function(synclab_check_program file)
  add_test(NAME "primitives: ${file}" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
           COMMAND synclab_cli check "${file}" -Icommon/include --device virtual ${ARGN})
  set_tests_properties("primitives: ${file}" PROPERTIES LABELS primitives TIMEOUT 600
                       ENVIRONMENT "NVCC_APPEND_FLAGS=${no_half_types}")
endfunction()

add_dependencies(primitives-tests synclab_cli)

file(GLOB programs CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" *.cu)
foreach(file IN LISTS programs)
  synclab_check_program("${file}" --schedules 12)
endforeach()

file(GLOB benchmarks CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     "${PROJECT_SOURCE_DIR}/common/bench/programs/*.cu")
foreach(file IN LISTS benchmarks)
  synclab_check_program("${file}" --schedules 4)
endforeach()

# Each goes after the other test of its file, whose build it reuses.
foreach(name grid_barrier split_sum)
  set(title "primitives: ${name} traps after an ordinary launch")
  add_test(NAME "${title}" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
           COMMAND synclab_cli check tests/primitives/${name}.cu -Icommon/include
                   --device virtual -- ordinary)
  set_tests_properties("${title}" PROPERTIES LABELS primitives PASS_REGULAR_EXPRESSION "rule +trap"
                       ENVIRONMENT "NVCC_APPEND_FLAGS=${no_half_types}"
                       DEPENDS "primitives: tests/primitives/${name}.cu")
endforeach()

set(title "gpu: The primitives survive uneven delays, wrap-around and graph replay")
add_test(NAME "${title}" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/stress.sh")
set_tests_properties("${title}" PROPERTIES LABELS "gpu;primitives" RESOURCE_LOCK gpu
                     ENVIRONMENT "CUDACXX=${CMAKE_CUDA_COMPILER}"
                     SKIP_REGULAR_EXPRESSION "${skip_marker}")
