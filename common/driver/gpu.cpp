#include "driver/gpu.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <array>

namespace synclab {
namespace {

class Driver {
 public:
  [[nodiscard]] bool is_loaded() const { return library_ != nullptr; }

  template <class Function, class... Arguments>
  CUresult call(const char* name, Arguments... arguments) const {
    auto* function = reinterpret_cast<Function*>(dlsym(library_, name));
    return function == nullptr ? CUDA_ERROR_NOT_SUPPORTED : function(arguments...);
  }

  [[nodiscard]] std::optional<int> attribute(CUdevice device, CUdevice_attribute which) const {
    int value = 0;
    const CUresult code =
        call<decltype(cuDeviceGetAttribute)>("cuDeviceGetAttribute", &value, which, device);
    return code == CUDA_SUCCESS ? std::optional(value) : std::nullopt;
  }

 private:
  // Never closed: the driver starts threads of its own.
  void* library_ = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
};

std::string explain(const Driver& driver, CUresult code) {
  if (code == CUDA_ERROR_NO_DEVICE) return "the NVIDIA driver sees no GPU";
  if (code == CUDA_ERROR_STUB_LIBRARY) return "libcuda.so.1 is the toolkit's stub, not a driver";
  const char* text = nullptr;
  driver.call<decltype(cuGetErrorString)>("cuGetErrorString", code, &text);
  return fmt::format("the NVIDIA driver does not start: {} (error {})",
                     text == nullptr ? "no reason given" : text, static_cast<int>(code));
}

int count_peers(const Driver& driver) {
  const auto reaches = [&](int from, int to) {
    CUdevice one = 0;
    CUdevice other = 0;
    int can = 0;
    return driver.call<decltype(cuDeviceGet)>("cuDeviceGet", &one, from) == CUDA_SUCCESS &&
           driver.call<decltype(cuDeviceGet)>("cuDeviceGet", &other, to) == CUDA_SUCCESS &&
           driver.call<decltype(cuDeviceCanAccessPeer)>("cuDeviceCanAccessPeer", &can, one,
                                                        other) == CUDA_SUCCESS &&
           can != 0;
  };
  for (int next = 1;; ++next) {
    for (int earlier = 0; earlier < next; ++earlier) {
      if (!reaches(earlier, next) || !reaches(next, earlier)) return next - 1;
    }
  }
}

Gpu describe(const Driver& driver, CUdevice device) {
  const auto number = [&](CUdevice_attribute which) {
    return driver.attribute(device, which).value_or(0);
  };
  std::array<char, 256> name{};
  driver.call<decltype(cuDeviceGetName)>("cuDeviceGetName", name.data(), int{name.size() - 1},
                                         device);

  Gpu gpu;
  gpu.name = name.data();
  gpu.compute_capability = 10 * number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                           number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  gpu.sms = number(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  gpu.peers = count_peers(driver);
  gpu.has_watchdog = number(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0;
  gpu.cooperative_launch = number(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0;
  if (const auto mps = driver.attribute(device, CU_DEVICE_ATTRIBUTE_MPS_ENABLED)) {
    gpu.under_mps = *mps != 0;
  }
  return gpu;
}

}  // namespace

GpuSearch find_gpu() {
  const Driver driver;
  if (!driver.is_loaded()) return {0, {}, "no NVIDIA driver is installed (libcuda.so.1 not found)"};

  GpuSearch search;
  driver.call<decltype(cuDriverGetVersion)>("cuDriverGetVersion", &search.driver_version);
  CUdevice device = 0;
  CUresult code = driver.call<decltype(cuInit)>("cuInit", 0U);
  if (code == CUDA_SUCCESS) code = driver.call<decltype(cuDeviceGet)>("cuDeviceGet", &device, 0);
  if (code == CUDA_SUCCESS) {
    search.gpu = describe(driver, device);
  } else {
    search.why_none = explain(driver, code);
  }
  return search;
}

}  // namespace synclab
