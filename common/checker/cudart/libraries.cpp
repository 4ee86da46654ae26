#include "checker/cudart/libraries.hpp"

#include <fmt/core.h>

#include "checker/cudart/runtime.hpp"
#include "checker/cudart/shared_answer.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace synclab::checker {
namespace {

// An ELF file, a fatbin and its wrapper begin with bytes that no PTX does.
bool is_binary(std::string_view code) {
  return code.starts_with("\177ELF") || code.starts_with("\x50\xed") || code.starts_with('\xb1');
}

// nvcc says whether the PTX is valid, and what its kernels need.
std::string assemble(const Request& request, const std::string& ptx) {
  const TemporaryFolder folder;
  write_file(folder.path() / "loaded.ptx", ptx);
  const char* target = contains(ptx, "sm_90a") ? "-arch=sm_90a" : "-arch=sm_90";
  const ProcessResult result =
      run_process({.arguments = {request.nvcc, target, "-cubin", "--resource-usage", "loaded.ptx"},
                   .folder = folder.path()});
  if (!result.succeeded()) fmt::print(stderr, "{}", result.output);
  require(result.succeeded(), cudaErrorInvalidPtx);
  return result.output;
}

unsigned loaded_module(Runtime& runtime, const void* handle) {
  const Address module = address_of(handle) - 1;
  require(module < runtime.device.program().module_count(), cudaErrorInvalidResourceHandle);
  return module;
}

void load(Runtime& runtime, void*& handle, const std::string& code) {
  if (is_binary(code)) throw Unsupported{"loading a cubin or a fatbin, only PTX text"};
  const std::string usage =
      shared_answer(runtime.request.scratch, code, [&] { return assemble(runtime.request, code); });
  handle = pointer_to(runtime.symbols.load_ptx(code, usage) + 1);
}

}  // namespace

cudaError_t load_library(void** handle, const void* code) {
  return enter([&](Runtime& runtime) {
    load(runtime, required(handle), &required(static_cast<const char*>(code)));
  });
}

cudaError_t load_library_file(void** handle, const char* path) {
  return enter([&](Runtime& runtime) {
    require(fs::is_regular_file(&required(path)), cudaErrorFileNotFound);
    load(runtime, required(handle), read_file(path));
  });
}

cudaError_t find_library_kernel(void** kernel, const void* handle, const char* name) {
  return enter([&](Runtime& runtime) {
    const void* found =
        runtime.symbols.loaded_kernel(&required(name), loaded_module(runtime, handle));
    require(found != nullptr, cudaErrorSymbolNotFound);
    required(kernel) = const_cast<void*>(found);
  });
}

cudaError_t find_library_variable(void** address, std::size_t* size, const void* handle,
                                  const char* name) {
  return enter([&](Runtime& runtime) {
    const unsigned module = loaded_module(runtime, handle);
    bool is_there = false;
    for (const Variable& variable : runtime.device.program().variables())
      is_there |= variable.module == module && variable.name == &required(name);
    require(is_there, cudaErrorSymbolNotFound);
    const Allocation& variable = runtime.symbols.variable_named(name, module);
    if (address != nullptr) *address = pointer_to(variable.address);
    if (size != nullptr) *size = variable.size;
  });
}

// The options only tune the compiler, or ask for its log.
#if CUDART_VERSION >= 12080
SYNCLAB_API cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* code,
                                            cudaJitOption*, void**, unsigned, cudaLibraryOption*,
                                            void**, unsigned) {
  return load_library(reinterpret_cast<void**>(library), code);
}

SYNCLAB_API cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* path,
                                                cudaJitOption*, void**, unsigned,
                                                cudaLibraryOption*, void**, unsigned) {
  return load_library_file(reinterpret_cast<void**>(library), path);
}

SYNCLAB_API cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library,
                                             const char* name) {
  return find_library_kernel(reinterpret_cast<void**>(kernel), library, name);
}

SYNCLAB_API cudaError_t cudaLibraryGetGlobal(void** address, std::size_t* size,
                                             cudaLibrary_t library, const char* name) {
  return find_library_variable(address, size, library, name);
}

SYNCLAB_API cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return enter([&](Runtime& runtime) { loaded_module(runtime, library); });
}
#endif

}  // namespace synclab::checker
