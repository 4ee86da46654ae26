// Several GPUs that can reach one another's memory.
#pragma once

#include <stdexcept>
#include <string>

#include <synclab/harness/check.cuh>

namespace synclab {

// The machine lacks what the program needs.
class NoGpu : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

// Lets each of the first `count` GPUs reach the others, and leaves GPU 0 current.
inline void connect_peers(int count) {
  const auto refuse = [&](const std::string& why) {
    return NoGpu("this program needs " + std::to_string(count) + " GPUs with peer access, and " +
                 why);
  };
  int present = 0;
  SYNCLAB_CHECK(cudaGetDeviceCount(&present));
  if (present < count) throw refuse("this machine has " + std::to_string(present));

  for (int device = count - 1; device >= 0; --device) {
    SYNCLAB_CHECK(cudaSetDevice(device));
    for (int peer = 0; peer < count; ++peer) {
      if (peer == device) continue;
      int can_reach = 0;
      SYNCLAB_CHECK(cudaDeviceCanAccessPeer(&can_reach, device, peer));
      if (can_reach == 0)
        throw refuse("GPU " + std::to_string(device) + " cannot reach GPU " + std::to_string(peer));
      cudaDeviceEnablePeerAccess(peer, 0);
      const cudaError_t error = cudaGetLastError();
      if (error != cudaErrorPeerAccessAlreadyEnabled) SYNCLAB_CHECK(error);
    }
  }
}

}  // namespace detail
}  // namespace synclab
