// How code is compiled and linked for the virtual device, by `check` and by the wrapper alike.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace synclab {

inline constexpr const char* virtual_target = "-gencode=arch=compute_90,code=sm_90";

// Apart from the target.
std::vector<std::string> virtual_compile_flags();

// The host compiler then calls the runtime at each load and store. No sanitizer library is linked,
// so headers must not think that one is. The last parameter spares g++ its garbage collection.
inline constexpr const char* instrumentation =
    "-Xcompiler=-fsanitize=thread,-U__SANITIZE_THREAD__,-fno-omit-frame-pointer,-Wno-tsan,"
    "--param=tsan-distinguish-volatile=1,--param=tsan-instrument-func-entry-exit=0,"
    "--param=ggc-min-heapsize=400000";

// Whether a failed compilation may succeed without that.
bool blames_instrumentation(const std::string& log);

// What that leaves as plain calls, and the ways in which a program fails without exiting. The
// runtime has a __wrap_ function for each.
std::vector<std::string> wrapped_calls();

// A C function of the runtime, the driver or one of NVIDIA's libraries that need a GPU.
bool is_cuda_function(std::string_view name);
// One that has such functions, by a name such as "cublas" or "cudart_static".
bool is_gpu_library(std::string_view name);

// C source for functions of these names, which stop the run if they are called.
std::string stubs_for(const std::vector<std::string>& names);

}  // namespace synclab
