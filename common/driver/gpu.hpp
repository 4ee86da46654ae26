// Finds the GPU by loading the driver at run time, so that synclab starts where there is none.
#pragma once

#include <optional>
#include <string>

namespace synclab {

struct Gpu {
  std::string name;
  int compute_capability = 0;  // 90 for sm_90
  int sms = 0;
  int peers = 0;  // how many of devices 1, 2 and so on have peer access with all before them
  bool has_watchdog = false;  // a display driver ends long kernels
  bool cooperative_launch = false;
  std::optional<bool> under_mps;  // older drivers do not say
};

struct GpuNeeds {
  int compute_capability = 0;  // 90 for sm_90
  int devices = 1;             // with peer access
};

struct GpuSearch {
  int driver_version = 0;  // the newest CUDA that it supports; 0 with no driver
  std::optional<Gpu> gpu;  // device 0, which is the one that programs use
  std::string why_none;
};

GpuSearch find_gpu();

}  // namespace synclab
