// Lab 29: two GPUs add up their votes in every step, each reading the other's memory.
//   ./synclab run 29      lesson: docs/course/29-two-gpus.md
#include <cuda/atomic>

#include "problem.cuh"

using Flag = cuda::atomic_ref<int, cuda::thread_scope_system>;

// A barrier for this block and its twin on the other GPU. Meetings count from 1.
__device__ void meet(const Gpu& own, const Gpu& peer, int meeting) {
  __syncthreads();
  if (threadIdx.x == 0) {
    Flag(own.flags[blockIdx.x]).store(meeting, cuda::memory_order_release);
    const Flag twin(peer.flags[blockIdx.x]);
    synclab::spin_until([&] { return twin.load(cuda::memory_order_acquire) >= meeting; });
  }
  __syncthreads();
}

__global__ void take_step(Problem problem, Gpu own, Gpu peer, int step) {
  const synclab::BlockMark mark;
  const unsigned pixels = problem.pixels;
  const unsigned first = blockIdx.x * block_size + threadIdx.x;
  const unsigned stride = gridDim.x * block_size;

  for (unsigned pixel = first; pixel < pixels; pixel += stride) {
    own.outbox[pixel] = count_votes(problem, own, step, pixel);
  }
  meet(own, peer, step + 1);
  for (unsigned pixel = first; pixel < pixels; pixel += stride) {
    settle_bit(problem, own, step, pixel, own.outbox[pixel] + peer.outbox[pixel]);
  }
}

void solve(const Problem& problem) {
  for (int step = 0; step < problem.bits; ++step) {
    for (int rank = 0; rank < gpus; ++rank) {
      const Gpu& own = problem.gpu[rank];
      SYNCLAB_CHECK(cudaSetDevice(rank));
      take_step<<<problem.blocks, block_size, 0, own.stream>>>(problem, own, problem.gpu[1 - rank],
                                                               step);
    }
  }
}
