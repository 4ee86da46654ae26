# What `grade` needs for archives and gradebooks. They are optional, so that the whole program also
# builds where nothing can be installed; it then refuses those two inputs.
set(SYNCLAB_MISSING_GRADING_LIBRARIES "")
add_library(synclab_grading_libraries INTERFACE)
foreach(name archive csv)
  string(TOUPPER "LIB${name}" upper)
  set(names ${name})
  if(SYNCLAB_EMBED_FMT AND name STREQUAL "csv")
    # Few machines have it, so a package carries it.
    set(names libcsv.a csv)
  endif()
  find_path(${upper}_INCLUDE ${name}.h)
  find_library(${upper}_LIBRARY NAMES ${names})
  if(${upper}_INCLUDE AND ${upper}_LIBRARY)
    target_include_directories(synclab_grading_libraries SYSTEM INTERFACE "${${upper}_INCLUDE}")
    target_link_libraries(synclab_grading_libraries INTERFACE "${${upper}_LIBRARY}")
    target_compile_definitions(synclab_grading_libraries INTERFACE SYNCLAB_HAS_${upper})
  else()
    list(APPEND SYNCLAB_MISSING_GRADING_LIBRARIES lib${name})
  endif()
endforeach()

# conda-forge's libarchive brings GNU libiconv, whose header hides glibc's and renames the calls.
find_library(LIBICONV_LIBRARY iconv)
if(LIBICONV_LIBRARY)
  target_link_libraries(synclab_grading_libraries INTERFACE "${LIBICONV_LIBRARY}")
endif()

list(JOIN SYNCLAB_MISSING_GRADING_LIBRARIES "\n" lines)
file(WRITE "${PROJECT_BINARY_DIR}/missing-for-grading" "${lines}")
