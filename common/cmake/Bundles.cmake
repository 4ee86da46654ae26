# Makes a library of each folder. Most of a build would go on compiling the same headers and
# templates again, so SYNCLAB_UNITY_BUILD compiles the folders in a few bundles, each as one file. A
# folder's target then names the bundle that holds it.

set(SYNCLAB_HAS_STARTER "${SYNCLAB_UNITY_BUILD}" CACHE INTERNAL "For ./synclab")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# No library is installed, so each can be a thin archive, which only names its objects.
set(CMAKE_CXX_ARCHIVE_CREATE "<CMAKE_AR> qcsT <TARGET> <LINK_FLAGS> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_FINISH "")

# With no build type, the hot code gets -O2 and the rest -O1. With the passes below left out, that
# compiles as fast as -O0, which writes out every small function of the standard library.
add_library(synclab_hot_flags INTERFACE)
add_library(synclab_cold_flags INTERFACE)
set(hot_flags -O2)
set(cold_flags -O1)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  list(APPEND hot_flags -fno-schedule-insns2 -fno-gcse -fno-rerun-cse-after-loop -fno-ipa-icf
       -fno-tree-tail-merge -fno-crossjumping -fno-code-hoisting -fno-tree-pta -fno-dse
       -fno-ipa-modref -fno-cprop-registers -fno-tree-vrp)
  list(APPEND cold_flags -fno-inline-functions-called-once -fno-tree-pta -fno-dse -fno-tree-dse
       -fno-ipa-modref -fno-ipa-pure-const -fno-forward-propagate -fno-thread-jumps -fno-ivopts
       -fno-tree-dominator-opts -fno-cprop-registers -fno-shrink-wrap -fno-if-conversion
       -fno-if-conversion2 -fno-tree-loop-optimize -fno-move-loop-invariants -fno-tree-sink
       -fno-tree-slsr -fno-tree-reassoc -fno-tree-bit-ccp -fno-dce -fira-region=one
       --param=max-inline-insns-single=12 --param=max-inline-insns-auto=8
       -Wno-maybe-uninitialized)  # which needs those passes to be right
endif()
target_compile_options(synclab_hot_flags INTERFACE "$<$<CONFIG:>:${hot_flags}>")
target_compile_options(synclab_cold_flags INTERFACE "$<$<CONFIG:>:${cold_flags}>")

# The target exists in every build, for the linter.
function(synclab_add_bundle name)
  cmake_parse_arguments(PARSE_ARGV 1 bundle "OPTIMIZED" "" "USES")
  set(target synclab_${name}_bundle)
  add_library(${target} STATIC EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${name}_bundle.cpp")
  list(TRANSFORM bundle_USES REPLACE ".+" "synclab_\\0_bundle")
  target_link_libraries(${target} PUBLIC synclab_libraries ${bundle_USES}
                        PRIVATE $<IF:$<BOOL:${bundle_OPTIMIZED}>,synclab_hot_flags,synclab_cold_flags>)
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
  if(SYNCLAB_UNITY_BUILD)
    add_library(${target} ALIAS ${bundle})
    return()
  endif()

  add_library(${target} STATIC ${hot} ${sources} ${later} ${apart})
  list(TRANSFORM layer_USES PREPEND synclab_)
  target_link_libraries(${target} PUBLIC synclab_libraries ${layer_USES})
  if(hot)
    target_link_libraries(${target} PRIVATE synclab_optimized)
  endif()
endfunction()

# Gives the bundle `name` the files of the bundles that follow.
function(synclab_copy_bundles name)
  foreach(other IN LISTS ARGN)
    get_target_property(sources synclab_${other}_bundle synclab_sources)
    set_property(TARGET synclab_${name}_bundle APPEND PROPERTY synclab_sources ${sources})
  endforeach()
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
