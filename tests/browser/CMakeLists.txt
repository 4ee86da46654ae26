add_executable(draw-record draw_record.cpp)
set_target_properties(draw-record PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_link_libraries(draw-record PRIVATE synclab_tool_extras synclab_driver)
add_dependencies(browser-tests draw-record synclab_learner test-runner)

foreach(words IN ITEMS timeline game book "timeline firefox" "book firefox")
  separate_arguments(arguments UNIX_COMMAND "${words}")
  add_test(NAME "browser:${words}" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" ${arguments})
  set_tests_properties("browser:${words}" PROPERTIES LABELS browser TIMEOUT 600 COST 30
    ENVIRONMENT "SYNCLAB_BUILD_DIR=${PROJECT_BINARY_DIR};${course_environment}" SKIP_RETURN_CODE 77)
endforeach()
# They check the same programs, which only the first then compiles.
set_property(TEST browser:timeline "browser:timeline firefox" PROPERTY RESOURCE_LOCK timeline)

add_test(NAME "browser:the book builds" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" --build-book)
set_tests_properties("browser:the book builds" PROPERTIES LABELS browser TIMEOUT 600 FIXTURES_SETUP book
  ENVIRONMENT "SYNCLAB_BUILD_DIR=${PROJECT_BINARY_DIR};${course_environment}" SKIP_RETURN_CODE 77)
set_property(TEST "browser:the book builds" PROPERTY DEPENDS ${tests_that_compile_the_labs})
set_tests_properties(browser:game browser:book "browser:book firefox" PROPERTIES FIXTURES_REQUIRED book)
