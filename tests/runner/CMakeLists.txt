add_executable(test-runner main.cpp)
target_link_libraries(test-runner PRIVATE synclab_test_headers)
target_precompile_headers(test-runner REUSE_FROM synclab_test_headers)
set_target_properties(test-runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
add_dependencies(test-runner synclab_cli)

# Adds a test of the given kind for each file that `pattern` matches, with the labels that follow.
function(synclab_test_files kind pattern group)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
       "${PROJECT_SOURCE_DIR}/${pattern}")
  foreach(file IN LISTS files)
    set(labels ${group} ${ARGN})
    set(lock "")
    if(file MATCHES "/([0-9][0-9])-")
      list(APPEND labels lab-${CMAKE_MATCH_1})
      # A lab's tests share their compiled programs, so the first must finish before the next.
      set(lock lab-${CMAKE_MATCH_1})
    endif()
    add_test(NAME "${group}: ${file}" COMMAND test-runner ${kind} "${file}")
    set_tests_properties("${group}: ${file}" PROPERTIES LABELS "${labels}" RESOURCE_LOCK "${lock}"
                         SKIP_REGULAR_EXPRESSION "${skip_marker}" TIMEOUT 600)
    if(group STREQUAL "course")
      set_property(TEST "${group}: ${file}" PROPERTY ENVIRONMENT "${course_environment}")
    endif()
  endforeach()
endfunction()

synclab_test_files(lab "labs/*/lab.cu" course)
synclab_test_files(solution "solutions/*/*.cu" course solutions)
synclab_test_files(solution "tests/course/answers/*/*.cu" course)
synclab_test_files(dodge "tests/course/dodges/*/*.cu" course)
synclab_test_files(near-miss "tests/course/*/*.cu" course)
synclab_test_files(report "tests/checker/*/*.cu" checker)
foreach(pages "README.md" "docs/*.md" "docs/*/*.md" "solutions/*/*.md")
  synclab_test_files(page "${pages}" course pages)
endforeach()

# CTest starts with the tests that another depends on, so the rest find each lab in the cache.
list(TRANSFORM labs REPLACE ".+" "course: labs/\\0/lab.cu" OUTPUT_VARIABLE names)
set(tests_that_compile_the_labs ${names} PARENT_SCOPE)

foreach(label course checker pages)
  add_dependencies(${label}-tests test-runner)
endforeach()
foreach(lab IN LISTS labs)
  string(SUBSTRING ${lab} 0 2 id)
  add_dependencies(lab-${id}-tests test-runner)
endforeach()
