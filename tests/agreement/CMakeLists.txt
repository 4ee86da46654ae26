add_library(synclab_agreement STATIC forms.cpp kernels.cpp matrix_forms.cpp records.cpp values.cpp)
target_include_directories(synclab_agreement PUBLIC ..)
target_link_libraries(synclab_agreement PUBLIC synclab_host PRIVATE synclab_optimized)

add_executable(agreement-record record.cpp)
set_target_properties(agreement-record PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/tests")
target_link_libraries(agreement-record PRIVATE synclab_agreement synclab_cuda_headers ${CMAKE_DL_LIBS})
add_dependencies(gpu-tests agreement-record)

target_link_libraries(test-unit PRIVATE synclab_agreement)
