# One library for each folder. docs/architecture.md says what they do, and cmake/Layers.cmake which
# may use which.
include(cmake/Bundles.cmake)
include(cmake/GradingLibraries.cmake)

# The timeline page is compiled in, so that the program needs no file to write it.
foreach(part page.html page.css model.js chart.js page.js)
  string(MAKE_C_IDENTIFIER ${part} variable)
  file(READ report/page/${part} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/${part})
endforeach()
string(CONFIGURE "${page_html}" page @ONLY)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)

# CMake's own REAL_PATH leaves a build folder that is a symbolic link unresolved.
execute_process(COMMAND realpath "--relative-to=${PROJECT_BINARY_DIR}" "${PROJECT_SOURCE_DIR}"
  OUTPUT_VARIABLE source_from_build OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT build_settings.hpp @ONLY CONTENT [[
#define SYNCLAB_VERSION "@PROJECT_VERSION@"
#define SYNCLAB_SOURCE_FROM_BUILD "@source_from_build@"
#define SYNCLAB_BUILD_NVCC "@SYNCLAB_NVCC@"
#define SYNCLAB_BUILD_HOST_COMPILER "@SYNCLAB_NVCC_HOST_COMPILER@"
]])

add_library(synclab_libraries INTERFACE)
target_include_directories(synclab_libraries INTERFACE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(synclab_libraries INTERFACE synclab_host synclab_cuda_headers
                      nlohmann_json::nlohmann_json OpenSSL::Crypto Threads::Threads ${CMAKE_DL_LIBS})

# Ninja starts them in this order. The slow ones come early, so that no core is left waiting at the
# end, but two do not start together: on a virtual machine, their joint peak of memory costs seconds.
synclab_add_bundle(starter USES device)
synclab_add_bundle(cudart USES device)
synclab_add_bundle(device USES base)
synclab_add_bundle(tools USES base)
synclab_add_bundle(hot OPTIMIZED USES device)
synclab_add_bundle(on_demand USES tools)
synclab_add_bundle(tool_extras USES tools)
synclab_add_bundle(device_extras USES device)
synclab_add_bundle(ptx)
synclab_add_bundle(cudart_extras USES cudart)
synclab_add_bundle(base)

# A checked program needs neither nlohmann-json nor OpenSSL.
synclab_add_layer(support BUNDLE base LATER "json|hash" LATER_IN tools)
synclab_add_layer(findings BUNDLE base USES support)

synclab_add_layer(checker/ptx BUNDLE ptx HOT "arithmetic/(integer|floating|compare|moves|rounding)")
synclab_add_layer(checker/machine BUNDLE device USES ptx findings
                  HOT "convergence|executor|lockstep|rendezvous|semantics|state|turn"
                  LATER child_launches LATER_IN device_extras)
synclab_add_layer(checker/model BUNDLE device USES machine HOT ".*")
synclab_add_layer(checker/detect BUNDLE device USES model HOT "race_detector|read_log|shadow_pages"
                  LATER "commuting_updates|.*path.*|search_gaps|timeline_recorder|wait_causes"
                  LATER_IN device_extras)
synclab_add_layer(checker/explore BUNDLE device USES detect HOT sampled_chooser STAND_INS starter_only
                  LATER "event_order|list_chooser|pick_follower|search_chooser|stepper" LATER_IN device_extras)
synclab_add_layer(checker/cudart BUNDLE cudart USES explore APART host_hooks
                  LATER "driver_api|graph_.*|libraries|per_thread" LATER_IN cudart_extras)
# A checked program calls these at every load and store, and its frames are found through theirs.
set_property(SOURCE checker/cudart/host_hooks.cpp PROPERTY COMPILE_OPTIONS -O2 -fno-omit-frame-pointer)

synclab_add_layer(report BUNDLE tools USES findings
                  LATER "game_text|(html|json|sarif)_report" LATER_IN tool_extras)
synclab_add_layer(driver BUNDLE tools USES report
                  LATER "executable|game|gpu_timeline|nvcc_command|search.*|suppression_file|wrapper_.*"
                  LATER_IN tool_extras)
synclab_add_layer(course BUNDLE tools USES driver LATER "level|play" LATER_IN tool_extras)
synclab_add_layer(grading BUNDLE on_demand USES course)
synclab_add_layer(bench BUNDLE on_demand USES driver)
synclab_add_layer(cli NAME commands BUNDLE tools USES course
                  LATER "check|play|suppression_options|watch" LATER_IN tool_extras
                  APART main STAND_INS ".*_only" WITHOUT "on_demand/.*")
synclab_copy_bundles(starter ptx hot)
synclab_write_bundles()
target_link_libraries(synclab_on_demand_bundle PUBLIC synclab_grading_libraries)
if(NOT SYNCLAB_UNITY_BUILD)
  target_link_libraries(synclab_grading PUBLIC synclab_grading_libraries)
endif()

# What a checked program links in place of cudart.
function(synclab_add_runtime target)
  add_library(${target} SHARED ${ARGN} $<TARGET_OBJECTS:synclab_cudart>)
  target_link_libraries(${target} PRIVATE synclab_cudart)
  # With no soname, a program that links it by its path finds it there, wherever that is started.
  set_target_properties(${target} PROPERTIES OUTPUT_NAME synclab_runtime NO_SONAME ON)
  # The program must not replace the library's templates with its own unoptimized copies.
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic LINKER:--exclude-libs,ALL LINKER:--as-needed)
  # Symbols are bound once, before the program forks its schedules.
  target_link_options(${target} PRIVATE LINKER:-z,now)
