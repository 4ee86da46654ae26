// The steps of record.sh.
//
//   agreement-record kernels FILE.ptx
//   agreement-record run FILE.cubin RESULTS      on the GPU; RESULTS gets every result in full
//   agreement-record keep RESULTS RECORD MACHINE
#include <cuda.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <fstream>
#include <stdexcept>

#include "agreement/kernels.hpp"
#include "agreement/records.hpp"

namespace synclab::agreement {
namespace {

// The driver is loaded late, so that this builds on a machine without one.
template <typename Function, typename... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* const function = driver != nullptr ? dlsym(driver, name) : nullptr;
  if (function == nullptr) throw std::runtime_error(fmt::format("no CUDA driver has {}", name));
  if (const CUresult error = reinterpret_cast<Function*>(function)(arguments...)) {
    throw std::runtime_error(fmt::format("{} gave error {}", name, static_cast<int>(error)));
  }
}

// cuda.h renames some functions to their current versions, and the extra step picks that up.
#define NAME_OF(function) #function
#define DRIVER(function, ...) call_driver<decltype(function)>(NAME_OF(function), __VA_ARGS__)

std::ofstream open_for_writing(const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot write " + path);
  file.exceptions(std::ios::badbit | std::ios::failbit);
  return file;
}

void run_on_gpu(const std::string& cubin, const std::string& results_path) {
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  DRIVER(cuInit, 0);
  DRIVER(cuDevicePrimaryCtxRetain, &context, 0);
  DRIVER(cuCtxSetCurrent, context);
  DRIVER(cuModuleLoad, &module, cubin.c_str());

  constexpr std::size_t buffer_bytes = 1 << 20;
  std::array<CUdeviceptr, 3> buffers{};
  std::array<void*, 3> arguments{&buffers[0], &buffers[1], &buffers[2]};
  for (CUdeviceptr& buffer : buffers) DRIVER(cuMemAlloc, &buffer, buffer_bytes);

  std::ofstream file = open_for_writing(results_path);
  const std::vector<Form> forms = all_forms();
  for (std::size_t index = 0; index < forms.size(); ++index) {
    const Words sources = sources_of(forms[index]);
    Words results(std::size_t{forms[index].cases()} * results_per_case);
    CUfunction kernel = nullptr;
    DRIVER(cuModuleGetFunction, &kernel, module, kernel_name(index).c_str());
    DRIVER(cuMemcpyHtoD, buffers[0], sources.data(), 8 * sources.size());
    DRIVER(cuLaunchKernel, kernel, forms[index].cases() / block_threads, 1, 1, block_threads, 1, 1,
           0, nullptr, arguments.data(), nullptr);
    DRIVER(cuMemcpyDtoH, results.data(), buffers[1], 8 * results.size());
    file.write(reinterpret_cast<const char*>(results.data()),
               static_cast<std::streamsize>(8 * results.size()));
  }
  file.close();
}

void keep(const std::string& results_path, const std::string& record_path,
          const std::string& machine) {
  std::ifstream file(results_path, std::ios::binary);
  std::string text = fmt::format("{}\n# written by record.sh on {}\n", record_header, machine);
  for (const Form& form : all_forms()) {
    Words results(std::size_t{form.cases()} * results_per_case);
    file.read(reinterpret_cast<char*>(results.data()),
              static_cast<std::streamsize>(8 * results.size()));
    if (!file) throw std::runtime_error(results_path + " has no results for " + form.name);
    text += record_line(form, results) + "\n";
  }
  open_for_writing(record_path) << text << std::flush;
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() == 2 && arguments[0] == "kernels") {
    open_for_writing(arguments[1]) << module_text(all_forms()) << std::flush;
  } else if (arguments.size() == 3 && arguments[0] == "run") {
    run_on_gpu(arguments[1], arguments[2]);
  } else if (arguments.size() == 4 && arguments[0] == "keep") {
    keep(arguments[1], arguments[2], arguments[3]);
  } else {
    throw std::runtime_error("call this through tests/agreement/record.sh");
  }
  return 0;
}

}  // namespace
}  // namespace synclab::agreement

int main(int count, char** arguments) {
  try {
    return synclab::agreement::run({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
