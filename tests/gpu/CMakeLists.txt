add_executable(gpu-verify main.cpp measure.cpp inspect.cpp tables.cpp)
target_link_libraries(gpu-verify PRIVATE synclab_test_headers)
target_precompile_headers(gpu-verify REUSE_FROM synclab_test_headers)
set_target_properties(gpu-verify PROPERTIES UNITY_BUILD ${SYNCLAB_UNITY_BUILD})
target_compile_definitions(gpu-verify PRIVATE
  SYNCLAB_TOOLKIT_VERSION="${CMAKE_CUDA_COMPILER_VERSION}")
set_target_properties(gpu-verify PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
add_dependencies(course-tests gpu-verify)

add_test(NAME "course: The tables of measurements match the records" COMMAND gpu-verify tables-match)
set_tests_properties("course: The tables of measurements match the records" PROPERTIES LABELS course)

set(title "course: The critical path ranks the answers as the H100 did")
add_test(NAME "${title}" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/critical_path.sh")
set_tests_properties("${title}" PROPERTIES LABELS course SKIP_REGULAR_EXPRESSION "${skip_marker}"
                     ENVIRONMENT "SYNCLAB_BUILD_DIR=${PROJECT_BINARY_DIR};${course_environment}")

add_library(synclab_occupancy_sweep OBJECT occupancy_sweep.cpp)
target_link_libraries(synclab_occupancy_sweep PRIVATE synclab_host synclab_cuda_headers)

# Links the objects of `program` a second time, under the sweep's main function.
function(synclab_add_sweep program)
  add_executable(${program}-sweep $<TARGET_OBJECTS:${program}>)
  add_dependencies(${program}-sweep ${program})
  target_link_libraries(${program}-sweep PRIVATE synclab_occupancy_sweep)
  target_link_options(${program}-sweep PRIVATE
    "$<HOST_LINK:LINKER:--wrap=main>" "$<HOST_LINK:LINKER:--wrap=__cudaRegisterFunction>")
  get_target_property(needs_rdc ${program} CUDA_SEPARABLE_COMPILATION)
  get_target_property(architectures ${program} CUDA_ARCHITECTURES)
  set_target_properties(${program}-sweep PROPERTIES
    LINKER_LANGUAGE CUDA CUDA_ARCHITECTURES "${architectures}"
    CUDA_SEPARABLE_COMPILATION ${needs_rdc} CUDA_RESOLVE_DEVICE_SYMBOLS ${needs_rdc}
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/labs")
endfunction()

# With no GPU nothing runs a lab's programs, and the checker's build has compiled their host code.
# So only their device code is compiled, for the oldest GPU that they support. The headers take most
# of the time, so the labs that compile alike share a file, with each program in a namespace.
function(synclab_compile_device_code lab)
  string(SUBSTRING ${lab} 0 2 id)
  synclab_lab_value(needs_rdc ${lab} needs rdc)
  synclab_lab_value(oldest ${lab} needs compute_capability)
  string(MAKE_C_IDENTIFIER "device_code_${oldest}_${needs_rdc}" target)
  if(NOT TARGET ${target})
    add_library(${target} OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${target}.cu")
    synclab_build_as_lab(${target} ${lab})
    set_property(TARGET ${target} PROPERTY CUDA_PTX_COMPILATION ON)
    target_compile_definitions(${target} PRIVATE ${no_half_types})
    file(GENERATE OUTPUT ${target}.cu CONTENT
         "$<JOIN:$<TARGET_PROPERTY:${target},includes>,\n>\n$<TARGET_PROPERTY:${target},programs>")
  endif()
  add_dependencies(lab-${id}-tests ${target})

  # A solution's own "problem.cuh" finds that of the file's first lab, which is included already.
  set(problem "${PROJECT_SOURCE_DIR}/labs/${lab}/problem.cuh")
  set(programs "#include \"${problem}\"\n")
  synclab_find_solutions(solutions ${lab})
  list(APPEND solutions "${PROJECT_SOURCE_DIR}/labs/${lab}/lab.cu")
  foreach(source IN LISTS solutions)
    cmake_path(GET source STEM name)
    string(MAKE_C_IDENTIFIER "program_${name}" name)
    string(APPEND programs "namespace ${name} {\n#include \"${source}\"\n}\n")
  endforeach()
  set_property(TARGET ${target} APPEND_STRING PROPERTY programs "namespace lab_${id} {\n${programs}}\n")

  foreach(source "${problem}" ${solutions})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
    file(STRINGS "${source}" lines REGEX "^#include <")
    set_property(TARGET ${target} APPEND PROPERTY includes ${lines})
  endforeach()
endfunction()

synclab_detect_gpu(gpu)
foreach(lab IN LISTS labs)
  string(SUBSTRING ${lab} 0 2 id)
  add_dependencies(lab-${id}-tests gpu-verify)
  add_dependencies(gpu-tests lab-${id}-tests)
  add_dependencies(solutions-tests lab-${id}-tests)

  if(TARGET ${id}-lab AND NOT gpu)
    synclab_compile_device_code(${lab})
  endif()

  synclab_find_solutions(solutions ${lab})
  foreach(source lab.cu ${solutions})
    cmake_path(GET source STEM name)
    if(TARGET ${id}-${name})
      synclab_add_sweep(${id}-${name})
      # One program is linked even with no GPU, to show that the build can.
      if(gpu OR "${id}-${name}" STREQUAL "01-lab")
        add_dependencies(lab-${id}-tests ${id}-${name}-sweep)
      endif()
    endif()

    set(labels gpu lab-${id})
    set(title "gpu: ${lab} behaves as its lesson says")
    if(NOT name STREQUAL "lab")
      list(APPEND labels solutions)
      set(title "gpu: ${lab} is solved by ${name}")
    endif()
    add_test(NAME "${title}" COMMAND gpu-verify test ${id} ${name})
    # Another process on the GPU would change who is resident.
    set_tests_properties("${title}" PROPERTIES LABELS "${labels}" RESOURCE_LOCK gpu
                         SKIP_REGULAR_EXPRESSION "${skip_marker}")
  endforeach()
endforeach()

# The solutions among these have a target already, and a handout has none of the files.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS further_runs.txt)
file(STRINGS further_runs.txt lines REGEX "^tests/")
foreach(line IN LISTS lines)
  string(REGEX MATCH "^tests/course/(([0-9][0-9])-[^/]+)/([^ ]+)\\.cu" source "${line}")
  set(lab ${CMAKE_MATCH_1})
  set(id ${CMAKE_MATCH_2})
  set(program ${id}-${CMAKE_MATCH_3})
  if(gpu AND TARGET ${id}-lab AND NOT TARGET ${program} AND EXISTS "${PROJECT_SOURCE_DIR}/${source}")
    add_executable(${program} "${PROJECT_SOURCE_DIR}/${source}")
    synclab_build_as_lab(${program} ${lab})
    add_dependencies(lab-${id}-tests ${program})
  endif()
endforeach()
