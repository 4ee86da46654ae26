// expect: race
// A fence of system scope is taken for a flush, and put after the writes that are to go out.
#include <algorithm>
#include <cuda/atomic>

#include "problem.cuh"

using Stamp = cuda::atomic_ref<int, cuda::thread_scope_system>;

// One lap of the ring: a block for each slot.
__global__ void fill_ring(Problem problem, int first_frame) {
  const synclab::BlockMark mark;
  const int frame = first_frame + static_cast<int>(blockIdx.x);
  Slot& slot = problem.ring[blockIdx.x];

  slot.samples[threadIdx.x] = resample(problem, frame, threadIdx.x);
  __syncthreads();
  if (threadIdx.x == 0) {
    Stamp(slot.stamp).store(frame + 1, cuda::memory_order_relaxed);
    __threadfence_system();
  }
}

void play_when_ready(const Problem& problem, int frame) {
  Slot& slot = problem.ring[frame % problem.slots];
  synclab::host_spin_until([&] {
    cudaStreamQuery(problem.stream);
    return Stamp(slot.stamp).load(cuda::memory_order_acquire) == frame + 1;
  });
  play(problem, slot.samples);
}

void solve(const Problem& problem) {
  for (int first = 0; first < problem.frames; first += problem.slots) {
    const int count = std::min(problem.slots, problem.frames - first);
    fill_ring<<<count, frame_size, 0, problem.stream>>>(problem, first);
    SYNCLAB_CHECK(cudaGetLastError());
    for (int frame = first; frame < first + count; ++frame) play_when_ready(problem, frame);
  }
}