endfunction()

# The extras replace weak stand-ins, which only an object does, and not a member of an archive.
add_library(synclab_device_extras INTERFACE)
add_library(synclab_tool_extras INTERFACE)
if(SYNCLAB_UNITY_BUILD)
  target_sources(synclab_device_extras INTERFACE $<TARGET_OBJECTS:synclab_device_extras_bundle>
                 $<TARGET_OBJECTS:synclab_hot_bundle> $<TARGET_OBJECTS:synclab_ptx_bundle>)
  target_sources(synclab_tool_extras INTERFACE $<TARGET_OBJECTS:synclab_tool_extras_bundle>)
endif()

synclab_add_runtime(synclab_runtime)
target_link_libraries(synclab_runtime PRIVATE synclab_device_extras)
if(SYNCLAB_UNITY_BUILD)
  target_sources(synclab_runtime PRIVATE $<TARGET_OBJECTS:synclab_cudart_extras_bundle>)
endif()

# The whole program, with the checker.
file(GLOB on_demand CONFIGURE_DEPENDS cli/on_demand/*.cpp)
add_executable(synclab_cli ${on_demand})
target_link_libraries(synclab_cli PRIVATE synclab_tool_extras synclab_commands synclab_grading
                      synclab_bench)
set_target_properties(synclab_cli PROPERTIES OUTPUT_NAME synclab UNITY_BUILD ${SYNCLAB_UNITY_BUILD})
add_dependencies(synclab_cli synclab_runtime)

# The same without those commands and without the checker, so that ./synclab can build each part on
# its first use.
add_executable(synclab_learner $<$<NOT:$<BOOL:${SYNCLAB_UNITY_BUILD}>>:cli/learner_only.cpp>)
target_link_libraries(synclab_learner PRIVATE synclab_tool_extras synclab_commands)
set_target_properties(synclab_learner PROPERTIES OUTPUT_NAME synclab-learner)

# A newcomer's first program and runtime also go without the extras. They serve `run` for the first
# week's labs, whose sizes are small, so they take the hot code less optimized, from one file with
# the PTX reader.
if(SYNCLAB_UNITY_BUILD)
  add_executable(synclab_starter EXCLUDE_FROM_ALL $<TARGET_OBJECTS:synclab_tools_bundle>)
  target_link_libraries(synclab_starter PRIVATE synclab_commands)
  set_target_properties(synclab_starter PROPERTIES OUTPUT_NAME synclab-starter)
  synclab_add_runtime(synclab_starter_runtime EXCLUDE_FROM_ALL
                      $<TARGET_OBJECTS:synclab_starter_bundle>)
  set_target_properties(synclab_starter_runtime PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/starter")
endif()
