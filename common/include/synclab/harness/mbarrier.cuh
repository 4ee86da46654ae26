// Bulk copies within a cluster, and the barriers that go with them. Each function is one sm_90
// instruction. <cuda/ptx> has them too.
#pragma once

#include <cstdint>

namespace synclab {
namespace detail {

// The address of `own`, which is in this block's shared memory, as the instructions want it.
__device__ inline unsigned shared_address(const void* own) {
  return static_cast<unsigned>(__cvta_generic_to_shared(own));
}

// The address of the same variable in the cluster's block of that rank.
__device__ inline unsigned address_in(unsigned rank, const void* own) {
  unsigned address = 0;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared_address(own)), "r"(rank));
  return address;
}

}  // namespace detail

// A barrier in shared memory. A phase ends when all its arrivals and all its expected bytes have
// come, and the next begins at once. Arrivals release, and a successful test acquires, for the
// whole cluster.
class Mbarrier {
 public:
  // One thread calls it, before any other use by any block.
  __device__ void init(unsigned arrivals_in_a_phase) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(detail::shared_address(&state_)),
                 "r"(arrivals_in_a_phase)
                 : "memory");
  }

  // An arrival, which also makes this phase wait for so many bytes of bulk copies.
  __device__ void arrive_and_expect(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.release.cluster.shared::cta.b64 _, [%0], %1;" ::"r"(
                     detail::shared_address(&state_)),
                 "r"(bytes)
                 : "memory");
  }

  // An arrival at this barrier's twin in another block.
  __device__ void arrive_in(unsigned rank) {
    asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(
                     detail::address_in(rank, &state_))
                 : "memory");
  }

  // Phases count from 0. The hardware is told only whether `phase` is odd, so it must be the
  // current phase or the one before.
  [[nodiscard]] __device__ bool has_ended(unsigned phase) {
    unsigned ended = 0;
    asm volatile(
        "{ .reg .pred p;\n"
        "mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 p, [%1], %2;\n"
        "selp.u32 %0, 1, 0, p; }"
        : "=r"(ended)
        : "r"(detail::shared_address(&state_)), "r"(phase % 2)
        : "memory");
    return ended != 0;
  }

 private:
  std::uint64_t state_;
};

// Starts a copy of this block's `data` into its twin in another block, and returns at once. The
// bytes count towards the twin of `landed` there. Size and address are multiples of 16.
__device__ inline void bulk_copy_to(unsigned rank, const void* data, unsigned bytes,
                                    Mbarrier& landed) {
  asm volatile(
      "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], %2, "
      "[%3];" ::"r"(detail::address_in(rank, data)),
      "r"(detail::shared_address(data)), "r"(bytes), "r"(detail::address_in(rank, &landed))
      : "memory");
}

// Orders this thread's ordinary accesses with the bulk copies that follow them.
__device__ inline void fence_proxy_async() { asm volatile("fence.proxy.async;" ::: "memory"); }

}  // namespace synclab
