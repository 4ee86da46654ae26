# Makes a library of each folder. Most of a build would go on compiling the same headers and
# templates again, so each library is compiled as one file. A build with no tests is one that a
# learner waits for, and it goes further: it compiles the folders in a few bundles.

if(SYNCLAB_UNITY_BUILD AND NOT SYNCLAB_BUILD_TESTS)
  set(SYNCLAB_BUNDLE ON)
endif()
set(SYNCLAB_HAS_STARTER "${SYNCLAB_BUNDLE}" CACHE INTERNAL "For ./synclab")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# No library is installed, so each can be a thin archive, which only names its objects.
set(CMAKE_CXX_ARCHIVE_CREATE "<CMAKE_AR> qcsT <TARGET> <LINK_FLAGS> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_FINISH "")

# OPTIMIZE applies where there is no build type. The target exists in every build, for the linter.
function(synclab_add_bundle name)
  cmake_parse_arguments(PARSE_ARGV 1 bundle "" "OPTIMIZE" "USES")
  set(target synclab_${name}_bundle)
  add_library(${target} STATIC EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${name}_bundle.cpp")
  list(TRANSFORM bundle_USES REPLACE ".+" "synclab_\\0_bundle")
  target_link_libraries(${target} PUBLIC synclab_libraries ${bundle_USES})
  if(bundle_OPTIMIZE STREQUAL "-O1" AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # These passes take a fifth of the time, and gain little outside the hot bundle.
    list(APPEND bundle_OPTIMIZE -fno-inline-functions-called-once -fno-tree-pta -fno-dse -fno-tree-dse
         -fno-ipa-modref -fno-ipa-pure-const -fno-forward-propagate -fno-thread-jumps -fno-ivopts
         -fno-tree-dominator-opts -fno-cprop-registers -fno-shrink-wrap -fno-if-conversion
         -fno-if-conversion2 -fno-tree-loop-optimize -fno-move-loop-invariants -fno-tree-sink
         -fno-tree-slsr -fno-tree-reassoc -fno-tree-bit-ccp -fno-dce -fira-region=one)
  elseif(bundle_OPTIMIZE STREQUAL "-O2" AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # Nor do these in it.
    list(APPEND bundle_OPTIMIZE -fno-schedule-insns2 -fno-gcse -fno-rerun-cse-after-loop -fno-ipa-icf
         -fno-tree-tail-merge -fno-crossjumping -fno-code-hoisting -fno-tree-pta -fno-dse
         -fno-ipa-modref -fno-cprop-registers -fno-tree-vrp)
  endif()
  target_compile_options(${target} PRIVATE "$<$<CONFIG:>:${bundle_OPTIMIZE}>")
  set_property(DIRECTORY APPEND PROPERTY synclab_bundles ${name})
endfunction()

# Moves to `taken` those files of the list `sources` whose names match `pattern`.
macro(synclab_take taken pattern)
  set(${taken} ${sources})
  list(FILTER ${taken} INCLUDE REGEX "/${folder}/(${pattern})\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "/${folder}/(${pattern})\\.cpp$")
endmacro()

# Makes synclab_NAME. WITHOUT leaves files out, APART compiles them alone, HOT sends them to the
# bundle that is fully optimized, and LATER to the bundle LATER_IN. STAND_INS are in the bundle
# only, to take the place of what is built later.
function(synclab_add_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "NAME;BUNDLE;WITHOUT;APART;HOT;LATER;LATER_IN;STAND_INS" "USES")
  if(NOT layer_NAME)
    cmake_path(GET folder FILENAME layer_NAME)
  endif()
  set(target synclab_${layer_NAME})
  set(bundle synclab_${layer_BUNDLE}_bundle)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  synclab_take(left_out "${layer_WITHOUT}")
  synclab_take(apart "${layer_APART}")
  synclab_take(hot "${layer_HOT}")
  synclab_take(later "${layer_LATER}")
  synclab_take(stand_ins "${layer_STAND_INS}")
  set_property(TARGET ${bundle} APPEND PROPERTY synclab_sources ${sources} ${stand_ins})
  set_property(TARGET synclab_hot_bundle APPEND PROPERTY synclab_sources ${hot})
  if(later)
    set_property(TARGET synclab_${layer_LATER_IN}_bundle APPEND PROPERTY synclab_sources ${later})
  endif()
  target_sources(${bundle} PRIVATE ${apart})
  if(SYNCLAB_BUNDLE)
    add_library(${target} ALIAS ${bundle})
    return()
  endif()

  add_library(${target} STATIC ${hot} ${sources} ${later} ${apart})
  list(TRANSFORM layer_USES PREPEND synclab_)
  target_link_libraries(${target} PUBLIC synclab_libraries ${layer_USES})
  if(hot)
    target_link_libraries(${target} PRIVATE synclab_optimized)
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SYNCLAB_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  set_property(SOURCE ${apart} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

function(synclab_write_bundles)
  get_directory_property(names synclab_bundles)
  foreach(name IN LISTS names)
    get_target_property(sources synclab_${name}_bundle synclab_sources)
    list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
    list(JOIN sources "" text)
    file(CONFIGURE OUTPUT ${name}_bundle.cpp CONTENT "@text@" @ONLY)
  endforeach()
endfunction()
