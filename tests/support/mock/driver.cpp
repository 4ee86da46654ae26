// A stand-in for libcuda.so.1 that describes whatever GPU the MOCK_ variables ask for.
#include <cuda.h>

#include <cstdio>
#include <cstdlib>

namespace {

int setting(const char* name, int fallback) {
  const char* text = std::getenv(name);
  return text == nullptr ? fallback : static_cast<int>(std::strtol(text, nullptr, 10));
}

int attribute_value(CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return setting("MOCK_SM", 90) / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return setting("MOCK_SM", 90) % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return 10;
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT:
      return setting("MOCK_WATCHDOG", 0);
    case CU_DEVICE_ATTRIBUTE_MPS_ENABLED:
      return setting("MOCK_MPS", 0);
    default:
      return 1;
  }
}

}  // namespace

CUresult cuInit(unsigned /*flags*/) { return static_cast<CUresult>(setting("MOCK_INIT", 0)); }

CUresult cuDriverGetVersion(int* version) {
  *version = setting("MOCK_DRIVER", 13000);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  *can = device <= setting("MOCK_PEERS", 0) && peer <= setting("MOCK_PEERS", 0) ? 1 : 0;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
  std::snprintf(name, size, "Mock GPU");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  *value = attribute_value(attribute);
  return CUDA_SUCCESS;
}
